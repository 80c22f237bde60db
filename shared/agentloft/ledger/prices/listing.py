"""A model's prices as a flat list, the way that `agentloft prices` shows them."""

from datetime import date

from msgspec import field
from msgspec.structs import astuple, replace

from agentloft.core.clock import moment
from agentloft.core.model import Shape
from agentloft.ledger.prices.book import PriceBook


class ListedRates(Shape):
    """Of a tier's entries, the last whose conditions hold applies."""

    tier: str
    since: date | None
    # A part of the UTC day, as `16:30-00:30`.
    hours: str | None
    above_tokens: int
    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float = field(name="cacheWrite1h")
    per_thousand_searches: float


class ListedModel(Shape):
    model: str
    # None, with no rates, for an unpriced model.
    origin: str | None
    context_window: int | None
    rates: list[ListedRates]


def listed_model(name: str, book: PriceBook) -> ListedModel:
    prices = book.find(name)
    if prices is None:
        return ListedModel(name, None, None, [])
    rates = []
    for tier, periods in sorted(prices.tiers.items()):
        for period, before in zip(periods, (None, *periods), strict=False):
            if before is None or (period.bands, period.hours) != (before.bands, before.hours):
                since = moment(period.start / 1000).date() if period.start else None
                hours = "-".join(f"{moment(at / 1000):%H:%M}" for at in period.hours or ()) or None
                fee = book.search_fee(name, period.start) or 0.0
                bands = (replace(band, per_thousand_searches=fee) for band in period.bands)
                rates += [ListedRates(tier or "standard", since, hours, *astuple(band)) for band in bands]
    return ListedModel(name, prices.origin, prices.context_window, rates)
