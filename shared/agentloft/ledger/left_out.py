"""Calls that cannot be as their logs say. They are kept out of the figures, and named."""

import math
import time

from agentloft.core.calls import END_OF_TIME
from agentloft.core.spending import LeftOut
from agentloft.ledger.database import Database
from agentloft.ledger.rollup import BUCKET_MILLISECONDS
from agentloft.ledger.scope import Scope

# A clock that was set to the wrong zone is ahead by less than this. A later call counts once its time has come.
FURTHEST_AHEAD_SECONDS = 86_400
# Between machines whose clocks are right.
DRIFT_SECONDS = 60
MOST_NAMED = 20


def horizon() -> int:
    """In milliseconds, the time from which calls are left out."""
    return _next_bucket(time.time() + FURTHEST_AHEAD_SECONDS)


def present_end(now: float) -> float:
    """Where "recently" ends, for a burn rate or an active session."""
    return _next_bucket(now + DRIFT_SECONDS) / 1000


def left_out(database: Database, scope: Scope) -> list[LeftOut]:
    start = round((scope.span.start or 0) * 1000)
    end = END_OF_TIME if scope.span.end is None else round(scope.span.end * 1000)
    condition, values = scope.condition()
    rest = f"AND {condition} GROUP BY session ORDER BY session LIMIT {MOST_NAMED}"
    future = database.execute(
        f"""SELECT session, sum(requests) FROM rollup JOIN threads ON threads.id = thread
            WHERE bucket >= ? AND bucket < ? AND requests > 0 {rest}""",
        [max(start, horizon()) // BUCKET_MILLISECONDS, end // BUCKET_MILLISECONDS, *values],
    )
    counts = database.execute(
        f"""SELECT session, count(*) FROM calls CROSS JOIN threads
            WHERE impossible = 1 AND threads.id = thread AND at >= ? AND at < ? {rest}""",
        [start, end, *values],
    )
    return [
        *(LeftOut(session, "future", calls) for session, calls in future),
        *(LeftOut(session, "count", calls) for session, calls in counts),
    ]


def _next_bucket(seconds: float) -> int:
    return math.ceil(seconds * 1000 / BUCKET_MILLISECONDS) * BUCKET_MILLISECONDS
