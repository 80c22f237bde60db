"""An agent's SQLite database, in short read-only looks."""

import os
import sqlite3
import time
from typing import Any

import msgspec

from agentloft.core.files import content_stamp, file_stamp
from agentloft.core.sqlite_version import outdated_sqlite
from agentloft.core.user_messages import message
from agentloft.sources.database_connections import connected, index_header
from agentloft.sources.folders import is_young
from agentloft.sources.logs import UnreadableLogError


def query(path: str, sql: str, *parameters: object, row: Any = Any, tables: frozenset[str] | None = None) -> list[Any]:
    """One statement in a transaction of its own: a long read would hold up the agent's checkpoints."""
    try:
        with connected(path, tables) as connection:
            return msgspec.convert(connection.execute(sql, parameters).fetchall(), list[row])
    except (msgspec.ValidationError, UnicodeDecodeError):
        raise UnreadableLogError(path, message("log.unknownShape", "it has a shape that we do not know")) from None
    except sqlite3.Error as error:
        # SQLite says only that it is unable to open the file.
        is_denied = file_stamp(path) and not os.access(path, os.R_OK)
        # And it calls a table malformed if it is too old to know its syntax.
        outdated = "malformed database schema" in str(error) and outdated_sqlite()
        raise UnreadableLogError(path, "Permission denied" if is_denied else outdated or error) from None


def database_stamp(database: str) -> object:
    # File times move in steps, so a database that has only just been written may change again unseen.
    if is_young(file_stamp(database), time.time_ns()):
        return time.monotonic_ns()
    # A commit shows in the -shm file last, which is mapped and so has no useful mtime; its header counts commits.
    return file_stamp(database), content_stamp(f"{database}-wal"), index_header(database)
