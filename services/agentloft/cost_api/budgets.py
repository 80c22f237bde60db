"""The routes that read and change budgets."""

import time
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Request
from msgspec import UNSET
from msgspec.structs import asdict

from agentloft.core.spending import BudgetStatus
from agentloft.core.web import JsonResponse, read_body
from agentloft.cost_api.access import Granted, masked, refuse_members
from agentloft.cost_api.openapi import described
from agentloft.cost_api.parameters import SOURCES, Asked, OpenLedger
from agentloft.cost_api.shapes import Budgets, NewBudget, NoLimit, Removed, TightestBudget
from agentloft.cost_api.team.hub import tightest_of_team
from agentloft.ledger import budgets, reports

router = APIRouter(prefix="/api")


@router.get("/stats/budget", **described(TightestBudget, NoLimit))
def tightest_budget(request: Request, asked: Asked) -> JsonResponse:
    """Of the budgets that cover the asker, the one with the fewest dollars left. With none, `used` is today's cost."""
    database, scope = asked.ledger.database, asked.scope
    asker = budgets.Asker.of(scope)
    of_team = tightest_of_team(request, asked.ledger, asker.project)
    if scope.mask.hides(asker.project):  # its own budget would confirm a guess at its name
        asker = asker._replace(project="")
    candidates = budgets.tightest_budget(database, asker, asked.now), of_team
    if status := min(filter(None, candidates), key=lambda each: each.remaining, default=None):
        return JsonResponse(TightestBudget(**asdict(masked(status, asked.scope.mask))))
    today = reports.total(database, asked.during("today")).usage()
    return JsonResponse(NoLimit(today.total_cost, False, today.unpriced_tokens, today.output_is_floor))


@router.get("/budgets", **described(Budgets))
def list_budgets(ledger: OpenLedger, access: Granted) -> JsonResponse:
    mask, statuses = access.mask(ledger), budgets.budget_statuses(ledger.database, time.time())
    return JsonResponse(Budgets([masked(each, mask) for each in statuses], access.is_member or UNSET))


async def _new_budget(request: Request) -> NewBudget:
    return await read_body(request, NewBudget)


@router.put("/budgets", dependencies=[Depends(refuse_members)], **described(BudgetStatus, body=NewBudget))
def set_budget(request: Request, new: Annotated[NewBudget, Depends(_new_budget)], ledger: OpenLedger) -> JsonResponse:
    kept = budgets.set_budget(ledger.database, new, SOURCES)
    request.app.state.on_change()
    return JsonResponse(budgets.status_of(ledger.database, kept, time.time()))


@router.delete("/budgets/{id}", dependencies=[Depends(refuse_members)], **described(Removed))
def remove_budget(request: Request, budget_id: Annotated[str, Path(alias="id")], ledger: OpenLedger) -> JsonResponse:
    budgets.remove_budget(ledger.database, budget_id)
    request.app.state.on_change()
    return JsonResponse(Removed(budget_id))
