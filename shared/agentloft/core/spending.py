"""Reports, budgets and plan limits, exactly as the HTTP APIs show them."""

from datetime import datetime
from typing import Literal

from msgspec import field

from agentloft.core.model import Shape, Usage

Grouping = Literal["day", "week", "month", "model", "project", "session", "source", "machine"]
BudgetPeriod = Literal["day", "week", "month", "session"]

LIST_PRICE_NOTE = "Costs are list prices of logged calls, not an invoice."


class ReportRow(Usage, kw_only=True):
    key: str
    # The part of `total_cost` that subagents spent.
    subagent_cost: float = 0.0
    # A session's `source:sessionId` and title.
    id: str | None = None
    label: str | None = None
    # `total_cost` by the report's second grouping, if one was asked for.
    parts: dict[str, float] | None = None


class LeftOut(Shape):
    """A session's calls that are dated in the future, or have a count that no call can have."""

    session: str
    cause: Literal["future", "count"]
    calls: int


class MissingRate(Shape):
    """What a model that has rates lacks, so that some of its calls are unpriced."""

    model: str
    # None for the fee of its web searches.
    tier: str | None


class Report(Shape):
    totals: Usage
    rows: list[ReportRow]
    unpriced_models: list[str]
    # As in `totals`.
    output_is_floor: bool = False
    # Calls known only from a fork's replay of a log that is gone: their dates are the fork's.
    uncertain_calls: int = 0
    left_out: list[LeftOut] = field(default_factory=list)
    missing_rates: list[MissingRate] = field(default_factory=list)


class Budget(Shape):
    """With neither `agent_id` nor `project`, it covers everything."""

    period: BudgetPeriod
    limit: float
    agent_id: str | None = None
    project: str | None = None


class BudgetStatus(Budget, kw_only=True):
    id: str
    used: float
    remaining: float
    percentage_used: float
    # USD per hour.
    burn_rate: float
    # None if, at this rate, it lasts the period.
    runs_out_at: datetime | None
    resets_at: datetime | None
    # For a per-session budget, the session that these figures are of.
    session: str | None = None
    # As in `Usage`. With either, more is used and less remains than the figures say.
    unpriced_tokens: int = 0
    output_is_floor: bool = False

    @property
    def is_lower_bound(self) -> bool:
        return self.output_is_floor or self.unpriced_tokens > 0


class LimitWindow(Shape):
    minutes: int
    used_percent: float
    resets_at: datetime | None


class PlanLimits(Shape):
    """What a vendor last reported of the user's plan."""

    source: str
    read_at: datetime
    windows: list[LimitWindow]
    # As `Agent.account`.
    account: str | None = None
    # The vendor's name for the pool, where a plan has several.
    limit_id: str | None = None


class Spend(Shape):
    today: Usage
    week: Usage
    month: Usage
    budgets: list[BudgetStatus]
    limits: list[PlanLimits]
