"""`agentloft budget`: limits on spending, and how each stands."""

import time
from datetime import datetime
from typing import Annotated

import typer
from msgspec.structs import asdict

from agentloft.cli.clients.hub import open_hub, project_for_hub
from agentloft.cli.clients.ledger import fresh_ledger
from agentloft.cli.output.spending import (
    FLOOR_NOTE,
    budget_name,
    future_limits_text,
    plan_name,
)
from agentloft.cli.output.tables import print_table
from agentloft.cli.output.terminal import print_json, say, warn
from agentloft.cli.report_options import AsJson, Team
from agentloft.core.cost_text import at_least, dollars, percent_used, window_name
from agentloft.core.errors import InputError, NotFoundError
from agentloft.core.plan_limits import future_limits, known_limits
from agentloft.core.spending import Budget, BudgetStatus, PlanLimits, Report
from agentloft.core.system.paths import from_here
from agentloft.core.text import counted, one_line
from agentloft.core.typed_budgets import parse_budget
from agentloft.cost_api.shapes import Budgets, Removed, SavedBudget
from agentloft.ledger.budgets import budget_statuses, status_of
from agentloft.ledger.filters import check_names, listing, source_meant
from agentloft.ledger.kept_budgets import ANY_MACHINE, remove_budget, set_budget
from agentloft.ledger.periods import Span
from agentloft.ledger.reports import unpriced_models
from agentloft.ledger.scope import Scope
from agentloft.sources.registry import load_sources

# Taken as a list only to refuse a second one, which would otherwise silently win.
Once = list[str] | None
# The budgets, the plan limits, and the models that the budgets cannot count.
BudgetOverview = tuple[list[BudgetStatus], list[PlanLimits], list[str]]

LONGEST_PERIOD = 31 * 86400

command = typer.Typer()


@command.callback(invoke_without_command=True)
def alone(context: typer.Context, team: Team = False, as_json: AsJson = False) -> None:
    """Set, list and remove budgets. They warn, and stop nothing."""
    if not context.invoked_subcommand:
        list_(team, as_json)
    elif team:
        raise InputError(f"Put --team after `{context.invoked_subcommand}`.")


@command.command("set", context_settings={"ignore_unknown_options": True})  # so that -5 is explained as an amount
def set_(
    amount: Annotated[list[str], typer.Argument(help="The limit, in US dollars.")],
    per: Annotated[
        Once, typer.Option(metavar="PERIOD", help="day (the default), week (from Monday), month or session.")
    ] = None,
    agent: Annotated[Once, typer.Option(metavar="ID", help="Only this agent id: MACHINE, or MACHINE/SOURCE.")] = None,
    source: Annotated[Once, typer.Option(metavar="NAME", help="Only this source, on any machine.")] = None,
    project: Annotated[Once, typer.Option(metavar="NAME", help="Only this project or folder.")] = None,
    team: Team = False,
    as_json: AsJson = False,
) -> None:
    """Set a budget. It replaces the one with the same period and scope."""
    if unknown := next((word for word in amount if word.startswith("--")), None):
        raise InputError(f"There is no option {one_line(unknown, 60)}. See `agentloft budget set --help`.")
    if sum(any(map(str.isdigit, word)) for word in amount) > 1:
        raise InputError(f"{one_line(' '.join(amount), 60)!r} is more than one amount. Write it without spaces.")
    agent_id, place = (
        _agent_id(_sole("--agent", agent), _sole("--source", source)),
        _sole("--project", from_here(project)),
    )
    budget = parse_budget(_sole("--per", per) or "day", " ".join(amount), agent_id, place)
    saved = _set_on_hub(budget) if team else _set_here(budget)
    if as_json:
        print_json(saved)
        return
    for limit in saved.replaced_limits:
        print(f"Replaced the budget of {dollars(limit)} a {saved.period}.")
    _print_budgets([saved])


@command.command("list")
def list_(team: Team = False, as_json: AsJson = False) -> None:
    """Show how each budget stands, and the plan limits that the vendors last reported."""
    now = time.time()
    statuses, limits, unpriced = _of_the_team() if team else _of_this_machine(now)
    if as_json:
        print_json({"budgets": statuses, "limits": limits})
        return
    if statuses:
        _print_budgets(statuses)
    else:
        say(f"There are no budgets. Set one with `agentloft budget set 20 --per day{' --team' * team}`.")
    if unpriced:
        say(f"\nNot counted, for want of a price: {one_line(', '.join(unpriced))}. See `agentloft prices`.")
    if rows := [row for each in limits for row in _limit_rows(each, now)]:
        print()
        print_table(["Plan limit", "Used", "Resets", "Reported"], rows, numbers=["Used"])


@command.command()
def remove(
    budget_id: Annotated[str, typer.Argument(metavar="ID", help="As `budget list` shows it.")], team: Team = False
) -> None:
    """Remove a budget."""
    if team:
        removed = _remove_from_hub(budget_id)
    else:
        with fresh_ledger() as ledger:
            removed = remove_budget(ledger.database, budget_id).budget
    print(f"Removed the budget of {budget_name(removed)}.")


def _sole(option: str, given: Once) -> str:
    if len({*(given or ())}) > 1:
        folder = ", or give the folder that holds them" * (option == "--project")
        raise InputError(f"A budget takes one {option}. Set a budget for each{folder}.")
    return given[0] if given else ""


def _agent_id(agent: str, source: str) -> str:
    if not source:
        return agent
    source, (machine, _, rest) = source_meant(source, load_sources()), agent.partition("/")
    if rest and rest.partition("/")[0].lower() != source:
        raise InputError(f"--agent names another source than {source}. Leave one of them out.")
    return agent if rest else f"{machine or ANY_MACHINE}/{source}"


def _set_here(budget: Budget) -> SavedBudget:
    with fresh_ledger() as ledger:
        kept, replaced = set_budget(ledger.database, budget, load_sources())
        for doubt in check_names(ledger.database, kept.scope):
            warn(doubt)
        return SavedBudget(**asdict(status_of(ledger.database, kept, time.time())), replaced_limits=replaced)


def _set_on_hub(budget: Budget) -> SavedBudget:
    budget.project = budget.project and project_for_hub(budget.project)
    with open_hub() as hub:
        return hub.ask("PUT", "/api/budgets", SavedBudget, budget)


def _of_this_machine(now: float) -> BudgetOverview:
    with fresh_ledger() as ledger:
        for limits in future_limits(ledger.paths):
            warn(future_limits_text(limits))
        statuses, lately = budget_statuses(ledger.database, now), Scope(span=Span(now - LONGEST_PERIOD))
        return statuses, known_limits(ledger.paths), [*unpriced_models(ledger.database, lately)] if statuses else []


def _of_the_team() -> BudgetOverview:
    with open_hub() as hub:
        lately = hub.get("/api/stats/report", Report, by="model", period=f"{LONGEST_PERIOD // 86400}d")
        statuses = hub.get("/api/budgets", Budgets).budgets
    return statuses, [], lately.unpriced_models if statuses else []


def _remove_from_hub(budget_id: str) -> Budget:
    with open_hub() as hub:
        by_id = {each.id: each for each in hub.get("/api/budgets", Budgets).budgets}
        if budget_id not in by_id:
            raise NotFoundError(f"The hub has no budget {one_line(budget_id, 60)!r}. Known ones: {listing([*by_id])}.")
        hub.ask("DELETE", f"/api/budgets/{budget_id}", Removed)
    return by_id[budget_id]


def _print_budgets(statuses: list[BudgetStatus]) -> None:
    for status in statuses:
        print(f"{one_line(status.id)}  {budget_name(status, status.folder)}")
        if status.matches_nothing:
            print("  Matches no call so far." + " Check its spelling." * bool(status.project))
        title = f" “{one_line(status.session_title, 60)}”" if status.session_title else ""
        session = f" by session {one_line(status.session_short_id or status.session)}{title}" if status.session else ""
        over = round(status.used - status.limit, 9)
        is_bound = status.is_lower_bound
        remaining = f"{'at most ' * is_bound}{dollars(status.remaining)} left"
        left = f"{at_least(over, is_bound)} over" if over > 0 else remaining
        print(f"  {at_least(status.used, is_bound)} used{session} ({percent_used(status)}), {left}")
        if status.unpriced_tokens:
            print(f"  and {counted(status.unpriced_tokens, 'unpriced token')}")
        outlook = [f"{at_least(status.burn_rate, is_bound)} an hour"]
        outlook += [f"runs out {_when(status.runs_out_at)}"] if status.runs_out_at else []
        outlook += [f"resets {_when(status.resets_at)}"] if status.resets_at else []
        print(f"  {', '.join(outlook)}")
    if any(status.output_is_floor for status in statuses):
        print(FLOOR_NOTE)


def _limit_rows(limits: PlanLimits, now: float) -> list[list[str]]:
    """A window that has reset since says nothing about today."""
    return [
        [
            f"{plan_name(limits)} {window_name(each)}",
            f"{each.used_percent:.0f}%",
            _when(each.resets_at),
            _when(limits.read_at),
        ]
        for each in limits.windows
        if not each.resets_at or each.resets_at.timestamp() > now
    ]


def _when(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else ""
