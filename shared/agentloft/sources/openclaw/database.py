"""OpenClaw's databases, in short read-only looks. They also hold credentials, so no other table is ever named."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from agentloft.core.clock import parse_time
from agentloft.sources.logs import Log, UnreadableLogError
from agentloft.sources.stores import LONGEST_LINE, OVERSIZED, Store

DATABASE = "/agent/openclaw-agent.sqlite"
PATIENCE = 0.1
ROWS_PER_LOOK = 100
TYPICAL_EVENT_BYTES = 2000


def query(path: str, sql: str, *parameters: object) -> list[Any]:
    """One statement on a connection of its own: a long read would hold up OpenClaw's checkpoints."""
    # `mode=ro` fails on a read-only mount once the owner has closed the file, and `immutable` misses live rows.
    mode = "mode=ro" if Path(f"{path}-wal").exists() or Path(f"{path}-journal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?{mode}", uri=True, timeout=PATIENCE)) as connection:
            connection.text_factory = lambda raw: raw.decode(errors="replace")
            return connection.execute(sql, parameters).fetchall()
    except sqlite3.Error as error:
        raise UnreadableLogError(path, error) from None


def database_logs(source: str, path: str) -> list[Log]:
    if not Path(path).is_file():
        return []
    rows = query(
        path,
        """SELECT w.session_id, w.session_key, w.created_at, n.spawned_by, e.seq, e.created_at
           FROM session_windows w
           JOIN transcript_events e ON e.session_id = w.session_id
                AND e.seq = (SELECT max(seq) FROM transcript_events WHERE session_id = w.session_id)
           LEFT JOIN session_nodes n ON n.session_key = w.session_key
           ORDER BY w.created_at""",
    )
    agent = Path(path).parents[1].name
    # Oldest first, so that a child meets the session that its parent's key stood for when it was spawned.
    latest: dict[str, Log] = {}
    logs = []
    for session, key, _, spawned_by, last_seq, written in rows:
        parent = latest.get(spawned_by)
        latest[key] = Log(
            source,
            str(session),
            path,
            stamp=f"{last_seq}:{written}",
            size=last_seq + 1,
            modified=parse_time(written) or 0,
            shared=True,
            parent=parent.name if parent else _foreign_session(path, spawned_by),
            root=parent.root or parent.name if parent else None,
            alias=key,
            agent=agent,
        )
        logs.append(latest[key])
    return logs


def _foreign_session(path: str, key: str | None) -> str | None:
    """The session behind a key like `agent:<id>:main`, which may be in another agent's database."""
    if not key or key.count(":") < 2 or "/" in (agent := key.split(":")[1]):
        return None
    other = f"{Path(path).parents[2] / agent}{DATABASE}"
    if not Path(other).is_file():
        return None
    rows = query(other, "SELECT current_session_id FROM session_nodes WHERE session_key = ?", key)
    return str(rows[0][0]) if rows else None


class RowStore(Store):
    """One session's events. An event's offset is its `seq`."""

    def __init__(self, log: Log) -> None:
        self._log = log

    def close(self) -> None:
        """Nothing stays open between looks."""

    def end(self) -> int:
        return next((seq + 1 for seq, _ in self._rows("seq >= ? ORDER BY seq DESC", 0, 1)), 0)

    def mark(self, offset: int) -> str:
        return next(
            (f"{seq}:{zlib.crc32(line)}" for seq, line in self._rows("seq < ? ORDER BY seq DESC", offset, 1)), ""
        )

    def forward(self, start: int) -> Iterator[tuple[int, bytes]]:
        while rows := self._rows("seq >= ? ORDER BY seq", start):
            yield from ((seq + 1, line) for seq, line in rows)
            start = rows[-1][0] + 1

    def backward(self, end: int) -> Iterator[tuple[int, bytes]]:
        while rows := self._rows("seq < ? ORDER BY seq DESC", end):
            yield from rows
            end = rows[-1][0]

    def start_of_last(self, size: int) -> int:
        return max(0, self.end() - size // TYPICAL_EVENT_BYTES)

    def _rows(self, condition: str, seq: int, limit: int = ROWS_PER_LOOK) -> list[tuple[int, bytes]]:
        # The first releases with a database had no compressed column, hence `*`.
        sql = "SELECT seq, CAST(event_json AS BLOB), * FROM transcript_events WHERE session_id = ? AND {} LIMIT ?"
        rows = query(self._log.path, sql.format(condition), self._log.name, seq, limit)
        return [(row[0], row[1] or _unpack(row[2:])) for row in rows]


def _unpack(columns: tuple[object, ...]) -> bytes:
    import zstandard

    packed = next((column for column in columns if isinstance(column, bytes)), b"")
    try:
        reader, parts = zstandard.ZstdDecompressor().stream_reader(packed), bytearray()
        while len(parts) <= LONGEST_LINE and (chunk := reader.read(65536)):
            parts += chunk
    except zstandard.ZstdError:
        return b"(a damaged event)"
    return bytes(parts) if len(parts) <= LONGEST_LINE else OVERSIZED
