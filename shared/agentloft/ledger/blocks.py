"""Blocks: the windows by which a plan counts use. One opens on the whole UTC hour before a call that none covers.

Their edges fall between the rollup's buckets, so finding one is a single seek, however many calls it holds.
"""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from agentloft.ledger.database import Database
from agentloft.ledger.horizon import horizon
from agentloft.ledger.periods import Span
from agentloft.ledger.reports import Sums, grouped
from agentloft.ledger.rollup import BUCKET_MILLISECONDS, COUNTS
from agentloft.ledger.scope import Scope

BUCKET_SECONDS = BUCKET_MILLISECONDS // 1000
# Two calls that are a moment apart would project a fortune.
SHORTEST_PACE_SECONDS = 60


class Window(NamedTuple):
    start: int
    end: int
    # Where its calls begin. With a length such as 2.5 hours, `start` can lie in the window before.
    opened: int

    def is_active(self, now: float) -> bool:
        return self.opened <= now < self.end


class Block(NamedTuple):
    window: Window
    first_at: float
    last_at: float
    models: dict[str, Sums]
    sums: Sums


class Pace(NamedTuple):
    """From a block's first call to its last, and where that leads by its end."""

    minutes: float
    minutes_left: int
    tokens_per_minute: float
    dollars_per_hour: float
    tokens_at_end: int
    dollars_at_end: float


def windows(database: Database, scope: Scope, length: int) -> Iterator[Window]:
    """Of all time, since each depends on the one before. `length` is in seconds, and a whole number of buckets."""
    condition, values = scope.condition()
    earliest = f"""SELECT bucket FROM rollup CROSS JOIN threads
                   WHERE threads.id = thread AND bucket >= ? AND bucket < ? AND {condition} ORDER BY bucket LIMIT 1"""
    end, after_all = 0, horizon() // BUCKET_MILLISECONDS
    while (bucket := database.value(earliest, [end // BUCKET_SECONDS, after_all, *values])) is not None:
        opened = bucket * BUCKET_SECONDS
        start = opened - opened % 3600
        yield Window(start, end := start + length, opened)


def blocks_in(database: Database, scope: Scope, wanted: list[Window]) -> Iterator[Block]:
    for window in wanted:
        by_model = grouped(database, replace(scope, span=Span(window.opened, window.end)), ["model"])
        models = {model: sums for (model,), sums in by_model.items()}
        first, last = _edges(database, scope, window)
        if models and first is not None:  # or they were withdrawn a moment ago
            yield Block(window, first / 1000, last / 1000, models, Sums.of(models.values()))


def pace_of(block: Block, now: float) -> Pace | None:
    seconds, sums = block.last_at - block.first_at, block.sums
    if not block.window.is_active(now) or seconds < SHORTEST_PACE_SECONDS:
        return None
    minutes, left = seconds / 60, round((block.window.end - now) / 60)
    growth = 1 + left / minutes
    rates = sums.tokens / minutes, sums.dollars / minutes * 60
    return Pace(minutes, left, *rates, round(sums.tokens * growth), sums.dollars * growth)


def _edges(database: Database, scope: Scope, window: Window) -> tuple[int, int]:
    """The times of its first and last call, in milliseconds."""
    condition, values = scope.condition()
    span = window.opened * 1000, min(window.end * 1000, horizon())
    calls = f"FROM calls WHERE thread = threads.id AND at >= ? AND at < ? AND {COUNTS}"
    first, last = database.execute(
        f"""SELECT min((SELECT at {calls} ORDER BY at LIMIT 1)), max((SELECT at {calls} ORDER BY at DESC LIMIT 1))
            FROM threads WHERE id IN (SELECT thread FROM rollup WHERE bucket >= ? AND bucket < ?) AND {condition}""",
        [*span, *span, *(edge // BUCKET_MILLISECONDS for edge in span), *values],
    )[0]
    return first, last
