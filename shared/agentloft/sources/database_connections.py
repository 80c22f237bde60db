"""Read-only connections to the agents' databases. To open one takes ten times as long as most queries do."""

import contextlib
import functools
import io
import os
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path

from agentloft.core.files import file_stamp, file_url

PATIENCE = 0.1
# The first of its two copies.
INDEX_HEADER_BYTES = 48

_turn = threading.Lock()
# By thread, for each that is inside `kept_open`: its connections.
_connections: dict[int, dict[object, sqlite3.Connection]] = {}
# To close a file drops every lock that this process has on it, SQLite's too. So these stay while any connection does.
_indexes: dict[object, io.FileIO] = {}


@contextlib.contextmanager
def kept_open() -> Iterator[dict[object, sqlite3.Connection]]:
    """Around many queries in a row. Between two of them, a connection holds up neither writes nor checkpoints."""
    if (thread := threading.get_ident()) in _connections:
        yield _connections[thread]
        return
    with _turn:
        own = _connections[thread] = {}
    try:
        yield own
    finally:
        while own:
            own.popitem()[1].close()
        with _turn:
            del _connections[thread]
            while _indexes and not _connections:
                _indexes.popitem()[1].close()


@contextlib.contextmanager
def connected(path: str, tables: frozenset[str] | None) -> Iterator[sqlite3.Connection]:
    """Given `tables`, SQLite refuses to read any other, also through a view. The list of tables may always be read."""
    with kept_open() as own:
        # `mode=ro` fails on a read-only mount once the owner has closed the file, and `immutable` misses live rows.
        if (log := file_stamp(f"{path}-wal")) and (file := file_stamp(path)):
            if (key := (path, file[0], log[0], tables)) not in own:
                own[key] = _connect(path, "mode=ro", tables)
            yield own[key]
        else:
            mode = "mode=ro" if file_stamp(f"{path}-journal") else "immutable=1"
            with contextlib.closing(_connect(path, mode, tables)) as connection:
                yield connection


def index_header(database: str) -> bytes:
    """Of its -shm file. Empty if there is none."""
    path = f"{database}-shm"
    with contextlib.suppress(OSError), kept_open(), _turn:
        if (key := (path, os.stat(path).st_ino)) not in _indexes:  # noqa: PTH116 - a Path costs more than the call
            _indexes[key] = io.FileIO(path)
        return os.pread(_indexes[key].fileno(), INDEX_HEADER_BYTES, 0)
    return b""


def _connect(path: str, mode: str, tables: frozenset[str] | None) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{file_url(Path(path))}?{mode}", uri=True, timeout=PATIENCE)
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    if tables is not None:
        connection.set_authorizer(functools.partial(_authorize, tables))
    return connection


def _authorize(tables: frozenset[str], action: int, table: str | None, *_: str | None) -> int:
    may_read = action == sqlite3.SQLITE_READ and (table == "sqlite_master" or (table or "") in tables)
    is_allowed = may_read or action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION)
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY
