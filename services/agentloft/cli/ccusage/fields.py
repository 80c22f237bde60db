"""Sums under ccusage's field names. Where its commands name one thing differently, each name is given."""

from collections.abc import Mapping
from typing import Any

from agentloft.core.clock import moment
from agentloft.ledger.reports import Sums

Json = dict[str, Any]
COST_FIELDS = {"totalCost", "costUSD", "cost", "costPerHour"}


def timestamp(seconds: float) -> str:
    """Always with milliseconds, since scripts cut them off by pattern."""
    return moment(seconds).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def token_fields(sums: Sums) -> Json:
    return {
        "inputTokens": sums.input,
        "outputTokens": sums.output,
        "cacheCreationTokens": sums.cache_write,
        "cacheReadTokens": sums.cache_read,
    }


def cost_fields(sums: Sums) -> Json:
    """A cost stays a number for scripts to add up. Our own two fields say when it is not the whole."""
    return {
        "totalTokens": sums.tokens,
        "totalCost": sums.dollars,
        "costUSD": sums.dollars,
        "unpricedTokens": sums.unpriced,
        "outputIsFloor": sums.floors > 0,
    }


def missing_pricing(sums: Sums) -> Json:
    return {"missingPricing": True} if sums.unpriced else {}


def model_breakdowns(models: Mapping[str, Sums]) -> list[Json]:
    return [
        {"modelName": model, **token_fields(sums), "cost": sums.dollars, **missing_pricing(sums)}
        for model, sums in models.items()
    ]


def row_fields(models: Mapping[str, Sums]) -> Json:
    sums = Sums.of(models.values())
    details = {"modelsUsed": sorted(models), "modelBreakdowns": model_breakdowns(models)}
    return token_fields(sums) | cost_fields(sums) | details


def total_fields(models: Mapping[str, Sums]) -> Json:
    sums, unpriced = Sums.of(models.values()), sorted(model for model, each in models.items() if each.unpriced)
    return token_fields(sums) | cost_fields(sums) | ({"unpricedModels": unpriced} if unpriced else {})


def without_costs(value: Any) -> Any:
    if isinstance(value, dict):
        # A list under such a name is the rows of a project that is called so.
        kept = (name for name in value if name not in COST_FIELDS or isinstance(value[name], list))
        return {name: without_costs(value[name]) for name in kept}
    return [without_costs(each) for each in value] if isinstance(value, list) else value
