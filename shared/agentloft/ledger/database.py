"""The little that the ledger asks of a database, and SQLite's answer to it."""

import contextlib
import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from agentloft.core.errors import LedgerError
from agentloft.core.files import file_stamp, take_lock

Parameters = Sequence[object]

LOCK_PATIENCE = 15.0
ROWS_PER_INSERT = 50
# In pages of 8 KiB.
BULK_PRAGMAS = {"cache_size": 1000, "wal_autocheckpoint": 16_000}
IDLE_WAL_BYTES = 16 * 1024 * 1024


class Database(ABC):
    """Takes plain SQL with `?` for parameters. Safe in any thread. Every failure is a `LedgerError`."""

    @abstractmethod
    def execute(self, sql: str, parameters: Parameters = ()) -> list[Any]: ...

    @abstractmethod
    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None: ...

    @abstractmethod
    def transaction(self) -> contextlib.AbstractContextManager[None]:
        """All or nothing, and the only writer while it lasts."""

    @abstractmethod
    def close(self) -> None: ...

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Parameters]) -> None:
        """Many new rows, inside a transaction."""
        self.execute_many(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({placeholders(columns)})", rows)

    def in_bulk(self) -> contextlib.AbstractContextManager[None]:
        """Around many large transactions."""
        return contextlib.nullcontext()

    def is_replaced(self) -> bool:
        """True if it was moved or deleted since it was opened, and so must be opened again."""
        return False

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.execute(sql, parameters)), None)


def placeholders(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


class SqliteDatabase(Database):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._turn = threading.RLock()
        with self._explained():
            if not path.exists():
                _create(path)
            self._inode = path.stat().st_ino
            self._connection = sqlite3.connect(path, LOCK_PATIENCE, isolation_level=None, check_same_thread=False)

    def execute(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        with self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with self._explained():
            self._connection.executemany(sql, rows)

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Parameters]) -> None:
        # OR FAIL spares each statement an undo log of its own: a failure rolls back the whole transaction anyway.
        opening = f"INSERT OR FAIL INTO {table} ({', '.join(columns)}) VALUES "
        remaining, one_row = iter(rows), f"({placeholders(columns)})"
        with self._explained():
            while len(some := list(islice(remaining, ROWS_PER_INSERT))) == ROWS_PER_INSERT:
                self._connection.execute(opening + ", ".join([one_row] * ROWS_PER_INSERT), [*chain.from_iterable(some)])
            self._connection.executemany(opening + one_row, some)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explained():
            self._connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._connection.commit()
            finally:
                self._connection.rollback()

    @contextlib.contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Each commit rewrites the same index pages, so they are copied out of the WAL less often."""
        usual = {name: self.value(f"PRAGMA {name}") for name in BULK_PRAGMAS}
        for name, value in BULK_PRAGMAS.items():
            self.execute(f"PRAGMA {name} = {value}")
        try:
            yield
            self.execute("PRAGMA wal_checkpoint(PASSIVE)")
        finally:
            for name, value in usual.items():
                self.execute(f"PRAGMA {name} = {value}")

    def is_replaced(self) -> bool:
        stamp = file_stamp(self.path)
        return stamp is None or stamp[0] != self._inode

    def close(self) -> None:
        with self._turn:
            if self.is_replaced():
                # SQLite would leave a moved file without its latest commits.
                with contextlib.suppress(sqlite3.Error):
                    self._connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
            self._connection.close()

    def use_wal(self) -> None:
        """Readers then never wait. The switch itself does not wait for a lock as statements do, so we do."""
        deadline = time.monotonic() + LOCK_PATIENCE
        with self._explained():
            self._connection.execute("PRAGMA page_size = 8192")  # takes effect only in a new file
            while True:
                try:
                    self._connection.execute("PRAGMA journal_mode = WAL")
                    break
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)
            # A power cut may lose the last commits, cursors and all, and the logs then give them again.
            self._connection.execute("PRAGMA synchronous = NORMAL")
            self._connection.execute("PRAGMA temp_store = MEMORY")
            self._connection.execute(f"PRAGMA journal_size_limit = {IDLE_WAL_BYTES}")

    def check(self) -> None:
        """Read every page, and raise if any is damaged."""
        if (finding := self.value("PRAGMA quick_check(1)")) != "ok":
            raise self.damaged(" ".join(finding.split()))

    def copy_to(self, target: Path) -> None:
        """A consistent copy, even while others write. `target` appears whole or not at all."""
        draft = target.with_name(f".{target.name}.partial")
        try:
            with self._explained():
                draft.unlink(missing_ok=True)
                draft.touch(mode=0o600)
                self._connection.execute("VACUUM INTO ?", [str(draft)])
                draft.replace(target)
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()

    def damaged(self, cause: object) -> LedgerError:
        return LedgerError(
            f"The ledger {self.path} is damaged ({cause}), and was left as it is. Move it aside, and a new one will be"
            " made from the logs that still exist. Or stop agentloft and put a backup in its place."
        )

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._turn:
                yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorname", None) or ""
            if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise self.damaged(error) from None
            if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                advice = "Another program has it locked; close that program."
            else:
                advice = "Check that the disk has room and that the folder is yours to write."
            raise LedgerError(f"Cannot use the ledger {self.path}: {error}. {advice} Nothing is lost.") from None


def _create(path: Path) -> None:
    """Processes that still hold an earlier ledger open must not share their write-ahead log with this one."""
    with take_lock(path.with_name(f".{path.name}.lock"), LOCK_PATIENCE) or contextlib.nullcontext():
        if not path.exists():
            for leftover in f"{path}-wal", f"{path}-shm":
                Path(leftover).unlink(missing_ok=True)
            path.touch(mode=0o600)  # it holds the titles of sessions
