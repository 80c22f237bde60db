"""Budgets: keeping them, measuring them against a clock that is handed in, and noting each crossing once."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import tzinfo
from typing import NamedTuple

from agentloft.core.calls import short_hash
from agentloft.core.clock import LATEST, moment_or_none
from agentloft.core.errors import InputError, NotFoundError
from agentloft.core.model import Usage
from agentloft.core.spending import Budget, BudgetStatus
from agentloft.core.text import one_line
from agentloft.core.user_messages import message
from agentloft.ledger.database import Database
from agentloft.ledger.filters import agents_of, listing
from agentloft.ledger.former_names import names_of
from agentloft.ledger.horizon import present_end
from agentloft.ledger.periods import Span, span_of_period
from agentloft.ledger.reports import burn_rate, grouped, total
from agentloft.ledger.rollup import BUCKET_MILLISECONDS
from agentloft.ledger.scope import Agents, Scope

THRESHOLDS = 80, 100
SMALLEST_LIMIT, LARGEST_LIMIT = 0.000001, 1_000_000_000
# A per-session budget watches the sessions that made a call this recently.
ACTIVE_SECONDS = 3600
PERIOD_NAMES = {"day": "today", "week": "week", "month": "month"}


class KeptBudget(NamedTuple):
    id: str
    budget: Budget
    agents: Agents

    @property
    def scope(self) -> Scope:
        return Scope((self.agents,), projects=(self.budget.project,) if self.budget.project else ())


class Asker(NamedTuple):
    """Who would make a call, as far as that is known."""

    machine: str = ""
    source: str = ""
    agent: str = ""
    project: str = ""
    session: str = ""

    @classmethod
    def of(cls, scope: Scope) -> "Asker":
        if max(map(len, (scope.agents, scope.sources, scope.sessions))) > 1:
            raise InputError("A budget is asked about for one agentId, source and session at a time.")
        machine, source, agent = next(iter(scope.agents), Agents())
        named, project, session = (next(iter(each), "") for each in (scope.sources, scope.projects, scope.sessions))
        return cls(machine, source or named, agent, project, session)


def kept_budgets(database: Database) -> list[KeptBudget]:
    rows = database.execute(
        """SELECT budgets.id, period, amount, name, machine, source, agent, project
           FROM budgets LEFT JOIN machines ON machines.id = machine
           ORDER BY CASE period WHEN 'session' THEN 0 WHEN 'day' THEN 1 WHEN 'week' THEN 2 ELSE 3 END,
                    coalesce(name, ''), source, agent, project"""
    )
    return [
        KeptBudget(
            budget_id,
            Budget(period, amount, "/".join(filter(None, (name, source, agent))) or None, project or None),
            Agents(machine, source, agent),
        )
        for budget_id, period, amount, name, machine, source, agent, project in rows
    ]


def set_budget(database: Database, budget: Budget, sources: Collection[str]) -> KeptBudget:
    """Replaces the budget with the same period and scope. A new limit can be crossed anew."""
    if not SMALLEST_LIMIT <= budget.limit <= LARGEST_LIMIT:
        raise InputError(
            message(
                "budget.badLimit",
                "A limit is a number of dollars above 0 and up to {largest}, not {limit}.",
                largest=f"{LARGEST_LIMIT:,}",
                limit=f"{budget.limit:g}",
            )
        )
    project = budget.project or ""
    if len(project) > 255 or any(character < " " for character in project):
        raise InputError(
            message(
                "budget.badProject",
                "{name!r} is not a project's name. `agentloft usage --by project` lists them.",
                name=one_line(project, 60),
            )
        )
    with database.transaction():
        key = budget.period, *agents_of(database, budget.agent_id, sources), project
        budget_id = f"{short_hash(repr(key)) % 2**48:012x}"
        same_scope = budget.period, (budget.agent_id or "").rstrip("/") or None, project or None
        for kept in kept_budgets(database):
            if (kept.budget.period, kept.budget.agent_id, kept.budget.project) == same_scope:
                if kept.budget.limit == budget.limit:
                    return kept
                _delete(database, kept.id)
        database.execute("INSERT INTO budgets VALUES (?, ?, ?, ?, ?, ?, ?)", [budget_id, *key, budget.limit])
        return next(kept for kept in kept_budgets(database) if kept.id == budget_id)


def remove_budget(database: Database, budget_id: str) -> KeptBudget:
    with database.transaction():
        by_id = {kept.id: kept for kept in kept_budgets(database)}
        if budget_id not in by_id:
            raise NotFoundError(
                message(
                    "budget.unknown",
                    "There is no budget {id!r}. Known ones: {known}.",
                    id=one_line(budget_id, 60),
                    known=listing(list(by_id)),
                )
            )
        _delete(database, budget_id)
    return by_id[budget_id]


def budget_statuses(database: Database, now: float, zone: tzinfo | None = None) -> list[BudgetStatus]:
    return [status_of(database, kept, now, zone) for kept in kept_budgets(database)]


def status_of(
    database: Database, kept: KeptBudget, now: float, zone: tzinfo | None = None, session: str = ""
) -> BudgetStatus:
    """Unless it is told which, a per-session budget speaks of the costliest active session, or else of the latest."""
    if kept.budget.period != "session" or session:
        return _measure(database, kept, now, zone, session)
    sessions = _active_sessions(database, kept.scope, now) or [_latest_session(database, kept.scope, now)]
    return max((_measure(database, kept, now, zone, each) for each in sessions), key=lambda status: status.used)


def tightest_budget(database: Database, asker: Asker, now: float, zone: tzinfo | None = None) -> BudgetStatus | None:
    """Of the budgets that the asker's next call would count against, the one with the fewest dollars left."""
    askers = [asker, *_places_of_session(database, asker.session)]
    names = dict(database.execute("SELECT id, name FROM machines"))

    def covers(kept: KeptBudget, other: Asker) -> bool:
        (machine, source, agent), project = kept.agents, kept.budget.project
        pairs = (source, other.source), (agent, other.agent)
        in_project = not project or project in names_of(database, other.project)
        on_machine = not machine or names.get(machine) == names.get(other.machine)
        return on_machine and in_project and all(wanted in ("", given) for wanted, given in pairs)

    statuses = [
        _measure(database, kept, now, zone, asker.session)
        for kept in kept_budgets(database)
        if (asker.session or kept.budget.period != "session") and any(covers(kept, each) for each in askers)
    ]
    return min(statuses, key=lambda status: (status.remaining, -status.percentage_used), default=None)


def claim_crossings(database: Database, now: float, zone: tzinfo | None = None) -> list[tuple[int, BudgetStatus]]:
    """The thresholds that are crossed and not yet announced. Each is given out once, to one process."""
    crossings = []
    for status in _watched(database, now, zone):
        occasion = status.resets_at.isoformat() if status.resets_at else status.session
        for threshold in THRESHOLDS:
            alert = status.id, occasion, threshold
            if round(status.used - status.limit * threshold / 100, 9) >= 0 and _claim(database, alert):
                crossings.append((threshold, status))
    return crossings


def _watched(database: Database, now: float, zone: tzinfo | None) -> Iterator[BudgetStatus]:
    for kept in kept_budgets(database):
        for session in _active_sessions(database, kept.scope, now) if kept.budget.period == "session" else [""]:
            yield _measure(database, kept, now, zone, session)


def _claim(database: Database, alert: tuple[object, ...]) -> bool:
    select = "SELECT 1 FROM budget_alerts WHERE budget = ? AND occasion = ? AND threshold = ?"
    if database.value(select, alert):  # the usual case, which then takes no lock
        return False
    with database.transaction():
        if database.value(select, alert):
            return False
        database.execute("INSERT INTO budget_alerts VALUES (?, ?, ?)", alert)
    return True


def _measure(database: Database, kept: KeptBudget, now: float, zone: tzinfo | None, session: str) -> BudgetStatus:
    budget, per_session = kept.budget, kept.budget.period == "session"
    span = Span() if per_session else span_of_period(PERIOD_NAMES[budget.period], now, zone)
    scope = replace(kept.scope, sessions=(session,) if per_session else (), span=span)
    spent, rate = Usage(), 0.0
    if session or not per_session:
        spent, rate = total(database, scope).usage(), burn_rate(database, scope, now)
    used = spent.total_cost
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
        session=session if per_session and session else None,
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
    return [Asker(*row) for row in database.execute(select, [session])] if session else []


def _delete(database: Database, budget_id: str) -> None:
    database.execute("DELETE FROM budget_alerts WHERE budget = ?", [budget_id])
    database.execute("DELETE FROM budgets WHERE id = ?", [budget_id])
