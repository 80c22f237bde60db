"""Backups. Whatever database one is of, it is a SQLite ledger."""

import contextlib
import tempfile
from pathlib import Path

from agentloft.core.errors import InputError, LedgerError
from agentloft.ledger.database import SqliteDatabase
from agentloft.ledger.schema import migrate, refuse_newer
from agentloft.ledger.shared_ledger import open_postgres


def back_up_postgres(url: str, target: Path) -> None:
    """As of one moment, while others write. `target` appears whole or not at all."""
    with (
        contextlib.closing(open_postgres(url)) as source,
        tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder,
    ):
        with contextlib.closing(SqliteDatabase(Path(folder, target.name))) as draft:
            migrate(draft)
            draft.execute("PRAGMA journal_mode = DELETE")  # a backup is one file
            with source.snapshot(), draft.transaction():
                for (table,) in draft.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
                    columns = [name for (name,) in draft.execute("SELECT name FROM pragma_table_info(?)", [table])]
                    draft.insert(table, columns, source.stream(f"SELECT {', '.join(columns)} FROM {table}"))
        draft.path.replace(target)


def open_backup(path: Path) -> SqliteDatabase:
    """For reading only."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. `agentloft ledger backup` writes one.")
    database = SqliteDatabase(path)
    try:
        database.execute("PRAGMA query_only = ON")
        version = database.value("PRAGMA user_version")
        is_ledger = version > 0 and bool(database.value("SELECT 1 FROM sqlite_master WHERE name = 'calls'"))
    except LedgerError:
        is_ledger = False
    if not is_ledger:
        database.close()
        raise InputError(f"{path} cannot be read as a ledger. Give a file that `agentloft ledger backup` wrote.")
    refuse_newer(path, version)
    return database
