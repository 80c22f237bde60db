"""Setting, changing and removing budgets. `budgets.py` measures them."""

import os
from collections.abc import Collection
from typing import NamedTuple

from agentloft.core.calls import short_hash
from agentloft.core.cost_text import dollars
from agentloft.core.errors import ConflictError, InputError, NotFoundError
from agentloft.core.spending import Budget
from agentloft.core.text import one_line
from agentloft.core.user_messages import message
from agentloft.ledger.budget_projects import BudgetProjects, budget_projects, label_of
from agentloft.ledger.database import Database
from agentloft.ledger.filters import agents_of, listing, source_meant
from agentloft.ledger.scope import Agents, Scope

SMALLEST_LIMIT, LARGEST_LIMIT = 0.000001, 1_000_000_000
# In an agent id such as `*/SOURCE`.
ANY_MACHINE = "*"


class KeptBudget(NamedTuple):
    id: str
    budget: Budget
    agents: Agents
    projects: BudgetProjects
    # New with each change of its limit. It is kept among the budget's alerts, as the occasion of threshold 0.
    edition: str | None

    @property
    def scope(self) -> Scope:
        return Scope((self.agents,), projects=self.projects.filters)


def kept_budgets(database: Database) -> list[KeptBudget]:
    rows = database.execute(
        """SELECT budgets.id, period, amount, name, machine, source, agent, project,
                  (SELECT max(occasion) FROM budget_alerts WHERE budget = budgets.id AND threshold = 0)
           FROM budgets LEFT JOIN machines ON machines.id = machine
           ORDER BY CASE period WHEN 'session' THEN 0 WHEN 'day' THEN 1 WHEN 'week' THEN 2 ELSE 3 END,
                    coalesce(name, ''), source, agent, project"""
    )
    kept = []
    for budget_id, period, amount, name, machine, source, agent, project, edition in rows:
        projects = budget_projects(database, project)
        budget = Budget(period, amount, _agent_id(name, source, agent), label_of(projects.names))
        kept.append(KeptBudget(budget_id, budget, Agents(machine, source, agent), projects, edition))
    return kept


def budgets_stamp(database: Database) -> object:
    """Differs whenever a budget has changed, and is quicker to get than they are."""
    editions = database.execute("SELECT occasion FROM budget_alerts WHERE threshold = 0 ORDER BY occasion")
    return database.execute("SELECT id, amount FROM budgets ORDER BY id"), editions


def set_budget(
    database: Database,
    budget: Budget,
    sources: Collection[str],
    *,
    knows_folders: bool = True,
    may_replace: bool = True,
) -> tuple[KeptBudget, list[float]]:
    """Replaces what has the same period and scope, however that was spelt, and returns the limits that it replaced."""
    _check_limit(budget.limit)
    _check_project(budget.project or "")
    with database.transaction():
        agents = _agents(database, budget.agent_id, sources)
        machine_name = database.value("SELECT name FROM machines WHERE id = ?", [agents.machine])
        projects = budget_projects(database, budget.project, knows_folders=knows_folders)
        # A folder stays one, so that it also covers the projects that are begun in it later.
        is_named = len(projects.names) == 1 and not (projects.folder and knows_folders)
        project = projects.names[0] if is_named else budget.project or ""
        projects, key = budget_projects(database, project), (budget.period, *agents, project)
        budget_id = f"{short_hash(repr(key)) % 2**48:012x}"
        same = [
            kept
            for kept in kept_budgets(database)
            if (kept.budget.period, kept.budget.agent_id) == (budget.period, _agent_id(machine_name, *agents[1:]))
            and kept.projects.is_same(database, projects)
        ]
        replaced = [kept.budget.limit for kept in same if kept.budget.limit != budget.limit]
        if replaced and not may_replace:
            raise ConflictError(
                message(
                    "budget.exists",
                    "There is already a budget of {old} for this period and scope. Replace it with {new}?",
                    old=", ".join(map(dollars, replaced)),
                    new=dollars(budget.limit),
                )
            )
        # With its limit unchanged, a budget does not warn again.
        unchanged = next((kept.id for kept in same if kept.budget.limit == budget.limit), None)
        alerts = database.execute("SELECT occasion, threshold FROM budget_alerts WHERE budget = ?", [unchanged or ""])
        for kept in same:
            _delete(database, kept.id)
        database.execute("INSERT INTO budgets VALUES (?, ?, ?, ?, ?, ?, ?)", [budget_id, *key, budget.limit])
        if unchanged:
            database.execute_many("INSERT INTO budget_alerts VALUES (?, ?, ?)", [(budget_id, *row) for row in alerts])
        else:
            _start_anew(database, budget_id)
        return _budget_with(database, budget_id), replaced


def change_limit(database: Database, budget_id: str, limit: float) -> KeptBudget:
    _check_limit(limit)
    with database.transaction():
        if _budget_with(database, budget_id).budget.limit != limit:
            database.execute("UPDATE budgets SET amount = ? WHERE id = ?", [limit, budget_id])
            _start_anew(database, budget_id)
        return _budget_with(database, budget_id)


def remove_budget(database: Database, budget_id: str) -> KeptBudget:
    with database.transaction():
        kept = _budget_with(database, budget_id)
        _delete(database, budget_id)
    return kept


def _budget_with(database: Database, budget_id: str) -> KeptBudget:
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
    return by_id[budget_id]


def _agents(database: Database, agent_id: str | None, sources: Collection[str]) -> Agents:
    machine, _, source = (agent_id or "").partition("/")
    if machine == ANY_MACHINE and source:
        return Agents(source=source_meant(source, sources))
    return agents_of(database, agent_id, sources)


def _agent_id(machine_name: str | None, source: str, agent: str) -> str | None:
    return "/".join(filter(None, (machine_name or (source and ANY_MACHINE), source, agent))) or None


def _check_limit(limit: float) -> None:
    if not SMALLEST_LIMIT <= limit <= LARGEST_LIMIT:
        raise InputError(
            message(
                "budget.badLimit",
                "A limit is a number of dollars above 0 and up to {largest}, not {limit}.",
                largest=f"{LARGEST_LIMIT:,}",
                limit=f"{limit:g}",
            )
        )


def _check_project(project: str) -> None:
    if len(project) > 255 or any(character < " " for character in project):
        raise InputError(
            message(
                "budget.badProject",
                "{name!r} is not a project's name. `agentloft usage --by project` lists them.",
                name=one_line(project, 60),
            )
        )


def _start_anew(database: Database, budget_id: str) -> None:
    """A new limit can be crossed anew, even one that the budget has had before."""
    database.execute("DELETE FROM budget_alerts WHERE budget = ?", [budget_id])
    database.execute("INSERT INTO budget_alerts VALUES (?, ?, 0)", [budget_id, os.urandom(6).hex()])


def _delete(database: Database, budget_id: str) -> None:
    database.execute("DELETE FROM budget_alerts WHERE budget = ?", [budget_id])
    database.execute("DELETE FROM budgets WHERE id = ?", [budget_id])
