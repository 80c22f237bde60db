"""Making and restoring backups. Whatever database one is of, it is a SQLite ledger."""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from agentloft.core.errors import InputError, LedgerError
from agentloft.ledger.database import FILE_ALONE, SqliteDatabase
from agentloft.ledger.ledger_file import LedgerFile, kept_closed
from agentloft.ledger.schema import STEPS, migrate, refuse_newer, upgrade
from agentloft.ledger.shared_ledger import open_postgres
from agentloft.ledger.write_ahead_log import has_own_log, log_index_of, log_of


def back_up_postgres(url: str, target: Path) -> None:
    """As of one moment, while others write. `target` appears whole or not at all."""
    with (
        contextlib.closing(open_postgres(url)) as source,
        tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder,
    ):
        with contextlib.closing(LedgerFile(Path(folder, target.name))) as draft:
            migrate(draft)
            draft.execute("PRAGMA journal_mode = DELETE")  # a backup is one file
            with source.snapshot(), draft.transaction():
                for (table,) in draft.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
                    draft.execute(f"DELETE FROM {table}")
                    columns = [name for (name,) in draft.execute("SELECT name FROM pragma_table_info(?)", [table])]
                    draft.insert(table, columns, source.stream(f"SELECT {', '.join(columns)} FROM {table}"))
        draft.path.replace(target)


def open_backup(path: Path) -> SqliteDatabase:
    """For reading only."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. `agentloft ledger backup` writes one.")
    # A copy of a ledger that was in use may have its log beside it. Any other log there is passed over.
    database = SqliteDatabase(path, "mode=ro" if has_own_log(path) else FILE_ALONE)
    try:
        version = database.value("PRAGMA user_version")
        is_ledger = version > 0 and bool(database.value("SELECT 1 FROM sqlite_master WHERE name = 'calls'"))
    except LedgerError:
        is_ledger = False
    if not is_ledger:
        database.close()
        raise InputError(f"{path} cannot be read as a ledger. Give a file that `agentloft ledger backup` wrote.")
    refuse_newer(path, version)
    return database


@contextlib.contextmanager
def in_todays_format(backup: SqliteDatabase) -> Iterator[SqliteDatabase]:
    """A backup is never written to, so an older one is migrated in a temporary copy."""
    if backup.value("PRAGMA user_version") == len(STEPS):
        yield backup
        return
    with tempfile.TemporaryDirectory() as folder:
        backup.copy_to(path := Path(folder, backup.path.name))
        with contextlib.closing(SqliteDatabase(path)) as copy:
            upgrade(copy)
            yield copy


def restore(backup: SqliteDatabase, ledger: Path) -> Path | None:
    """Put a copy of a backup in the ledger's place. Returns where the file that was there is kept."""
    backup.check()
    with kept_closed(ledger):
        place = ledger.resolve()
        kept = _keep(place) if place.exists() else None
        try:
            backup.copy_to(place)
        except LedgerError:
            for link in (kept, log_of(kept)) if kept else ():
                link.unlink(missing_ok=True)
            raise
        # If we die first, the copy's new mark still keeps this log from it.
        for leftover in log_of(place), log_index_of(place):
            leftover.unlink(missing_ok=True)
    return kept


def _keep(ledger: Path) -> Path:
    """Under a second name, with its log: after a crash, that holds the last commits."""
    names = (f"{ledger.stem}.replaced-{time.strftime('%Y%m%d-%H%M%S')}{f'-{n}' if n else ''}.sqlite" for n in count())
    kept = next(path for path in map(ledger.with_name, names) if not path.exists())
    if has_own_log(ledger):
        os.link(log_of(ledger), log_of(kept))
    os.link(ledger, kept)
    return kept
