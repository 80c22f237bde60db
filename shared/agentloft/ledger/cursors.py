"""How far each log has been read."""

from collections.abc import Mapping, Sequence
from itertools import chain

import msgspec
from msgspec.structs import replace

from agentloft.core.calls import Cursor, Position
from agentloft.ledger.database import Database, placeholders

_decode_cursor = msgspec.msgpack.Decoder(Cursor).decode
_AT_THE_START = Cursor()


def read_stamps(database: Database, versions: Mapping[str, int], locations: Sequence[str] = ()) -> dict[str, str]:
    """By location, the stamp that a log had when its source's present reader came to its end.

    With `locations`, of those alone.
    """
    among = f"AND location IN ({placeholders(locations)})" if locations else ""
    cases = "WHEN ? THEN ? " * len(versions)
    sql = f"SELECT location, stamp FROM logs WHERE reader >= CASE source {cases} ELSE 0 END {among}"
    return dict(database.execute(sql, [*chain(*versions.items()), *locations]))


def has_cursors(database: Database) -> bool:
    return bool(database.value("SELECT 1 FROM logs LIMIT 1"))


def cursors_of(database: Database, location: str, log_id: str, version: int) -> tuple[Cursor, dict[str, Position]]:
    """A log's cursor, and how far it may have been read at any other location."""
    # An older reader may have taken the mark of a copy, or of a second file, for a part of the id.
    rows = database.execute(
        """SELECT location, cursor, reader FROM logs
           WHERE location = ?1 OR (id BETWEEN ?2 AND ?3 AND (id = ?2 OR reader < ?4))""",
        [location, log_id, f"{log_id}\U0010ffff", version],
    )
    cursors = {at: _cursor(stored, reader) for at, stored, reader in rows}
    return cursors.pop(location, _AT_THE_START), {at: cursor.position for at, cursor in cursors.items()}


def broken_lines(database: Database) -> dict[str, int]:
    """By location, the lines that were skipped because they hold no record."""
    return dict(database.execute("SELECT location, broken_lines FROM logs WHERE broken_lines > 0"))


def broken_lines_by_source(database: Database) -> dict[str, int]:
    return dict(database.execute("SELECT source, sum(broken_lines) FROM logs GROUP BY source"))


def cursor_and_origin(database: Database, location: str) -> tuple[Cursor, int | None]:
    rows = database.execute("SELECT cursor, reader, origin FROM logs WHERE location = ?", [location])
    return (_cursor(*rows[0][:2]), rows[0][2]) if rows else (_AT_THE_START, None)


def _cursor(stored: bytes, reader: int) -> Cursor:
    try:
        return replace(_decode_cursor(stored), reader=reader)
    except (ValueError, TypeError):
        return _AT_THE_START  # it is damaged, and reading again is harmless
