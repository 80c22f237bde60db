"""How far each log has been read. A cursor moves in the same transaction as the calls that it passes."""

import msgspec
from msgspec.structs import astuple

from agentloft.core.calls import Batch, Cursor
from agentloft.ledger.database import Database, placeholders
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.recording import record_calls

_decode_cursor = msgspec.msgpack.Decoder(Cursor).decode
_AT_THE_START = Cursor()


def is_read(database: Database, stamps: dict[str, str]) -> set[str]:
    """Of logs given as location and stamp, the locations that hold nothing new."""
    if len(stamps) > 100:
        rows = database.execute("SELECT location, stamp FROM logs")
    else:
        locations = [*stamps, ""]
        rows = database.execute(
            f"SELECT location, stamp FROM logs WHERE location IN ({placeholders(locations)})", locations
        )
    return {location for location, stamp in rows if stamps.get(location) == stamp}


def cursor_of(database: Database, location: str) -> Cursor:
    stored = database.value("SELECT cursor FROM logs WHERE location = ?", [location])
    try:
        return _decode_cursor(stored) if stored else _AT_THE_START
    except (ValueError, TypeError):
        return _AT_THE_START  # it is damaged, and reading again is harmless


def broken_lines(database: Database) -> dict[str, int]:
    """By location, the lines that were skipped because they hold no record."""
    return dict(database.execute("SELECT location, broken_lines FROM logs WHERE broken_lines > 0"))


def broken_lines_by_source(database: Database) -> dict[str, int]:
    return dict(database.execute("SELECT source, sum(broken_lines) FROM logs GROUP BY source"))


def record_batches(ledger: Ledger, batches: list[Batch]) -> set[str]:
    """Commit batches together. Returns the locations of those refused because another process moved their cursor."""
    database, refused, accepted = ledger.database, set(), []
    with database.transaction():
        for batch in batches:
            if cursor_of(database, batch.location) == batch.before:
                _move_cursor(database, batch)
                accepted += batch.calls
            else:
                refused.add(batch.location)
        record_calls(database, ledger.prices, ledger.machine, accepted)
    return refused


def _move_cursor(database: Database, batch: Batch) -> None:
    summary = batch.summary
    row = (
        *(batch.location, batch.after.stamp, msgspec.msgpack.encode(batch.after)),
        *(summary.id, summary.parent, *astuple(summary.thread), summary.title, summary.folder),
        *(seconds and round(seconds * 1000) for seconds in (summary.started_at, summary.last_at)),
        summary.broken_lines,
    )
    database.execute(f"INSERT OR REPLACE INTO logs VALUES ({placeholders(row)})", row)
