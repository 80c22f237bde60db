"""The routes that add up calls, or price one."""

import contextlib
import gc
import time
from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, Query, Request
from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from agentloft.core.calls import Call
from agentloft.core.errors import NotFoundError
from agentloft.core.plan_limits import known_limits
from agentloft.core.spending import Grouping, Report
from agentloft.core.text import one_line
from agentloft.core.web import JsonResponse, no_values, read_body
from agentloft.cost_api.access import Granted, guarded_router
from agentloft.cost_api.openapi import described
from agentloft.cost_api.parameters import Asked, OpenLedger, Period, Question
from agentloft.cost_api.shapes import Comparison, Cost, Estimate, Limits, ModelCost, PlannedCall, Tokens
from agentloft.ledger import reports
from agentloft.ledger.groupings import groupings_meant
from agentloft.ledger.periods import covered, period_before, span_of_dates
from agentloft.ledger.prices.book import NANOS_PER_DOLLAR
from agentloft.ledger.prices.gaps import how_to_price, missing_rates
from agentloft.ledger.prices.rates import STANDARD
from agentloft.ledger.reports import Sums
from agentloft.ledger.typed_dates import EXAMPLES

Date = Annotated[str, Query(description=f"Inclusive: {EXAMPLES}.")]

router = guarded_router("/api/stats")


@router.get("/tokens", **described(Tokens))
def tokens(asked: Asked, period: Period = "today") -> JsonResponse:
    """Tokens used. Input is uncached input, and output includes reasoning."""
    scope = asked.during(period)
    sums = reports.total(asked.ledger.database, scope)
    counts = sums.input, sums.output, sums.cache_read, sums.cache_write, sums.requests
    return JsonResponse(Tokens(period, *counts, sums.floors > 0, covered(scope.span, asked.zone)))


@router.get("/cost", **described(Cost))
def cost(asked: Asked, period: Period = "today", breakdown: bool = False) -> JsonResponse:
    """Dollars spent, beside the period before. A model without a price is in `unpricedModels`, not in `breakdown`."""
    scope = asked.during(period)
    by_model = sorted(reports.grouped(asked.ledger.database, scope, ["model"]).items())
    sums = Sums.of(each for _, each in by_model)
    priced = [
        ModelCost(model, each.dollars, each.unpriced, each.floors > 0)
        for (model,), each in by_model
        if each.cost or not each.unpriced
    ]
    answer = Cost(
        period=period,
        total_cost=sums.dollars,
        request_count=sums.requests,
        subagent_cost=sums.subagent_cost / NANOS_PER_DOLLAR,
        unpriced_tokens=sums.unpriced,
        unpriced_models=[model for (model,), each in by_model if each.unpriced],
        output_is_floor=sums.floors > 0,
        unlogged=sums.usage().unlogged,
        span=covered(scope.span, asked.zone),
        breakdown=sorted(priced, key=lambda each: -each.cost) if breakdown else UNSET,
        comparison=_comparison(asked, period, sums),
    )
    return JsonResponse(answer)


@contextlib.contextmanager
def _without_collector() -> Iterator[None]:
    """A long report's rows would set it off a hundred times, though they hold no cycle and go with the answer."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@router.get("/report", **described(Report))
@_without_collector()
def report(
    asked: Asked,
    access: Granted,
    by: Annotated[list[Grouping], Query(default_factory=no_values, description="`day` by default.")],
    split: Annotated[
        list[Grouping], Query(default_factory=no_values, description="A second grouping, within each row.")
    ],
    period: Period = "all",
    since: Date = "",
    until: Date = "",
) -> JsonResponse:
    """Usage in rows, as `agentloft usage --json` gives it, but without the titles of sessions."""
    scope = asked.during(period)
    span = scope.span.within(span_of_dates(since, until, asked.now, asked.zone))
    first, second = groupings_meant(by, split)
    answer = reports.report(asked.ledger.database, replace(scope, span=span), first, asked.zone, second)
    answer.missing_rates = missing_rates(asked.ledger.database, asked.ledger.prices, answer.unpriced_models)
    # A title may be the start of a prompt.
    if not access.is_local and "session" in (first, second):
        for row in answer.rows if first == "session" else (part for each in answer.rows for part in each.rows or ()):
            row.label, row.branch = None, None if access.is_member else row.branch
    return JsonResponse(answer)


async def _planned_call(request: Request) -> PlannedCall:
    return await read_body(request, PlannedCall)


@router.post("/estimate", **described(Estimate, body=PlannedCall))
def estimate(planned: Annotated[PlannedCall, Depends(_planned_call)], ledger: OpenLedger) -> JsonResponse:
    """The list price of one request of this size, today."""
    counts = planned.input_tokens, planned.output_tokens, planned.cache_read_tokens, planned.cache_write_tokens
    nanos = ledger.prices.cost(Call(0, round(time.time() * 1000), planned.model, STANDARD, *counts))
    if nanos is None:
        raise NotFoundError(
            f"There is no price for the model {one_line(planned.model, 100)!r}. {how_to_price(planned.model)}"
        )
    return JsonResponse(Estimate(planned.model, nanos / NANOS_PER_DOLLAR))


@router.get("/limits", **described(Limits))
def limits(ledger: OpenLedger) -> JsonResponse:
    """Plan limits, as each vendor last reported them."""
    return JsonResponse(Limits(known_limits(ledger.paths)))


def _comparison(asked: Question, period: str, sums: Sums) -> Comparison | UnsetType:
    before = period_before(period, asked.now, asked.zone)
    if before is None:
        return UNSET
    name, span = before
    then = reports.total(asked.ledger.database, replace(asked.scope, span=span))
    change = round((sums.cost - then.cost) / then.cost * 100, 1) if then.cost else None
    return Comparison(name, then.dollars, then.requests, change, then.unpriced, then.floors > 0)
