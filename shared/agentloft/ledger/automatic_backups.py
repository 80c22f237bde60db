"""A few backups that are made unasked, in the folder `backups` beside the ledger."""

import contextlib
import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from agentloft.core.errors import LedgerError
from agentloft.core.system.locks import take_lock
from agentloft.ledger.database import Database, SqliteDatabase
from agentloft.ledger.recording import latest_revision

NAME = "ledger-%Y%m%dT%H%M%SZ.sqlite"
_NAMED = re.compile(r"ledger-\d{8}T\d{6}Z\.sqlite")
# Calls can be read from the logs again for weeks, so a backup of them can be hours old.
INTERVAL_SECONDS = 6 * 3600
NEWEST_KEPT = 2
DAYS_KEPT = 3


class _Contents(NamedTuple):
    revision: int = 0
    budgets: tuple[object, ...] = ()


def automatic_backups(ledger: Path) -> list[Path]:
    """The oldest first."""
    with contextlib.suppress(OSError):
        return sorted(each for each in _folder(ledger).iterdir() if _NAMED.fullmatch(each.name))
    return []


def back_up_if_due(database: SqliteDatabase, now: float) -> str | None:
    """Returns what went wrong, if anything."""
    try:
        if _is_due(database, now) and (lock := take_lock(_folder(database.path) / ".lock")):
            with lock:
                _back_up(database, now)
    except (LedgerError, OSError) as error:
        return f"No automatic backup could be made in {_folder(database.path)}. {error}"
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
    # After a ledger is lost, its successor's backups must not push out the one that has the old history.
    fullest = max(reversed(backups), key=lambda each: _saved_contents(each).revision)
    for old in set(backups) - {*backups[-NEWEST_KEPT:], *list(last_of_day.values())[-DAYS_KEPT:], fullest}:
        old.unlink()


def _folder(ledger: Path) -> Path:
    return ledger.with_name("backups")


def _contents(database: Database) -> _Contents:
    return _Contents(latest_revision(database), tuple(database.execute("SELECT id, amount FROM budgets ORDER BY id")))


def _saved_contents(backup: Path) -> _Contents:
    with contextlib.suppress(LedgerError), contextlib.closing(SqliteDatabase(backup, "immutable=1&mode=ro")) as saved:
        return _contents(saved)
    return _Contents()
