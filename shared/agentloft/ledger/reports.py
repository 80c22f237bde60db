"""Sums over the ledger. Whole quarters of an hour come from the rollup, and a span's ragged ends from the calls."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta, tzinfo
from functools import cache
from itertools import groupby, repeat
from operator import add, itemgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from agentloft.core.calls import END_OF_TIME
from agentloft.core.model import Unlogged, Usage
from agentloft.core.spending import Grouping, Report, ReportRow
from agentloft.ledger import summaries
from agentloft.ledger.database import Database
from agentloft.ledger.groupings import columns_of, namer
from agentloft.ledger.horizon import horizon, present_end
from agentloft.ledger.left_out import left_out
from agentloft.ledger.periods import Span, covered, day_of, midnight
from agentloft.ledger.prices.book import NANOS_PER_DOLLAR
from agentloft.ledger.rollup import BUCKET_MILLISECONDS, COUNTS, SUMS
from agentloft.ledger.scope import Scope
from agentloft.ledger.session_rows import describe_sessions
from agentloft.ledger.thread_days import rows_between

BURN_SECONDS = 30 * 60
_WITH_THREADS = "JOIN threads ON threads.id = thread"


class Sums(NamedTuple):
    requests: int = 0
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cost: int = 0
    unpriced: int = 0
    floors: int = 0
    uncertain: int = 0
    unlogged_input: int = 0
    unlogged_output: int = 0
    unlogged_cache_read: int = 0
    unlogged_cache_write: int = 0
    unlogged_cost: int = 0
    subagent_cost: int = 0

    @classmethod
    def of(cls, rows: Iterable[Sequence[int]]) -> "Sums":
        return cls(*map(sum, zip(*rows, strict=True)))

    def plus(self, other: "Sums") -> "Sums":
        return Sums._make(map(add, self, other))

    @property
    def dollars(self) -> float:
        return self.cost / NANOS_PER_DOLLAR

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    def usage(self) -> Usage:
        return Usage(*self._figures())

    def row(self, key: str) -> ReportRow:
        return ReportRow(*self._figures(), key=key, subagent_cost=self.subagent_cost / NANOS_PER_DOLLAR)

    def _figures(self) -> tuple[Any, ...]:
        tokens = self.unlogged_input, self.unlogged_output, self.unlogged_cache_read, self.unlogged_cache_write
        unlogged = Unlogged(*tokens, self.unlogged_cost / NANOS_PER_DOLLAR)
        return *self[:5], self.dollars, self.unpriced, self.floors > 0, unlogged


def total(database: Database, scope: Scope) -> Sums:
    return grouped(database, scope, []).get((), Sums())


def burn_rate(database: Database, scope: Scope, now: float) -> float:
    """USD per hour, over the last half hour."""
    return total(database, replace(scope, span=burn_span(now))).dollars * 3600 / BURN_SECONDS


def burn_span(now: float) -> Span:
    return Span(now - BURN_SECONDS, present_end(now))


def unpriced_models(database: Database, scope: Scope) -> dict[str, int]:
    """The tokens of each model that has calls without a price."""
    by_model = grouped(database, scope, ["model"])
    return {model: sums.unpriced for (model,), sums in sorted(by_model.items()) if sums.unpriced}


def report(
    database: Database, scope: Scope, by: Grouping, zone: tzinfo | None, split: Grouping | None = None
) -> Report:
    groups = grouped(database, scope, [by, split] if split else [by], zone)
    everything, in_order = Sums.of(groups.values()), sorted(groups)
    if split:
        rows = [
            _whole_row(key, {keys[1]: groups[keys] for keys in own}) for key, own in groupby(in_order, itemgetter(0))
        ]
    else:
        rows = [groups[keys].row(keys[0]) for keys in in_order]
    if "session" in (by, split):
        sessions = rows if by == "session" else [part for row in rows for part in row.rows or ()]
        describe_sessions(database, scope, sessions, *milliseconds(scope.span))
    return Report(
        everything.usage(),
        rows,
        unpriced_models=list(unpriced_models(database, scope)) if everything.unpriced else [],
        output_is_floor=everything.floors > 0,
        uncertain_calls=everything.uncertain,
        left_out=left_out(database, scope),
        span=covered(scope.span, zone),
    )


def grouped(
    database: Database, scope: Scope, groupings: list[Grouping], zone: tzinfo | None = None
) -> dict[tuple[str, ...], Sums]:
    needs = [columns_of(grouping, scope) for grouping in groupings]
    columns = list(dict.fromkeys(column for each in needs for column in each))
    # A wide scope has rows in most buckets, so it is summed a day at a time, with one bucket to stand for the day.
    is_daily = "bucket" in columns and "hour" not in groupings and scope.columns() <= {"source", "model"}
    with database.in_a_row():
        summed = [row for row in _summed_rows(database, scope, columns, zone, is_daily=is_daily) if row[-1] is not None]
    # After the rows, or a machine that made its first push in between would have no name.
    namers = [cache(namer(database, grouping, scope, zone)) for grouping in groupings]
    values = {column: [row[at] for row in summed] for at, column in enumerate(columns)}
    names = [map(name, *(values[column] for column in each)) for name, each in zip(namers, needs, strict=True)]
    groups: dict[tuple[str, ...], list[Sequence[int]]] = defaultdict(list)
    for row, keys in zip(summed, zip(*names, strict=True) if names else repeat(()), strict=False):
        groups[keys].append(row[len(columns) :])
    return {keys: Sums.of(rows) if len(rows) > 1 else Sums._make(rows[0]) for keys, rows in groups.items()}


def milliseconds(span: Span) -> tuple[int, int]:
    end = END_OF_TIME if span.end is None else round(span.end * 1000)
    return round((span.start or 0) * 1000), min(end, horizon())


def _whole_row(key: str, parts: dict[str, Sums]) -> ReportRow:
    row = Sums.of(parts.values()).row(key)
    row.rows = [sums.row(name) for name, sums in parts.items()]
    row.parts = {part.key: part.total_cost for part in row.rows}
    return row


def _summed_rows(
    database: Database, scope: Scope, columns: list[str], zone: tzinfo | None, *, is_daily: bool
) -> Iterator[Any]:
    start, end = milliseconds(scope.span)
    first_whole, after_whole = math.ceil(start / BUCKET_MILLISECONDS), end // BUCKET_MILLISECONDS
    condition, values = scope.condition()
    kept_apart = [column for column in columns if column != "bucket" or not is_daily]
    keys = [column if column in kept_apart else "min(bucket)" for column in columns]
    grouping = f"GROUP BY {', '.join(kept_apart)}" if kept_apart else ""

    def select(rows: str, within: str = "1 = 1") -> str:
        is_summary = rows in summaries.TABLES
        sums = (f"sum({each})" for each in (*SUMS, "subagent_cost" if is_summary else summaries.SUBAGENT_COST))
        return f"SELECT {', '.join([*keys, *sums])} FROM {rows} WHERE {within} AND {condition} {grouping}"

    # A session's own rows are found sooner in the rollup, by its index.
    is_coarse = "bucket" not in kept_apart and not scope.sessions
    needed = [*columns, *scope.columns()]
    for table, since, until in summaries.stretches(database, needed, first_whole, after_whole, is_coarse=is_coarse):
        for first, after in _days_with_calls(database, since, until, zone) if is_daily else [(since, until)]:
            if table == "thread_days":
                yield from database.execute(select(rows_between(first, after, needed)), values)
            else:
                rows = table if table in summaries.TABLES else f"{table} {_WITH_THREADS}"
                yield from database.execute(select(rows, "bucket >= ? AND bucket < ?"), [first, after, *values])
    edges = {start // BUCKET_MILLISECONDS} if start % BUCKET_MILLISECONDS else set()
    edges |= {after_whole} if end % BUCKET_MILLISECONDS else set()
    as_in_rollup = ", ".join(f"{sql} AS {name}" for name, sql in SUMS.items())
    for bucket in edges:
        calls = f"""(SELECT {bucket} AS bucket, thread, model, {as_in_rollup}
                     FROM calls WHERE thread IN (SELECT thread FROM rollup WHERE bucket = {bucket})
                     AND at >= ? AND at < ? AND {COUNTS}) AS edge"""
        within = max(start, bucket * BUCKET_MILLISECONDS), min(end, (bucket + 1) * BUCKET_MILLISECONDS)
        yield from database.execute(select(f"{calls} {_WITH_THREADS}"), [*within, *values])


def _days_with_calls(database: Database, first: int, after: int, zone: tzinfo | None) -> Iterator[tuple[int, int]]:
    """A range of buckets, cut at each midnight."""
    earliest = "SELECT min(bucket) FROM rollup WHERE bucket >= ?"
    while (start := database.value(earliest, [first])) is not None and start < after:
        day_end = midnight(day_of(start * BUCKET_MILLISECONDS / 1000, zone) + timedelta(1), zone)
        first = max(start + 1, math.ceil(day_end * 1000 / BUCKET_MILLISECONDS))
        yield start, min(first, after)
