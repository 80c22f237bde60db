"""What the ledger has to say about a live session."""

from collections.abc import Mapping
from typing import NamedTuple

from agentloft.core.model import Usage
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.reports import burn_rate, total
from agentloft.ledger.scope import Scope


class SessionCost(NamedTuple):
    usage: Usage
    subagent_cost: float
    output_is_floor: bool
    burn_rate: float
    context_window: int | None


def session_costs(ledger: Ledger, models: Mapping[str, str | None], now: float) -> dict[str, SessionCost]:
    """For sessions given by id, each with its present model."""
    costs = {}
    for session_id, model in models.items():
        source, _, name = session_id.partition(":")
        scope = Scope(source=source, session=name)
        sums = total(ledger.database, scope)
        row, prices = sums.row(name), ledger.prices.find(model) if model and sums.requests else None
        burn = burn_rate(ledger.database, scope, now) if sums.cost else 0.0
        window = prices.context_window if prices else None
        costs[session_id] = SessionCost(sums.usage(), row.subagent_cost, row.output_is_floor, burn, window)
    return costs
