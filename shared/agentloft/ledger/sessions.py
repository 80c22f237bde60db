"""The sessions that the ledger remembers, and what they cost. They outlive their logs."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from typing import Any

from agentloft.core.clock import moment_or_none
from agentloft.core.transcripts import Session, TurnCost
from agentloft.ledger.database import Database, placeholders
from agentloft.ledger.former_names import called
from agentloft.ledger.horizon import horizon
from agentloft.ledger.prices.book import NANOS_PER_DOLLAR
from agentloft.ledger.rollup import BUCKET_MILLISECONDS, SUMS
from agentloft.ledger.short_ids import short_id

# A place in a list that is sorted newest first: a time in milliseconds, and an id.
Place = tuple[int, str]

_STARTED = "coalesce(started_at, last_at, 0)"
_ACTIVE = "coalesce(last_at, started_at, 0)"
# A subagent whose parent's log was never seen has nothing to nest under.
_AT_TOP = "(parent IS NULL OR parent = id OR parent NOT IN (SELECT id FROM logs))"


def latest_started(database: Database, source: str, project: str, below: Place | None, limit: int) -> list[Place]:
    filters, values = _filters(source, project)
    rows = database.execute(
        f"""SELECT min({_STARTED}) AS at, id FROM logs WHERE {filters} AND {_AT_TOP}
            GROUP BY id HAVING ? OR (at, id) < (?, ?) ORDER BY at DESC, id DESC LIMIT ?""",
        [*values, below is None, *(below or (0, "")), limit],
    )
    return list(rows)


def latest_active(database: Database, source: str, project: str) -> list[Place]:
    """Every log, subagents' too."""
    filters, values = _filters(source, project)
    # To group them, SQLite would jump about the table by its index, which takes twice as long.
    latest: dict[str, Place] = {}
    for place in sorted(database.execute(f"SELECT {_ACTIVE}, id FROM logs WHERE {filters}", values), reverse=True):
        latest.setdefault(place[1], place)
    return list(latest.values())


def sources_and_projects(database: Database) -> tuple[list[str], list[str]]:
    rows = database.execute(f"SELECT DISTINCT source, project FROM logs WHERE {_AT_TOP}")
    return sorted({source for source, _ in rows}), sorted({project for _, project in rows}, key=str.casefold)


def children_of(database: Database, session_id: str) -> list[str]:
    sql = f"SELECT id FROM logs WHERE parent = ? AND id <> parent GROUP BY id ORDER BY min({_STARTED})"
    return [row[0] for row in database.execute(sql, [session_id])]


def locations_of(database: Database, session_id: str) -> list[str]:
    """Wherever the log or a copy of it has been seen."""
    return [row[0] for row in database.execute("SELECT location FROM logs WHERE id = ?", [session_id])]


def sessions_by_id(database: Database, ids: Sequence[str]) -> list[Session]:
    """Those that are known, in the order asked for."""
    among = placeholders(ids)
    # Of several copies, the one that goes furthest comes last and wins.
    rows = database.execute(
        f"""SELECT id, source, parent, title, project, folder, started_at, last_at
            FROM logs WHERE id IN ({among}) ORDER BY {_ACTIVE}""",
        ids,
    )
    sessions = {row[0]: _session(*row) for row in rows}
    children = database.execute(f"SELECT DISTINCT parent, id FROM logs WHERE parent IN ({among}) AND id <> parent", ids)
    counts = Counter(parent for parent, _ in children)
    end = horizon() // BUCKET_MILLISECONDS
    for session in sessions.values():
        session.subagent_count = counts[session.id]
        threads, values = _threads_of(database, session.id)
        sums = f"SELECT sum(cost), sum(unpriced), sum(floors) FROM rollup WHERE {threads} AND bucket < ?"
        cost, unpriced, floors = database.execute(sums, [*values, end])[0]
        session.cost, session.unpriced_tokens = (cost or 0) / NANOS_PER_DOLLAR, unpriced or 0
        future = database.value(f"SELECT 1 FROM rollup WHERE {threads} AND bucket >= ?", [*values, end])
        session.output_is_floor = bool(floors or future)
    return [sessions[each] for each in ids if each in sessions]


def turn_costs(database: Database, session_id: str, starts: Sequence[int]) -> list[TurnCost]:
    """Each call goes to the last turn that began before it, so the turns add up to the session."""
    turns = [TurnCost() for _ in starts]
    order = sorted(range(len(starts)), key=starts.__getitem__)
    times = sorted(starts)
    threads, values = _threads_of(database, session_id)
    columns = ", ".join(SUMS[name] for name in ("cost", "requests", "unpriced", "floors"))
    select = f"SELECT at, {columns} FROM calls WHERE {threads} AND at >= ? AND at < ?"
    calls = database.execute(select, [*values, *times[:1], horizon()])
    for at, cost, requests, unpriced, floors in calls:
        turn = turns[order[bisect_right(times, at) - 1]]
        turn.cost += cost / NANOS_PER_DOLLAR
        turn.requests += requests
        turn.unpriced |= unpriced > 0
        turn.output_is_floor |= floors > 0
    return turns


def _filters(source: str, project: str) -> tuple[str, list[object]]:
    test, values = called(project) if project else ("1 = 1", [])
    return f"? IN ('', source) AND {test} AND (source, session) NOT IN (SELECT source, session FROM forgotten)", [
        source,
        *values,
    ]


def _threads_of(database: Database, session_id: str) -> tuple[str, list[object]]:
    """SQL for a subagent's own calls, or for all of a session's."""
    source, _, name = session_id.partition(":")
    rows = database.execute(f"SELECT session, subagent FROM logs WHERE id = ? ORDER BY {_ACTIVE}", [session_id])
    session, subagent = rows[-1] if rows else (name, "")
    sql = "thread IN (SELECT id FROM threads WHERE source = ? AND session = ? AND ? IN ('', subagent))"
    return sql, [source, session, subagent]


def _session(session_id: str, source: str, *columns: Any) -> Session:
    *words, started_at, last_at = columns
    started, last = (moment_or_none(at and at / 1000) for at in (started_at or last_at, last_at))
    parent, title, project, folder = words
    short = short_id(session_id.partition(":")[2])
    return Session(session_id, short, source, parent, title, project, folder, started, last)
