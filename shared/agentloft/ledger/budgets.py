"""Measuring budgets against a clock that is handed in."""

from collections.abc import Iterator
from datetime import tzinfo
from typing import NamedTuple

from msgspec.structs import replace

from agentloft.core.clock import LATEST, moment_or_none
from agentloft.core.errors import InputError
from agentloft.core.model import Usage
from agentloft.core.spending import BudgetStatus
from agentloft.ledger.database import Database
from agentloft.ledger.horizon import present_end
from agentloft.ledger.kept_budgets import KeptBudget, kept_budgets
from agentloft.ledger.periods import Span, span_of_period
from agentloft.ledger.reports import burn_rate, grouped, total
from agentloft.ledger.rollup import BUCKET_MILLISECONDS
from agentloft.ledger.scope import Agents, Scope
from agentloft.ledger.short_ids import short_id

# A per-session budget watches the sessions that made a call this recently.
ACTIVE_SECONDS = 3600
PERIOD_NAMES = {"day": "today", "week": "week", "month": "month"}


class Asker(NamedTuple):
    """Who would make a call, as far as that is known."""

    machine: str = ""
    source: str = ""
    agent: str = ""
    # Any of them: a folder can hold several.
    projects: tuple[str, ...] = ()
    session: str = ""

    @classmethod
    def of(cls, scope: Scope) -> "Asker":
        if max(map(len, (scope.agents, scope.sources, scope.sessions))) > 1:
            raise InputError("A budget is asked about for one agentId, source and session at a time.")
        machine, source, agent = next(iter(scope.agents), Agents())
        named, session = (next(iter(each), "") for each in (scope.sources, scope.sessions))
        return cls(machine, source or named, agent, scope.projects, session)


def budget_statuses(database: Database, now: float, zone: tzinfo | None = None) -> list[BudgetStatus]:
    return [status_of(database, kept, now, zone) for kept in kept_budgets(database)]


def status_of(
    database: Database, kept: KeptBudget, now: float, zone: tzinfo | None = None, session: str = ""
) -> BudgetStatus:
    """Unless it is told which, a per-session budget speaks of the costliest active session, or else of the latest."""
    if kept.budget.period != "session" or session or kept.projects.matches_nothing:
        return _measure(database, kept, now, zone, session)
    sessions = _active_sessions(database, kept.scope, now) or [_latest_session(database, kept.scope, now)]
    return max((_measure(database, kept, now, zone, each) for each in sessions), key=lambda status: status.used)


def tightest_budget(database: Database, asker: Asker, now: float, zone: tzinfo | None = None) -> BudgetStatus | None:
    """Of the budgets that the asker's next call would count against, the one with the fewest dollars left."""
    askers = [asker, *_places_of_session(database, asker.session)]
    names = dict(database.execute("SELECT id, name FROM machines"))

    def covers(kept: KeptBudget, other: Asker) -> bool:
        machine, source, agent = kept.agents
        pairs = (source, other.source), (agent, other.agent)
        in_project = any(kept.projects.covers(database, project) for project in other.projects or ("",))
        on_machine = not machine or names.get(machine) == names.get(other.machine)
        return on_machine and in_project and all(wanted in ("", given) for wanted, given in pairs)

    statuses = [
        _measure(database, kept, now, zone, asker.session)
        for kept in kept_budgets(database)
        if (asker.session or kept.budget.period != "session") and any(covers(kept, each) for each in askers)
    ]
    return min(statuses, key=lambda status: (status.remaining, -status.percentage_used), default=None)


def watched_statuses(
    database: Database, now: float, zone: tzinfo | None = None, machine: str = ""
) -> Iterator[BudgetStatus]:
    """A per-session budget comes once for each active session. With a machine, all that is another's is left out."""
    names = dict(database.execute("SELECT id, name FROM machines"))
    for kept in kept_budgets(database):
        if machine and kept.agents.machine and names.get(kept.agents.machine) != names.get(machine):
            continue
        own = replace(kept.scope, agents=(kept.agents._replace(machine=machine or kept.agents.machine),))
        for session in _active_sessions(database, own, now) if kept.budget.period == "session" else [""]:
            yield _measure(database, kept, now, zone, session)


def matches_nothing(database: Database, kept: KeptBudget) -> bool:
    """Of all the calls so far. Its scope may be misspelt, or only new."""
    if kept.projects.matches_nothing:
        return True
    condition, values = kept.scope.condition()
    return bool(values) and not database.value(f"SELECT 1 FROM threads WHERE {condition} LIMIT 1", values)


def session_title(database: Database, session: str | None) -> str | None:
    select = "SELECT title FROM logs WHERE session = ? AND subagent = '' ORDER BY last_at DESC LIMIT 1"
    return (database.value(select, [session]) or None) if session else None


def _measure(database: Database, kept: KeptBudget, now: float, zone: tzinfo | None, session: str) -> BudgetStatus:
    budget, per_session = kept.budget, kept.budget.period == "session"
    span = Span() if per_session else span_of_period(PERIOD_NAMES[budget.period], now, zone)
    scope = replace(kept.scope, sessions=(session,) if per_session else (), span=span)
    spent, rate = Usage(), 0.0
    if (session or not per_session) and not kept.projects.matches_nothing:
        spent, rate = total(database, scope).usage(), burn_rate(database, scope, now)
    used, shown = spent.total_cost, session if per_session and session else None
    remaining = round(max(0.0, budget.limit - used), 9)
    # To the minute, so that an unchanged outlook stays an unchanged snapshot.
    runs_out = (now + remaining / rate * 3600 + 59) // 60 * 60 if rate and remaining else None
    return BudgetStatus(
        budget.period,
        budget.limit,
        budget.agent_id,
        budget.project,
        id=kept.id,
        used=used,
        remaining=remaining,
        percentage_used=round(used / budget.limit * 100, 2),
        burn_rate=rate,
        runs_out_at=moment_or_none(runs_out if runs_out and runs_out < (span.end or LATEST) else None),
        resets_at=moment_or_none(span.end),
        session=shown,
        session_short_id=shown and short_id(shown),
        session_title=session_title(database, shown),
        projects=[*kept.projects.names],
        folder=kept.projects.folder,
        matches_nothing=not spent.request_count and matches_nothing(database, kept),
        edition=kept.edition,
        unpriced_tokens=spent.unpriced_tokens,
        output_is_floor=spent.output_is_floor,
    )


def _active_sessions(database: Database, scope: Scope, now: float) -> list[str]:
    start = (now - ACTIVE_SECONDS) * 1000 // BUCKET_MILLISECONDS * BUCKET_MILLISECONDS / 1000
    return [
        session for (session,) in grouped(database, replace(scope, span=Span(start, present_end(now))), ["session"])
    ]


def _latest_session(database: Database, scope: Scope, now: float) -> str:
    condition, values = scope.condition()
    latest = f"SELECT session FROM rollup JOIN threads ON threads.id = thread WHERE bucket < ? AND {condition}"
    end = round(present_end(now) * 1000) // BUCKET_MILLISECONDS
    return str(database.value(f"{latest} ORDER BY bucket DESC LIMIT 1", [end, *values]) or "")


def _places_of_session(database: Database, session: str) -> list[Asker]:
    select = "SELECT DISTINCT machine, source, agent, project FROM threads WHERE session = ?"
    rows = database.execute(select, [session]) if session else []
    return [Asker(machine, source, agent, (project,)) for machine, source, agent, project in rows]
