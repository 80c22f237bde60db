"""Recording what was read of the logs. A cursor moves in the same transaction as the calls that it passes."""

from collections.abc import Iterator
from itertools import count

import msgspec

from agentloft.core.calls import Batch
from agentloft.ledger import origins
from agentloft.ledger.closings import keep_closings, reconcile
from agentloft.ledger.cursors import cursor_and_origin
from agentloft.ledger.database import Database, placeholders
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.projects import with_project_names
from agentloft.ledger.readings import credit_for
from agentloft.ledger.recording import record_calls, withdraw_calls
from agentloft.ledger.stand_ins import withdraw_repeats

_COLUMNS = (
    *("location", "stamp", "cursor", "origin", "reader", "id", "parent", "source", "agent", "session", "subagent"),
    *("project", "title", "folder", "started_at", "last_at", "broken_lines"),
)
_REPLACE = f"INSERT OR REPLACE INTO logs ({', '.join(_COLUMNS)}) VALUES ({placeholders(_COLUMNS)})"


def record_batches(ledger: Ledger, batches: list[Batch]) -> set[str]:
    """Commit batches together. Returns the locations of those refused because another process moved their cursor."""
    database, prices, machine = ledger.database, ledger.prices, ledger.machine
    refused, accepted = set(), []
    with database.transaction():
        new_origins = _unused_origins(database)
        for batch in with_project_names(database, batches):
            cursor, origin = cursor_and_origin(database, batch.location)
            if cursor == batch.before:
                accepted.append((batch, origin := origin or next(new_origins)))
                _follow_file(database, batch, origin)
                _move_cursor(database, batch, origin)
            else:
                refused.add(batch.location)
        groups = [
            (credit_for(machine, thread, origin, batch.after.reader), calls)
            for batch, origin in accepted
            for thread, calls in batch.calls
        ]
        record_calls(database, prices, groups)
        withdraw_calls(database, prices, [key for batch, _ in accepted for key in batch.withdrawn])
        withdraw_repeats(database, prices, (call for _, calls in groups for call in calls))
        for batch, origin in accepted:
            if batch.closings:
                credit = credit_for(machine, batch.summary.thread, origin, batch.after.reader)
                keep_closings(database, credit, batch.closings)
        finished = {origin: batch.after.reader for batch, origin in accepted if batch.after.stamp}
        origins.withdraw_outdated(database, prices, finished)
        threads = [*(credit.thread for credit, _ in groups), *(batch.summary.thread for batch, _ in accepted)]
        reconcile(database, prices, {thread.session for thread in threads})
    return refused


def _unused_origins(database: Database) -> Iterator[int]:
    yield from count((database.value("SELECT max(origin) FROM logs") or 0) + 1)


def _follow_file(database: Database, batch: Batch, origin: int) -> None:
    """What a log answers for when it is read again: not what it has lost, but what it held at another location."""
    if batch.was_rewritten:
        origins.move(database, origin, -origin)
    for location, position in batch.continued.items():
        cursor, other = cursor_and_origin(database, location)
        if other and cursor.position == position:
            origins.move(database, other, origin)
            summary = batch.summary
            database.execute(
                "UPDATE logs SET id = ?, parent = ?, session = ?, subagent = ? WHERE location = ?",
                [summary.id, summary.parent, summary.thread.session, summary.thread.subagent, location],
            )


def _move_cursor(database: Database, batch: Batch, origin: int) -> None:
    summary, thread = batch.summary, batch.summary.thread
    row = (
        *(batch.location, batch.after.stamp, msgspec.msgpack.encode(batch.after), origin, batch.after.reader),
        *(summary.id, summary.parent, thread.source, thread.agent, thread.session, thread.subagent, thread.project),
        *(summary.title, summary.folder),
        *(seconds and round(seconds * 1000) for seconds in (summary.started_at, summary.last_at)),
        summary.broken_lines,
    )
    database.execute(_REPLACE, row)
