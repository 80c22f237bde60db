"""What a report's row says of a session, beside its figures."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain, compress, count
from typing import NamedTuple

import msgspec

from agentloft.core.spending import ReportRow
from agentloft.ledger.database import Database, chunks, placeholders
from agentloft.ledger.rollup import COUNTS
from agentloft.ledger.scope import Scope
from agentloft.ledger.summaries import is_hub
from agentloft.ledger.thread_days import overlapping

# A session's source, machine, project and branch, and the times of its first and last call.
Outline = tuple[str, str, str, str, datetime | None, datetime | None]
_Moments = list[datetime | None]


class PlainSessions(NamedTuple):
    """A hub's many sessions that need no look at their calls: they stayed in one place, and no edge cuts their days."""

    sessions: list[str]
    outlines: Iterable[Outline]
    # The sums that were asked for: of each, and of them all.
    sums: Iterable[Sequence[int]]
    totals: list[int]
    # The others: those that an edge may cut, and those that were in several places, with the sums of each place.
    cut: list[str]
    moved: dict[str, list[Sequence[int]]]


def describe_sessions(database: Database, scope: Scope, rows: list[ReportRow], start: int, end: int) -> None:
    """The dates are of its first and last call from `start` to `end`, and the branch is of the last that had one."""
    plain = plain_sessions(database, scope, start, end)
    outlines = dict(zip(plain.sessions, plain.outlines, strict=True)) if plain else {}
    rest = outlined_by_calls(database, scope, [row for row in rows if row.key not in outlines], start, end)
    describe(database, scope, chain(((row, outlines[row.key]) for row in rows if row.key in outlines), rest))


def describe(database: Database, scope: Scope, outlined: Iterable[tuple[ReportRow, Outline]]) -> None:
    logs = database.execute("SELECT session, title, id FROM logs WHERE subagent = '' ORDER BY last_at")
    titles, logged = {session: title for session, title, _ in logs}, {log for _, _, log in logs}
    names = dict(database.execute("SELECT id, name FROM machines"))
    for row, (source, machine, project, branch, first, last) in outlined:
        row.id, row.label = f"{source}:{row.key}", titles.get(row.key)
        row.machine, row.has_log = names.get(machine), row.id in logged
        row.project = scope.mask.shown(project, machine)
        row.branch = branch if branch and row.project == project else None
        row.started_at, row.last_at = first, last


def mark_logged(database: Database, rows: list[ReportRow]) -> None:
    """For the rows of a hub's report."""
    logged = {log for (log,) in database.execute("SELECT id FROM logs WHERE subagent = ''")}
    for row in rows:
        for each in row, *(row.rows or ()):
            each.has_log = each.id in logged


def plain_sessions(
    database: Database, scope: Scope, start: int, end: int, sums: Sequence[str] = ()
) -> PlainSessions | None:
    """None if this is no hub, or the sessions are asked for by name, and so found sooner by their index."""
    if scope.sessions or not is_hub(database):
        return None
    condition, values = scope.condition()
    place = "1, 2, 3, 4, 5"
    sessions, sources, machines, projects, branches, firsts, lasts, *figures = database.columns(
        ["session", "source", "machine", "project", "branch", "min(first_at)", "max(last_at)", *sums],
        # In a report's order, its rows lie side by side in memory, and are encoded much sooner.
        f"thread_days WHERE {overlapping(start, end)} AND {condition} GROUP BY {place} ORDER BY {place}",
        values,
    )
    cut = {each for each, first, last in zip(sessions, firsts, lasts, strict=True) if first < start or last >= end}
    moved: dict[str, list[Sequence[int]]] = {
        each: [] for each, n in Counter(sessions).items() if n > 1 and each not in cut
    }
    for at in compress(count(), map(moved.__contains__, sessions)):
        moved[sessions[at]].append([column[at] for column in figures])
    others = cut.union(moved)
    is_plain = [session not in others for session in sessions]
    return PlainSessions(
        list(compress(sessions, is_plain)),
        compress(zip(sources, machines, projects, branches, _moments(firsts), _moments(lasts), strict=True), is_plain),
        compress(zip(*figures, strict=True), is_plain),
        [sum(compress(column, is_plain)) for column in figures],
        list(cut),
        moved,
    )


def outlined_by_calls(
    database: Database, scope: Scope, rows: list[ReportRow], start: int, end: int
) -> list[tuple[ReportRow, Outline]]:
    """A session's place is that of its latest thread, and a subagent's only if it has no other."""
    condition, values = scope.condition()
    calls = f"FROM calls WHERE thread = threads.id AND at >= ? AND at < ? AND {COUNTS} AND {condition}"
    edges = f"(SELECT at {calls} ORDER BY at LIMIT 1), (SELECT at {calls} ORDER BY at DESC LIMIT 1)"
    threads = defaultdict(list)
    for keys in chunks(list({row.key for row in rows})):
        for session, subagent, first, last, *place in database.execute(
            f"""SELECT session, subagent, {edges}, source, machine, project, branch
                FROM threads WHERE session IN ({placeholders(keys)})""",
            [*[start, end, *values] * 2, *keys],
        ):
            if first is not None:
                threads[session].append((not subagent, last, first, *place))
    outlines = {}
    for session, own in threads.items():
        _, lasts, firsts, sources, machines, projects, branches = zip(*sorted(own, reverse=True), strict=True)
        branch = next(filter(None, branches), "")
        first, last = _moments([min(firsts), max(lasts)])
        outlines[session] = sources[0], machines[0], projects[0], branch, first, last
    # One that has none was withdrawn a moment ago.
    return [(row, outlines[row.key]) for row in rows if row.key in outlines]


def _moments(milliseconds: Iterable[int]) -> list[datetime | None]:
    """All at once, in a fifth of the time."""
    return msgspec.convert([each / 1000 or None for each in milliseconds], _Moments, strict=False)
