"""A few backups that are made unasked, in the folder `backups` beside the ledger."""

import contextlib
import os
import re
import shlex
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from agentloft.core.errors import LedgerError
from agentloft.core.system.locks import take_lock
from agentloft.core.user_messages import Message, message, message_of, sentences
from agentloft.ledger.database import FILE_ALONE, Database, SqliteDatabase
from agentloft.ledger.revisions import latest_revision

NAME = "ledger-%Y%m%dT%H%M%SZ.sqlite"
_NAMED = re.compile(r"ledger-\d{8}T\d{6}Z\.sqlite")
# Calls can be read from the logs again for weeks, so a backup of them can be hours old.
INTERVAL_SECONDS = 6 * 3600
NEWEST_KEPT = 2
DAYS_KEPT = 3
# A backup with either before its name is never rotated. The user is told of the first kind, until they restore one.
LOST, KEPT = "lost-", "kept-"


class _Contents(NamedTuple):
    revision: int = 0
    budgets: tuple[object, ...] = ()


def automatic_backups(ledger: Path) -> list[Path]:
    """The oldest first."""
    with contextlib.suppress(OSError):
        return sorted(each for each in _folder(ledger).iterdir() if _NAMED.fullmatch(each.name))
    return []


def newest_backup(ledger: Path) -> Path | None:
    """The newest that is sound."""
    for backup in reversed(automatic_backups(ledger)):
        with contextlib.suppress(LedgerError), _opened(backup) as saved:
            saved.check()
            _contents(saved)
            return backup
    return None


def set_lost_ledgers_backup_aside(ledger: Path) -> None:
    """Before a new ledger is made, whose own backups would push out the only copy of the budgets and old calls."""
    if backup := newest_backup(ledger):
        backup.replace(backup.with_name(LOST + backup.name))


def lost_ledger_notice(ledger: Path) -> Message | None:
    if not (backups := _of_lost_ledgers(ledger)):
        return None
    return message(
        "ledger.lost",
        "The ledger was missing, so a new one was made, without the budgets and the calls whose logs are "
        "gone. To get them back, stop agentloft and run `agentloft ledger restore {backup}`. If you do not "
        "want them, delete that file.",
        backup=shlex.quote(str(backups[0])),
    )


def end_lost_ledger_notice(ledger: Path) -> None:
    for backup in _of_lost_ledgers(ledger):
        backup.replace(backup.with_name(KEPT + backup.name.removeprefix(LOST)))


def back_up_if_due(database: SqliteDatabase, now: float) -> Message | None:
    """Returns what went wrong, if anything."""
    try:
        if _is_due(database, now) and (lock := take_lock(_folder(database.path) / ".lock")):
            with lock:
                _back_up(database, now)
    except (LedgerError, OSError) as error:
        failed = message(
            "backup.failed", "No automatic backup could be made in {folder}.", folder=_folder(database.path)
        )
        return sentences(failed, message_of(error))
    return None


def _is_due(database: SqliteDatabase, now: float) -> bool:
    backups, present = automatic_backups(database.path), _contents(database)
    saved = _saved_contents(backups[-1]) if backups else _Contents()
    # No log holds a budget. And a first backup may have been made while the history was being read.
    if present.budgets != saved.budgets or present.revision > 2 * saved.revision:
        return True
    return present != saved and abs(now - backups[-1].stat().st_mtime) > INTERVAL_SECONDS


def _back_up(database: SqliteDatabase, now: float) -> None:
    folder, earlier, moment = _folder(database.path), automatic_backups(database.path), datetime.fromtimestamp(now, UTC)
    if earlier:
        database.check()  # or a damaged copy would push out a sound one
        # The newest sorts last, whatever the clock has done.
        moment = max(moment, datetime.fromisoformat(earlier[-1].stem.removeprefix("ledger-")) + timedelta(seconds=1))
    for unfinished in folder.glob(".*.partial*"):
        unfinished.unlink()
    database.copy_to(target := folder / moment.strftime(NAME))
    os.utime(target, (now, now))
    backups = [*earlier, target]
    last_of_day = {each.name.partition("T")[0]: each for each in backups}
    # After an old copy was put in the ledger's place, its backups must not push out the one with the most history.
    fullest = max(reversed(backups), key=lambda each: _saved_contents(each).revision)
    for old in set(backups) - {*backups[-NEWEST_KEPT:], *list(last_of_day.values())[-DAYS_KEPT:], fullest}:
        old.unlink()


def _folder(ledger: Path) -> Path:
    return ledger.with_name("backups")


def _of_lost_ledgers(ledger: Path) -> list[Path]:
    with contextlib.suppress(OSError):
        return sorted(_folder(ledger).glob(f"{LOST}*.sqlite"))
    return []


def _opened(backup: Path) -> contextlib.closing[SqliteDatabase]:
    return contextlib.closing(SqliteDatabase(backup, FILE_ALONE))


def _contents(database: Database) -> _Contents:
    return _Contents(latest_revision(database), tuple(database.execute("SELECT id, amount FROM budgets ORDER BY id")))


def _saved_contents(backup: Path) -> _Contents:
    with contextlib.suppress(LedgerError), _opened(backup) as saved:
        return _contents(saved)
    return _Contents()
