"""The queries behind a report. Whole quarters of an hour come from the rollups, and ragged ends from the calls."""

import math
from collections.abc import Iterator
from datetime import date, timedelta, tzinfo
from itertools import pairwise
from typing import Any

from agentloft.ledger import summaries
from agentloft.ledger.database import Database
from agentloft.ledger.periods import day_of, midnight
from agentloft.ledger.rollup import BUCKET_MILLISECONDS, COUNTS, SUMS
from agentloft.ledger.scope import Scope
from agentloft.ledger.thread_days import rows_by_step

# Few queries, each of which still sorts its rows in memory.
DAYS_PER_RUN = 16
_WITH_THREADS = "JOIN threads ON threads.id = thread"


def summing(database: Database, subagent_cost: str = summaries.SUBAGENT_COST) -> list[str]:
    """SQL for the fields of `Sums`."""
    return [
        *(f"sum({name})" if "cost" in name else database.sum_of_counts(name) for name in SUMS),
        f"sum({subagent_cost})",
    ]


def summed_rows(
    database: Database, scope: Scope, columns: list[str], start: int, end: int, zone: tzinfo | None, *, by_hour: bool
) -> Iterator[Any]:
    """Each has those columns, and then the fields of `Sums`. Several rows may have the same keys."""
    # A wide scope has rows in most buckets, so it is summed by the day, with one bucket to stand for each.
    is_wide = scope.columns() <= {"source", "model"} or (not scope.sessions and summaries.is_hub(database))
    is_daily = "bucket" in columns and not by_hour and is_wide
    first_whole, after_whole = math.ceil(start / BUCKET_MILLISECONDS), end // BUCKET_MILLISECONDS
    condition, values = scope.condition()

    def select(rows: str, within: str = "1 = 1", *, is_one_day: bool = is_daily) -> str:
        kept_apart = [column for column in columns if column != "bucket" or not is_one_day]
        keys = [column if column in kept_apart else "min(bucket)" for column in columns]
        sums = summing(database, "subagent_cost") if rows in summaries.TABLES else summing(database)
        grouping = f"GROUP BY {', '.join(kept_apart)}" if kept_apart else ""
        return f"SELECT {', '.join([*keys, *sums])} FROM {rows} WHERE {within} AND {condition} {grouping}"

    # A session's own rows are found sooner in the rollup, by its index.
    is_coarse = (is_daily or "bucket" not in columns) and not scope.sessions
    needed = [*columns, *scope.columns()]
    for table, since, until in summaries.stretches(database, needed, first_whole, after_whole, is_coarse=is_coarse):
        whole = [(since, range(since, until, until - since))] if since < until else []
        for first, steps in _days_with_calls(database, since, until, zone) if is_daily else whole:
            if table == "thread_days":
                rows = rows_by_step(first, steps, needed, condition)
                yield from database.execute(select(rows, is_one_day=False), values * 2)
            else:
                rows = table if table in summaries.TABLES else f"{table} {_WITH_THREADS}"
                sql = select(rows, "bucket >= ? AND bucket < ?")
                for within in pairwise([first, *steps[1:], steps.stop]):
                    yield from database.execute(sql, [*within, *values])
    edges = {start // BUCKET_MILLISECONDS} if start % BUCKET_MILLISECONDS else set()
    edges |= {after_whole} if end % BUCKET_MILLISECONDS else set()
    as_in_rollup = ", ".join(f"{sql} AS {name}" for name, sql in SUMS.items())
    for bucket in edges:
        calls = f"""(SELECT {bucket} AS bucket, thread, model, {as_in_rollup}
                     FROM calls WHERE thread IN (SELECT thread FROM rollup WHERE bucket = {bucket})
                     AND at >= ? AND at < ? AND {COUNTS}) AS edge"""
        within = max(start, bucket * BUCKET_MILLISECONDS), min(end, (bucket + 1) * BUCKET_MILLISECONDS)
        yield from database.execute(select(f"{calls} {_WITH_THREADS}"), [*within, *values])


def _days_with_calls(database: Database, first: int, after: int, zone: tzinfo | None) -> Iterator[tuple[int, range]]:
    """A range of buckets, in runs of days of one length: each run's first bucket with calls, and its midnights."""

    def opening(day: date) -> int:
        return math.ceil(midnight(day, zone) * 1000 / BUCKET_MILLISECONDS)

    earliest = "SELECT min(bucket) FROM rollup WHERE bucket >= ?"
    while first < after and (start := database.value(earliest, [first])) is not None and start < after:
        day = day_of(start * BUCKET_MILLISECONDS / 1000, zone)
        begin, first = opening(day), max(start + 1, opening(day + timedelta(1)))
        length = first - begin
        for number in range(2, DAYS_PER_RUN + 1):
            if first >= after or opening(day + timedelta(number)) != first + length:
                break
            first += length
        yield start, range(begin, min(first, after), length)
