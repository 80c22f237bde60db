"""Sums over the ledger. Whole quarters of an hour come from the rollup, and a span's ragged ends from the calls."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta, tzinfo
from functools import cache
from itertools import pairwise, repeat
from operator import add, attrgetter
from typing import Any, NamedTuple

from msgspec.structs import astuple, replace

from agentloft.core.calls import END_OF_TIME
from agentloft.core.model import Unlogged, Usage
from agentloft.core.spending import Grouping, Report, ReportRow
from agentloft.ledger import summaries
from agentloft.ledger.database import Database, chunks
from agentloft.ledger.groupings import columns_of, namer
from agentloft.ledger.horizon import horizon, present_end
from agentloft.ledger.left_out import left_out
from agentloft.ledger.periods import Span, covered, day_of, midnight
from agentloft.ledger.prices.book import NANOS_PER_DOLLAR
from agentloft.ledger.rollup import BUCKET_MILLISECONDS, COUNTS, SUMS
from agentloft.ledger.scope import Scope
from agentloft.ledger.session_rows import PlainSessions, describe, describe_sessions, plain_sessions
from agentloft.ledger.thread_days import rows_by_step

BURN_SECONDS = 30 * 60
# Few queries, each of which still sorts its rows in memory.
DAYS_PER_RUN = 16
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
        return Usage(*astuple(self.row(""))[: len(Usage.__struct_fields__)])

    def row(self, key: str) -> ReportRow:
        return _row(self, key)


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
    everything, rows = _rows(database, scope, by, zone, split)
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
    with database.in_a_row():
        # A wide scope has rows in most buckets, so it is summed by the day, with one bucket to stand for each.
        is_wide = scope.columns() <= {"source", "model"} or (not scope.sessions and summaries.is_hub(database))
        is_daily = "bucket" in columns and "hour" not in groupings and is_wide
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


def _rows(
    database: Database, scope: Scope, by: Grouping, zone: tzinfo | None, split: Grouping | None
) -> tuple[Sums, list[ReportRow]]:
    start, end = milliseconds(scope.span)
    # One query then sums and outlines nearly all the rows.
    if by == "session" and not split and (plain := plain_sessions(database, scope, start, end, _summing(database))):
        return _hubs_sessions(database, scope, plain)
    groups = grouped(database, scope, [by, split] if split else [by], zone)
    rows = _split_rows(groups) if split else [_row(groups[keys], *keys) for keys in sorted(groups)]
    if "session" in (by, split):
        sessions = rows if by == "session" else [part for row in rows for part in row.rows or ()]
        describe_sessions(database, scope, sessions, start, end)
    return Sums.of(groups.values()), rows


def _hubs_sessions(database: Database, scope: Scope, plain: PlainSessions) -> tuple[Sums, list[ReportRow]]:
    rows = list(map(_row, plain.sums, plain.sessions))
    describe(database, scope, zip(rows, plain.outlines, strict=True))
    everything = Sums._make(plain.totals)
    for sessions in chunks(plain.others):
        sums, own = _rows(database, replace(scope, sessions=tuple(sessions)), "session", None, None)
        everything, rows = everything.plus(sums), rows + own
    return everything, sorted(rows, key=attrgetter("key"))


def _row(sums: Sequence[int], key: str) -> ReportRow:
    """Of the fields of `Sums`. A report has thousands of rows, and their names or a `*` would double the time."""
    unlogged = Unlogged(sums[9], sums[10], sums[11], sums[12], sums[13] / NANOS_PER_DOLLAR)
    dollars = sums[5] / NANOS_PER_DOLLAR
    row = ReportRow(sums[0], sums[1], sums[2], sums[3], sums[4], dollars, sums[6], sums[7] > 0, unlogged, key=key)
    row.subagent_cost = sums[14] / NANOS_PER_DOLLAR
    return row


def _summing(database: Database, subagent_cost: str = summaries.SUBAGENT_COST) -> list[str]:
    """SQL for the fields of `Sums`."""
    return [*(f"sum({name})" if "cost" in name else database.sum_of_counts(name) for name in SUMS), f"sum({subagent_cost})"]


def _split_rows(groups: dict[tuple[str, ...], Sums]) -> list[ReportRow]:
    parts: dict[str, dict[str, Sums]] = defaultdict(dict)
    for (key, name), sums in groups.items():
        parts[key][name] = sums
    rows = []
    for key, own in sorted(parts.items()):
        rows.append(row := Sums.of(own.values()).row(key))
        row.rows = [_row(own[name], name) for name in sorted(own)]
        row.parts = {part.key: part.total_cost for part in row.rows}
    return rows


def _summed_rows(
    database: Database, scope: Scope, columns: list[str], zone: tzinfo | None, *, is_daily: bool
) -> Iterator[Any]:
    start, end = milliseconds(scope.span)
    first_whole, after_whole = math.ceil(start / BUCKET_MILLISECONDS), end // BUCKET_MILLISECONDS
    condition, values = scope.condition()

    def select(rows: str, within: str = "1 = 1", *, is_one_day: bool = is_daily) -> str:
        kept_apart = [column for column in columns if column != "bucket" or not is_one_day]
        keys = [column if column in kept_apart else "min(bucket)" for column in columns]
        sums = _summing(database, "subagent_cost") if rows in summaries.TABLES else _summing(database)
        grouping = f"GROUP BY {', '.join(kept_apart)}" if kept_apart else ""
        return f"SELECT {', '.join([*keys, *sums])} FROM {rows} WHERE {within} AND {condition} {grouping}"

    # A session's own rows are found sooner in the rollup, by its index.
    is_coarse = (is_daily or "bucket" not in columns) and not scope.sessions
    needed = [*columns, *scope.columns()]
    for table, since, until in summaries.stretches(database, needed, first_whole, after_whole, is_coarse=is_coarse):
        whole = [(since, range(since, until, until - since))] if since < until else []
        for first, steps in _days_with_calls(database, since, until, zone) if is_daily else whole:
            if table == "thread_days":
                yield from database.execute(select(rows_by_step(first, steps, needed), is_one_day=False), values)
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
