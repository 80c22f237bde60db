"""What a report's row says of a session, beside its figures."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from agentloft.core.spending import ReportRow
from agentloft.ledger.database import Database, chunks, placeholders
from agentloft.ledger.rollup import COUNTS
from agentloft.ledger.scope import Scope
from agentloft.ledger.summaries import is_hub
from agentloft.ledger.thread_days import overlapping

# A session's id, source, machine, project and branch, the times of its first and last call, and perhaps its sums.
Outline = tuple[Any, ...]
OUTLINE_WIDTH = 7
_EPOCH, _MILLISECOND = datetime.fromtimestamp(0, UTC), timedelta(milliseconds=1)


def describe_sessions(database: Database, scope: Scope, rows: list[ReportRow], start: int, end: int) -> None:
    """The dates are of its first and last call from `start` to `end`, and the branch is of the last that had one."""
    outlines = plain_sessions(database, scope, start, end)[0] if has_plain_sessions(database, scope) else {}
    outlines |= _outlines(database, scope, list({row.key for row in rows} - outlines.keys()), start, end)
    describe = describer(database, scope)
    for row in rows:
        if outline := outlines.get(row.key):  # or it was withdrawn a moment ago
            describe(row, outline)


def describer(database: Database, scope: Scope) -> Callable[[ReportRow, Outline], None]:
    logs = database.execute("SELECT session, title, id FROM logs WHERE subagent = '' ORDER BY last_at")
    titles, logged = {session: title for session, title, _ in logs}, {log for _, _, log in logs}
    names = dict(database.execute("SELECT id, name FROM machines"))

    def describe(row: ReportRow, outline: Outline) -> None:
        session, source, machine, project, branch, first, last = outline[:OUTLINE_WIDTH]
        row.id, row.label = f"{source}:{session}", titles.get(session)
        row.machine, row.has_log = names.get(machine), row.id in logged
        row.project = scope.mask.shown(project, machine)
        row.branch = branch if branch and row.project == project else None
        # `clock.moment` would round them first, which takes longer than all the rest.
        row.started_at = _EPOCH + first * _MILLISECOND if first else None
        row.last_at = _EPOCH + last * _MILLISECOND if last else None

    return describe


def mark_logged(database: Database, rows: list[ReportRow]) -> None:
    """For the rows of a hub's report."""
    logged = {log for (log,) in database.execute("SELECT id FROM logs WHERE subagent = ''")}
    for row in rows:
        for each in row, *(row.rows or ()):
            each.has_log = each.id in logged


def has_plain_sessions(database: Database, scope: Scope) -> bool:
    """Sessions that are asked for by name are found sooner by their index."""
    return not scope.sessions and is_hub(database)


def plain_sessions(
    database: Database, scope: Scope, start: int, end: int, sums: Sequence[str] = ()
) -> tuple[dict[str, Outline], list[str]]:
    """A hub's many sessions that need no look at their calls: they stayed in one place, and no edge cuts their days.

    Also names the other sessions that may have calls.
    """
    condition, values = scope.condition()
    places = database.execute(
        f"""SELECT session, source, machine, project, branch, {", ".join(["min(first_at)", "max(last_at)", *sums])}
            FROM thread_days WHERE {overlapping(start, end)} AND {condition} GROUP BY 1, 2, 3, 4, 5""",
        values,
    )
    plain = {place[0]: place for place in places}
    others = {place[0] for place in places if place is not plain[place[0]] or place[5] < start or place[6] >= end}
    for session in others:
        del plain[session]
    return plain, list(others)


def _outlines(database: Database, scope: Scope, sessions: list[str], start: int, end: int) -> dict[str, Outline]:
    """A session's place is that of its latest thread, and a subagent's only if it has no other."""
    condition, values = scope.condition()
    calls = f"FROM calls WHERE thread = threads.id AND at >= ? AND at < ? AND {COUNTS} AND {condition}"
    edges = f"(SELECT at {calls} ORDER BY at LIMIT 1), (SELECT at {calls} ORDER BY at DESC LIMIT 1)"
    threads = defaultdict(list)
    for keys in chunks(sessions):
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
        outlines[session] = session, sources[0], machines[0], projects[0], branch, min(firsts), max(lasts)
    return outlines
