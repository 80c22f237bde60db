"""The user's own rates: which table of config.toml is meant for a model, and what it makes of the list's rates."""

from collections.abc import Collection

from msgspec.structs import replace

from agentloft.core.settings import PriceOverride
from agentloft.ledger.prices.names import spelling_of
from agentloft.ledger.prices.rates import STANDARD, ModelPrices, Period, Rates

ORIGIN = "config.toml"
# Multiples of the input rate, for an override that gives no cache rates: read, write, write for an hour.
USUAL_CACHE_MULTIPLES = 0.1, 1.25, 2.0


def table_for(model: str, tables: Collection[str], *, is_listed: bool) -> str | None:
    """The table that says most about this model and nothing that is untrue of it."""
    if model in tables:
        return model
    used = spelling_of(model)
    same_model = {
        table: named
        for table in sorted(tables)
        if (named := spelling_of(table)).names[0] in used.names
        and named.free == used.free
        and named.tier in (STANDARD, used.tier)
    }

    def closeness(table: str) -> tuple[int, ...]:
        named = same_model[table]
        is_ending = f"/{model.lower()}".endswith(f"/{table.lower()}")
        return bool(named.tier), len(named.route), -used.names.index(named.names[0]), len(table) * is_ending

    if on_its_route := [table for table, named in same_model.items() if named.route <= used.route]:
        return max(on_its_route, key=closeness)
    # Agents log `ollama/qwen3` as `qwen3`. A listed model, though, may well have been bought from its maker.
    return next(iter(same_model)) if len(same_model) == 1 and not used.route and not is_listed else None


def overridden(listed: ModelPrices | None, override: PriceOverride) -> ModelPrices | None:
    if override.input is not None and override.output is not None:
        prices = _with_own_rates(listed, override, override.input, override.output)
    elif listed:
        prices = replace(listed, origin=f"{listed.origin} and {ORIGIN}")
    else:
        return None
    multiples = dict.fromkeys(("fast", "priority"), override.fast_multiplier) if override.fast_multiplier else {}
    multiples |= {tier.lower(): multiple for tier, multiple in override.tier_multipliers.items()}
    tiers = prices.tiers | {tier: prices.scaled(multiple) for tier, multiple in multiples.items()}
    prices = replace(prices, tiers=tiers, context_window=override.context_window or prices.context_window)
    fee = override.per_thousand_searches
    return prices if fee is None else replace(prices, search_fee=fee)


def _with_own_rates(listed: ModelPrices | None, override: PriceOverride, input_: float, output: float) -> ModelPrices:
    given = override.cache_read, override.cache_write, override.cache_write_1h
    read, write, for_an_hour = (
        round(input_ * multiple, 9) if rate is None else rate
        for rate, multiple in zip(given, USUAL_CACHE_MULTIPLES, strict=True)
    )
    latest = {tier: periods[-1].bands[0] for tier, periods in listed.tiers.items()} if listed else {}
    searches = latest[STANDARD].per_thousand_searches if latest else 0
    standard = Period(0, (Rates(0, input_, output, read, write, for_an_hour, searches),))
    # Speed tiers keep their listed multiples.
    multiples = {tier: rates.input / (latest[STANDARD].input or 1) for tier, rates in latest.items()}
    tiers: dict[str, tuple[Period, ...]] = {tier: (standard.times(factor),) for tier, factor in multiples.items()}
    return ModelPrices(tiers | {STANDARD: (standard,)}, listed.context_window if listed else None, ORIGIN)
