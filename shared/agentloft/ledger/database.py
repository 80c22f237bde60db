"""The little that the ledger asks of a database, and SQLite's answer to it."""

import contextlib
import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import iadd
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from agentloft.core.errors import LedgerError
from agentloft.core.files import file_url
from agentloft.core.user_messages import message
from agentloft.ledger.write_ahead_log import new_mark

Parameters = Sequence[object]
# SQL that is true or false of a row, and its values.
Condition = tuple[str, list[object]]
T = TypeVar("T")

LOCK_PATIENCE = 15.0
VALUES_PER_QUERY = 900
ROWS_PER_INSERT = 50
PAGE_BYTES = 8192
# Options that read the file as it is on disk: SQLite takes no lock, and passes over any `-wal`.
FILE_ALONE = "immutable=1&mode=ro"
# In pages.
BULK_PRAGMAS = {"cache_size": 4000, "wal_autocheckpoint": 16_000}
IDLE_WAL_BYTES = 16 * 1024 * 1024


class Database(ABC):
    """Takes plain SQL with `?` for parameters. Safe in any thread. Every failure is a `LedgerError`."""

    @abstractmethod
    def execute(self, sql: str, parameters: Parameters = ()) -> list[Any]: ...

    @abstractmethod
    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None: ...

    @abstractmethod
    def insert_from(self, name: str, select: str, parameters: Parameters, inserts: Sequence[str]) -> None:
        """Inside a transaction, run `select` once for several inserts, which read its rows as the table `name`."""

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

    def in_a_row(self) -> contextlib.AbstractContextManager[object]:
        """Around many small queries."""
        return contextlib.nullcontext()

    def checkpoint(self) -> None:  # noqa: B027 - a database server sees to this itself
        """Bring all that is committed into the one file that people copy. Whoever keeps it open calls this often."""

    def release_cache(self) -> None:  # noqa: B027 - a database server keeps its own
        """For a service between its rounds. The system still has the pages, so they are quickly read again."""

    def is_replaced(self) -> bool:
        """True if it was moved, deleted or overwritten since it was opened, and so must be opened again."""
        return False

    def sum_of_counts(self, column: str) -> str:
        """SQL for a sum of calls or tokens, which stays far below 2**53."""
        return f"sum({column})"

    def columns(self, selected: Sequence[str], rows: str, parameters: Parameters = ()) -> Sequence[Sequence[Any]]:
        """`SELECT selected FROM rows`, column by column. Only for text and whole numbers."""
        found = self.execute(f"SELECT {', '.join(selected)} FROM {rows}", parameters)
        return list(zip(*found, strict=True)) or [()] * len(selected)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.execute(sql, parameters)), None)


def placeholders(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def one_of(column: str, values: Collection[object]) -> Condition:
    return (f"{column} IN ({placeholders([*values])})", [*values]) if values else ("(1 = 0)", [])


def any_of(conditions: Iterable[Condition]) -> Condition:
    tests, values = zip(*conditions, strict=True)
    return f"({' OR '.join(tests)})", [value for each in values for value in each]


def chunks(values: list[T], size: int = VALUES_PER_QUERY) -> Iterator[list[T]]:
    return (values[start : start + size] for start in range(0, len(values), size))


class SqliteDatabase(Database):
    """Any SQLite file, such as a backup. The ledger that is in use is a `LedgerFile`."""

    def __init__(self, path: Path, options: str = "") -> None:
        """`options` are those of an SQLite URI, such as `FILE_ALONE`."""
        self.path = path
        self._turn = threading.RLock()
        with self._explained():
            self._connection = self._connect(options)

    def release_cache(self) -> None:
        self.execute("PRAGMA shrink_memory")

    def _connect(self, options: str) -> sqlite3.Connection:
        address = f"{file_url(self.path)}?{options}"
        return sqlite3.connect(address, timeout=LOCK_PATIENCE, isolation_level=None, check_same_thread=False, uri=True)

    def execute(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        try:  # it runs several times for each log, and `_explained` takes as long as a quick statement
            with self._turn:
                return self._connection.execute(sql, parameters).fetchall()
        except (sqlite3.Error, OSError) as error:
            raise self._explanation(error) from None

    def columns(self, selected: Sequence[str], rows: str, parameters: Parameters = ()) -> Sequence[Sequence[Any]]:
        """As JSON, since `sqlite3` takes several locks for each value that it fetches."""
        named = ", ".join(f"{each} AS c{number}" for number, each in enumerate(selected))
        arrays = ", ".join(f"json_group_array(c{number})" for number in range(len(selected)))
        (found,) = self.execute(f"SELECT {arrays} FROM (SELECT {named} FROM {rows})", parameters)
        return [msgspec.json.decode(each) for each in found]

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with self._explained():
            self._connection.executemany(sql, rows)

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Parameters]) -> None:
        # OR FAIL spares each statement an undo log of its own: a failure rolls back the whole transaction anyway.
        opening = f"INSERT OR FAIL INTO {table} ({', '.join(columns)}) VALUES "
        remaining, one_row = iter(rows), f"({placeholders(columns)})"
        many_rows = opening + ", ".join([one_row] * ROWS_PER_INSERT)
        with self._explained():
            while len(some := list(islice(remaining, ROWS_PER_INSERT))) == ROWS_PER_INSERT:
                self._connection.execute(many_rows, reduce(iadd, some, []))
            self._connection.executemany(opening + one_row, some)

    def insert_from(self, name: str, select: str, parameters: Parameters, inserts: Sequence[str]) -> None:
        # The table is kept, since dropping it would have every statement compiled again.
        self.execute(f"CREATE TEMP TABLE IF NOT EXISTS {name} AS {select} LIMIT 0", parameters)
        self.execute(f"INSERT INTO {name} {select}", parameters)
        for statement in *inserts, f"DELETE FROM {name}":
            self.execute(statement)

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
            self.checkpoint()
        finally:
            for name, value in usual.items():
                self.execute(f"PRAGMA {name} = {value}")

    def close(self) -> None:
        with self._turn:
            self._connection.close()

    def use_wal(self) -> None:
        """Readers then never wait. The switch itself does not wait for a lock as statements do, so we do."""
        deadline = time.monotonic() + LOCK_PATIENCE
        with self._explained():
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
                with contextlib.closing(sqlite3.connect(draft, isolation_level=None)) as copy:
                    self._connection.backup(copy)
                    copy.execute("PRAGMA journal_mode = DELETE")  # a backup is one file
                    copy.execute(f"PRAGMA application_id = {new_mark()}")
                draft.replace(target)
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()

    def damaged(self, cause: object) -> LedgerError:
        return LedgerError(
            message(
                "ledger.damaged",
                "The ledger {path} is damaged ({cause}), and was left as it is.",
                path=self.path,
                cause=cause,
            )
        )

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._turn:
                yield
        except (sqlite3.Error, OSError) as error:
            raise self._explanation(error) from None

    def _explanation(self, error: Exception) -> LedgerError:
        code = getattr(error, "sqlite_errorname", None) or ""
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return self.damaged(error)
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            advice = message("ledger.locked", "Another program has it locked; close that program.")
        else:
            advice = message("ledger.checkDisk", "Check that the disk has room and that the folder is yours to write.")
        return LedgerError(
            message(
                "ledger.unusable",
                "Cannot use the ledger {path}: {cause}. {advice} Nothing is lost.",
                path=self.path,
                cause=error,
                advice=advice,
            )
        )
