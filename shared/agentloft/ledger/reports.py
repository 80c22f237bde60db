"""Sums over the ledger, and the reports that are made of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import tzinfo
from functools import cache
from itertools import chain, repeat
from operator import add, attrgetter
from typing import NamedTuple

from msgspec.structs import astuple, replace

from agentloft.core.calls import END_OF_TIME
from agentloft.core.model import Unlogged, Usage
from agentloft.core.spending import Grouping, Report, ReportRow
from agentloft.ledger.database import Database, chunks
from agentloft.ledger.groupings import columns_of, namer
from agentloft.ledger.horizon import horizon, present_end
from agentloft.ledger.left_out import left_out
from agentloft.ledger.periods import Span, covered
from agentloft.ledger.prices.book import NANOS_PER_DOLLAR
from agentloft.ledger.scope import Scope
from agentloft.ledger.session_rows import PlainSessions, describe, describe_sessions, outlined_by_calls, plain_sessions
from agentloft.ledger.summed_rows import summed_rows, summing

BURN_SECONDS = 30 * 60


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
    return per_hour(total(database, replace(scope, span=burn_span(now))))


def per_hour(in_burn_span: Sums) -> float:
    return in_burn_span.dollars * 3600 / BURN_SECONDS


def burn_span(now: float) -> Span:
    return Span(now - BURN_SECONDS, present_end(now))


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
        found = summed_rows(database, scope, columns, *milliseconds(scope.span), zone, by_hour="hour" in groupings)
        summed = [row for row in found if row[-1] is not None]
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
    if by == "session" and not split and (plain := plain_sessions(database, scope, start, end, summing(database))):
        return _hubs_sessions(database, scope, plain, start, end)
    groups = grouped(database, scope, [by, split] if split else [by], zone)
    rows = _split_rows(groups) if split else [_row(groups[keys], *keys) for keys in sorted(groups)]
    if "session" in (by, split):
        sessions = rows if by == "session" else [part for row in rows for part in row.rows or ()]
        describe_sessions(database, scope, sessions, start, end)
    return Sums.of(groups.values()), rows


def _hubs_sessions(
    database: Database, scope: Scope, plain: PlainSessions, start: int, end: int
) -> tuple[Sums, list[ReportRow]]:
    others = {session: Sums.of(parts) for session, parts in plain.moved.items()}
    for some in chunks(plain.cut):
        others |= {
            key: sums for (key,), sums in grouped(database, replace(scope, sessions=(*some,)), ["session"]).items()
        }
    rows, rest = list(map(_row, plain.sums, plain.sessions)), list(map(_row, others.values(), others))
    outlined = chain(zip(rows, plain.outlines, strict=True), outlined_by_calls(database, scope, rest, start, end))
    describe(database, scope, outlined)
    return Sums.of([plain.totals, *others.values()]), sorted(rows + rest, key=attrgetter("key"))


def _row(sums: Sequence[int], key: str) -> ReportRow:
    """Of the fields of `Sums`. A report has thousands of rows, and their names or a `*` would double the time."""
    unlogged = Unlogged(sums[9], sums[10], sums[11], sums[12], sums[13] / NANOS_PER_DOLLAR)
    dollars = sums[5] / NANOS_PER_DOLLAR
    row = ReportRow(sums[0], sums[1], sums[2], sums[3], sums[4], dollars, sums[6], sums[7] > 0, unlogged, key=key)
    row.subagent_cost = sums[14] / NANOS_PER_DOLLAR
    return row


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
