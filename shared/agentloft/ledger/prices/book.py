"""The price of a call: the user's own rates first, then genai-prices, then what we know that it lacks."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from agentloft.core.calls import Call, short_hash
from agentloft.core.files import file_stamp
from agentloft.core.settings import PriceOverride
from agentloft.core.system.paths import Paths
from agentloft.ledger.prices.catalog import Catalogs, fetched_file
from agentloft.ledger.prices.names import BEDROCK, MAKERS, Spelling, spelling_of
from agentloft.ledger.prices.rates import STANDARD, ModelPrices, Period, Rates

NANOS_PER_DOLLAR = 1_000_000_000
REGIONAL_SURCHARGE = 1.1
# Multiples of the input rate, for an override that gives no cache rates: read, write, write for an hour.
USUAL_CACHE_MULTIPLES = 0.1, 1.25, 2.0
HOW_TO_PRICE = (
    'Run `agentloft prices update`, or add a [prices."MODEL"] table with input and output rates to config.toml.'
)

_AS_THE_CLI = "the rates that Claude Code 2.1.358 applies"
MISSING_MODELS = {
    "claude-opus-5-6": ModelPrices({STANDARD: (Period(0, (Rates(0, 4, 20, 0.2, 5, 8, 10),)),)}, 1_000_000, _AS_THE_CLI),
    "claude-sonnet-5-6": ModelPrices(
        {STANDARD: (Period(0, (Rates(0, 2, 10, 0.1, 2.5, 4, 10),)),)}, 1_000_000, _AS_THE_CLI
    ),
}
MISSING_FAST_MULTIPLES = {"claude-opus-4-6": 6, "claude-opus-4-7": 6, "claude-opus-5-6": 2}


class PriceBook:
    def __init__(self, paths: Paths, overrides: Mapping[str, PriceOverride]) -> None:
        self.catalogs = Catalogs(paths)
        self._fetched = fetched_file(paths)
        self._fetched_stamp = file_stamp(self._fetched)
        self.overrides = overrides
        self._found: dict[str, ModelPrices | None] = {}
        self._editions: dict[str, int] = {}

    def is_current(self, overrides: Mapping[str, PriceOverride]) -> bool:
        return overrides == self.overrides and file_stamp(self._fetched) == self._fetched_stamp

    def cost(self, call: Call) -> int | None:
        """In billionths of a dollar; None if we do not know."""
        prices = self._found.get(call.model) or self.find(call.model)
        rates = prices.rates(call.tier, call.at, call.input + call.cache_read + call.cache_write) if prices else None
        if rates is None:
            return round(call.logged_cost * NANOS_PER_DOLLAR) or None
        millionths = (
            call.input * rates.input
            + call.output * rates.output
            + call.cache_read * rates.cache_read
            + (call.cache_write - call.cache_write_1h) * rates.cache_write
            + call.cache_write_1h * rates.cache_write_1h
            + call.searches * 1000 * rates.per_thousand_searches
        )
        return round(millionths * 1000)

    def edition(self, model: str) -> int:
        """Changes whenever any of the model's rates does."""
        if model not in self._editions:
            prices = self.find(model)
            self._editions[model] = short_hash(msgspec.json.encode(prices and prices.tiers).decode())
        return self._editions[model]

    def find(self, model: str) -> ModelPrices | None:
        if model not in self._found:
            spelling = spelling_of(model)
            listed, override = self._listed(spelling), self._override(model, spelling)
            self._found[model] = _overridden(listed, override) if override else listed
        return self._found[model]

    def _override(self, model: str, spelling: Spelling) -> PriceOverride | None:
        by_name = {spelling_of(name).names[0]: each for name, each in self.overrides.items() if "/" not in name}
        return self.overrides.get(model) or next(filter(None, map(by_name.get, spelling.names)), None)

    def _listed(self, spelling: Spelling) -> ModelPrices | None:
        catalogs = self.catalogs.load()
        found = (catalog.find(MAKERS, name) for name in spelling.names for catalog in catalogs)
        prices = next(filter(None, found), None) or MISSING_MODELS.get(spelling.names[-1])
        if spelling.bedrock and not (prices and spelling.names[-1].startswith("claude")):
            # Bedrock's own list lacks Claude's long-context rates, but is the only one for other makers' models.
            on_bedrock = (catalog.find((BEDROCK,), spelling.bedrock) for catalog in catalogs)
            if listed := next(filter(None, on_bedrock), None):
                return listed
        if prices is None:
            return None
        if multiple := MISSING_FAST_MULTIPLES.get(spelling.names[-1]):
            prices = replace(prices, tiers={"fast": prices.scaled(multiple), **prices.tiers})
        if spelling.regional:
            tiers = {tier: prices.scaled(REGIONAL_SURCHARGE, tier) for tier in prices.tiers}
            prices = replace(prices, tiers=tiers, origin=f"{prices.origin}, plus 10% for a regional route")
        return prices


def _overridden(listed: ModelPrices | None, override: PriceOverride) -> ModelPrices:
    given = override.cache_read, override.cache_write, override.cache_write_1h
    read, write, for_an_hour = (
        round(override.input * multiple, 9) if rate is None else rate
        for rate, multiple in zip(given, USUAL_CACHE_MULTIPLES, strict=True)
    )
    latest = {tier: periods[-1].bands[0] for tier, periods in listed.tiers.items()} if listed else {}
    searches = latest[STANDARD].per_thousand_searches if latest else 0
    standard = Period(0, (Rates(0, override.input, override.output, read, write, for_an_hour, searches),))
    # Speed tiers keep their listed multiples.
    multiples = {tier: rates.input / (latest[STANDARD].input or 1) for tier, rates in latest.items()}
    if override.fast_multiplier:
        multiples |= dict.fromkeys(("fast", "priority"), override.fast_multiplier)
    tiers: dict[str, tuple[Period, ...]] = {tier: (standard.times(factor),) for tier, factor in multiples.items()}
    window = override.context_window or (listed.context_window if listed else None)
    return ModelPrices(tiers | {STANDARD: (standard,)}, window, "config.toml")
