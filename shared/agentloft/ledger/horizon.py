"""How far ahead of now a call can be dated, and still count."""

import math
import time

from agentloft.core.clock import FURTHEST_AHEAD_SECONDS
from agentloft.ledger.rollup import BUCKET_MILLISECONDS

# Between machines whose clocks are right.
DRIFT_SECONDS = 60


def horizon() -> int:
    """In milliseconds, the time from which calls are left out."""
    return _next_bucket(time.time() + FURTHEST_AHEAD_SECONDS)


def present_end(now: float) -> float:
    """Where "recently" ends, for a burn rate or an active session."""
    return _next_bucket(now + DRIFT_SECONDS) / 1000


def _next_bucket(seconds: float) -> int:
    return math.ceil(seconds * 1000 / BUCKET_MILLISECONDS) * BUCKET_MILLISECONDS
