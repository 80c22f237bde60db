"""Sums over the ledger. Whole quarters of an hour come from the rollup, and a span's ragged ends from the calls."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta, tzinfo
from functools import cache
from operator import add
from typing import Any, NamedTuple

from msgspec.structs import astuple

from agentloft.core.calls import END_OF_TIME
from agentloft.core.model import Unlogged, Usage
from agentloft.core.spending import Grouping, Report, ReportRow
from agentloft.ledger import summaries
from agentloft.ledger.database import Database, chunks, placeholders
from agentloft.ledger.horizon import horizon, present_end
from agentloft.ledger.left_out import left_out
from agentloft.ledger.periods import Span, day_of, midnight, monday_of
from agentloft.ledger.prices.book import NANOS_PER_DOLLAR
from agentloft.ledger.rollup import BUCKET_MILLISECONDS, COUNTS, SUMS
from agentloft.ledger.scope import Scope

BURN_SECONDS = 30 * 60

_DATE_KEYS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: monday_of(day).isoformat(),
    "month": lambda day: day.isoformat()[:7],
}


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

    def plus(self, other: "Sums") -> "Sums":
        return Sums._make(map(add, self, other))

    @property
    def dollars(self) -> float:
        return self.cost / NANOS_PER_DOLLAR

    def usage(self) -> Usage:
        tokens = self.unlogged_input, self.unlogged_output, self.unlogged_cache_read, self.unlogged_cache_write
        unlogged = Unlogged(*tokens, self.unlogged_cost / NANOS_PER_DOLLAR)
        return Usage(*self[:5], self.dollars, self.unpriced, self.floors > 0, unlogged)

    def row(self, key: str) -> ReportRow:
        return ReportRow(*astuple(self.usage()), key=key, subagent_cost=self.subagent_cost / NANOS_PER_DOLLAR)


def total(database: Database, scope: Scope) -> Sums:
    return grouped(database, scope, []).get((), Sums())


def burn_rate(database: Database, scope: Scope, now: float) -> float:
    """USD per hour, over the last half hour."""
    return (
        total(database, replace(scope, span=Span(now - BURN_SECONDS, present_end(now)))).dollars * 3600 / BURN_SECONDS
    )


def unpriced_models(database: Database, scope: Scope) -> dict[str, int]:
    """The tokens of each model that has calls without a price."""
    by_model = grouped(database, scope, ["model"])
    return {model: sums.unpriced for (model,), sums in sorted(by_model.items()) if sums.unpriced}


def report(
    database: Database, scope: Scope, by: Grouping, zone: tzinfo | None, split: Grouping | None = None
) -> Report:
    sums: dict[str, Sums] = defaultdict(Sums)
    parts: dict[str, dict[str, float]] = defaultdict(dict)
    everything = Sums()
    for keys, each in grouped(database, scope, [by, split] if split else [by], zone).items():
        sums[keys[0]] = sums[keys[0]].plus(each)
        parts[keys[0]][keys[-1]] = each.dollars
        everything = everything.plus(each)
    rows = [sums[key].row(key) for key in sorted(sums)]
    for row in rows if split else ():
        row.parts = parts[row.key]
    if by == "session":
        _name_sessions(database, rows)
    unpriced = list(unpriced_models(database, scope)) if everything.unpriced else []
    return Report(
        everything.usage(), rows, unpriced, everything.floors > 0, everything.uncertain, left_out(database, scope)
    )


def grouped(
    database: Database, scope: Scope, groupings: list[Grouping], zone: tzinfo | None = None
) -> dict[tuple[str, ...], Sums]:
    columns = ["bucket" if grouping in _DATE_KEYS else grouping for grouping in groupings]
    rows_of = _masked_rows if "project" in columns and scope.mask.projects else _summed_rows
    summed = list(rows_of(database, scope, columns, zone))
    # After the rows, or a machine that made its first push in between would have no name.
    namers = [cache(_namer(database, grouping, zone)) for grouping in groupings]
    groups: dict[tuple[str, ...], list[list[int]]] = defaultdict(list)
    for row in summed:
        if row[-1] is not None:
            groups[tuple([name(key) for name, key in zip(namers, row, strict=False)])].append(row[len(columns) :])
    return {keys: Sums._make(int(sum(column)) for column in zip(*rows, strict=True)) for keys, rows in groups.items()}


def _masked_rows(database: Database, scope: Scope, columns: list[str], zone: tzinfo | None) -> Iterator[Any]:
    for machine, *row in _summed_rows(database, scope, ["machine", *columns], zone):
        for place in (place for place, column in enumerate(columns) if column == "project"):
            row[place] = scope.mask.shown(row[place], machine)
        yield row


def _summed_rows(database: Database, scope: Scope, columns: list[str], zone: tzinfo | None) -> Iterator[Any]:
    start = 0 if scope.span.start is None else round(scope.span.start * 1000)
    end = min(END_OF_TIME if scope.span.end is None else round(scope.span.end * 1000), horizon())
    first_whole, after_whole = math.ceil(start / BUCKET_MILLISECONDS), end // BUCKET_MILLISECONDS
    condition, values = scope.condition()
    # A wide scope has rows in most buckets, so it is summed a day at a time, with one bucket to stand for the day.
    is_daily = "bucket" in columns and not (scope.machine or scope.project or scope.session)
    kept_apart = [column for column in columns if column != "bucket" or not is_daily]
    keys = [column if column in kept_apart else "min(bucket)" for column in columns]
    grouping = f"GROUP BY {', '.join(kept_apart)}" if kept_apart else ""

    def select(table: str, extra: str) -> str:
        is_summary = table in summaries.TABLES
        sums = (f"sum({each})" for each in (*SUMS, "subagent_cost" if is_summary else summaries.SUBAGENT_COST))
        rows = table if is_summary else f"{table} JOIN threads ON threads.id = thread"
        return f"SELECT {', '.join([*keys, *sums])} FROM {rows} WHERE {extra} AND {condition} {grouping}"

    for table, first, after in summaries.stretches(database, [*columns, *scope.filters()], first_whole, after_whole):
        for stretch in _days_with_calls(database, first, after, zone) if is_daily else [(first, after)]:
            yield from database.execute(select(table, "bucket >= ? AND bucket < ?"), [*stretch, *values])
    edges = {start // BUCKET_MILLISECONDS} if start % BUCKET_MILLISECONDS else set()
    edges |= {after_whole} if end % BUCKET_MILLISECONDS else set()
    as_in_rollup = ", ".join(f"{sql} AS {name}" for name, sql in SUMS.items())
    for bucket in edges:
        calls = f"""(SELECT {bucket} AS bucket, thread, model, {as_in_rollup}
                     FROM calls WHERE thread IN (SELECT thread FROM rollup WHERE bucket = {bucket})
                     AND at >= ? AND at < ? AND {COUNTS}) AS edge"""
        within = max(start, bucket * BUCKET_MILLISECONDS), min(end, (bucket + 1) * BUCKET_MILLISECONDS)
        yield from database.execute(select(calls, "1 = 1"), [*within, *values])


def _days_with_calls(database: Database, first: int, after: int, zone: tzinfo | None) -> Iterator[tuple[int, int]]:
    """A range of buckets, cut at each midnight."""
    earliest = "SELECT min(bucket) FROM rollup WHERE bucket >= ?"
    while (start := database.value(earliest, [first])) is not None and start < after:
        day_end = midnight(day_of(start * BUCKET_MILLISECONDS / 1000, zone) + timedelta(1), zone)
        first = max(start + 1, math.ceil(day_end * 1000 / BUCKET_MILLISECONDS))
        yield start, min(first, after)


def _namer(database: Database, grouping: Grouping, zone: tzinfo | None) -> Callable[[Any], str]:
    """From what SQL groups by to a row's key."""
    if grouping in _DATE_KEYS:
        return lambda bucket: _DATE_KEYS[grouping](day_of(bucket * BUCKET_MILLISECONDS / 1000, zone))
    if grouping == "machine":
        names: dict[str, str] = dict(database.execute("SELECT id, name FROM machines"))
        return names.__getitem__
    return str


def _name_sessions(database: Database, rows: list[ReportRow]) -> None:
    # A hub knows far more sessions than a report holds.
    sources: dict[str, str] = {}
    for keys in chunks([row.key for row in rows]):
        sources.update(
            database.execute(f"SELECT session, source FROM threads WHERE session IN ({placeholders(keys)})", keys)
        )
    titles = dict(database.execute("SELECT session, title FROM logs WHERE subagent = '' ORDER BY last_at"))
    for row in rows:
        row.id, row.label = f"{sources[row.key]}:{row.key}", titles.get(row.key)
