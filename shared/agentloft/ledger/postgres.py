"""A hub's ledger on PostgreSQL, which any number of processes may share."""

import contextlib
import logging
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.numeric import IntLoader
from psycopg_pool import ConnectionPool, PoolTimeout

from agentloft.core.errors import LedgerError
from agentloft.core.user_messages import message
from agentloft.ledger.database import LOCK_PATIENCE, Database, Parameters
from agentloft.ledger.schema import STEPS, apply_steps, refuse_newer

Connection = psycopg.Connection[tuple[Any, ...]]

MOST_CONNECTIONS = 8
POOL_PATIENCE = 1.0
ROWS_PER_FETCH = 20_000
# Writers take turns under this advisory lock, as they do on SQLite. Any number would do.
WRITER_LOCK = 0x61676C6F6674
WORDS = {"row_id": "BIGINT", "clustered": ""}
CONNECTION_DEFAULTS = {"connect_timeout": 5, "application_name": "agentloft", "client_encoding": "UTF8"}
SESSION_SETTINGS = (
    # Compiling a query, or sharing it out, takes longer than ours run.
    "SET jit = off",
    "SET max_parallel_workers_per_gather = 0",
    # The default is a spinning disk's, by which every day of a report would read all threads instead of its own.
    "SET random_page_cost = 1.1",
    f"SET lock_timeout = '{LOCK_PATIENCE:g}s'",
    # A process that froze, or lost its network, must not keep the writer's lock.
    "SET idle_in_transaction_session_timeout = '60s'",
    # A writer has to see what was committed while it waited for the lock.
    "SET default_transaction_isolation = 'read committed'",
)


class PostgresDatabase(Database):
    def __init__(self, url: str) -> None:
        try:
            self._options: dict[str, Any] = CONNECTION_DEFAULTS | conninfo_to_dict(url)
        except psycopg.Error:  # its words would quote the password
            raise LedgerError(
                message(
                    "postgres.badUrl", "database_url cannot be read. Write it as postgresql://USER:PASSWORD@HOST/NAME."
                )
            ) from None
        # The cause of a failure is in our own message.
        logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            # A prepared statement's one plan would serve a span of an hour and of a year alike.
            kwargs={"autocommit": True, "prepare_threshold": None, **self._options},
            min_size=1,
            max_size=MOST_CONNECTIONS,
            configure=_configure,
            check=ConnectionPool.check_connection,
            timeout=POOL_PATIENCE,
            reconnect_timeout=POOL_PATIENCE,
            open=True,
        )
        self._held = threading.local()

    def execute(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        with self._connection() as connection:
            cursor = connection.execute(_for_psycopg(sql), parameters)
            return cursor.fetchall() if cursor.description else []

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with self._connection() as connection:
            connection.cursor().executemany(_for_psycopg(sql), rows)

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Parameters]) -> None:
        statement = f"COPY {table} ({', '.join(columns)}) FROM STDIN"
        with self._connection() as connection, connection.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row(row)

    def insert_from(self, name: str, select: str, parameters: Parameters, inserts: Sequence[str]) -> None:
        each = ", ".join(f"insert_{number} AS ({insert})" for number, insert in enumerate(inserts))
        self.execute(f"WITH {name} AS ({select}), {each} SELECT 1", parameters)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        with self._connection() as connection, connection.transaction():
            connection.execute("SELECT pg_advisory_xact_lock(%s)", [WRITER_LOCK])
            yield

    @contextlib.contextmanager
    def snapshot(self) -> Iterator[None]:
        """Everything read inside is of one moment. Writers go on."""
        with self._connection() as connection, connection.transaction():
            connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield

    def in_a_row(self) -> contextlib.AbstractContextManager[object]:
        """The pool tests a connection each time that it lends one."""
        return self._connection()

    def sum_of_counts(self, column: str) -> str:
        """A sum of BIGINTs is a NUMERIC, which takes twice as long. Below 2**53, a float is exact too."""
        return f"CAST(sum(CAST({column} AS DOUBLE PRECISION)) AS BIGINT)"

    def stream(self, sql: str) -> Iterator[Parameters]:
        """More rows than memory holds, inside a snapshot."""
        with self._connection() as connection, connection.cursor("stream") as cursor:
            cursor.itersize = ROWS_PER_FETCH
            yield from cursor.execute(sql)

    def close(self) -> None:
        self._pool.close()

    def migrate(self) -> None:
        with self.transaction():
            self.execute("CREATE TABLE IF NOT EXISTS agentloft_steps (step INTEGER PRIMARY KEY)")
            version = self.value("SELECT count(*) FROM agentloft_steps")
            refuse_newer("in PostgreSQL", version)
            apply_steps(self, STEPS[version:], WORDS)
            self.insert("agentloft_steps", ["step"], ([step + 1] for step in range(version, len(STEPS))))
            if 0 < version < len(STEPS):
                self.execute("ANALYZE")  # or reports would be planned as if the new tables were empty

    @contextlib.contextmanager
    def _connection(self) -> Iterator[Connection]:
        """The one that this thread already holds, or another for as long as the block lasts."""
        if held := getattr(self._held, "connection", None):
            yield held
            return
        try:
            self._held.connection = connection = self._from_pool()
            try:
                yield connection
            finally:
                self._held.connection = None
                self._pool.putconn(connection)
        except psycopg.Error as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise LedgerError(
                message(
                    "postgres.unusable",
                    "Cannot use the ledger in PostgreSQL: {cause}. Check database_url, that the server runs, and that "
                    "the database is agentloft's alone. Nothing is lost.",
                    cause=cause,
                )
            ) from None

    def _from_pool(self) -> Connection:
        while True:
            with contextlib.suppress(PoolTimeout):
                return self._pool.getconn()
            # The pool does not say why it has none. If the server is the cause, this raises it; if not, all are busy.
            psycopg.connect(**self._options).close()
            self._pool.check()


def _configure(connection: Connection) -> None:
    # A sum of BIGINTs is a NUMERIC.
    connection.adapters.register_loader("numeric", IntLoader)
    connection.execute("; ".join(SESSION_SETTINGS))


def _for_psycopg(sql: str) -> str:
    return sql.replace("%", "%%").replace("?", "%s")
