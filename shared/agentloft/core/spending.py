"""Reports, budgets and plan limits, exactly as the HTTP APIs show them."""

from datetime import datetime
from typing import Literal

from msgspec import field

from agentloft.core.model import Shape, Usage
from agentloft.core.user_messages import message

Grouping = Literal[
    "hour", "day", "week", "month", "client", "project", "branch", "session", "model", "source", "account", "machine"
]
BudgetPeriod = Literal["day", "week", "month", "session"]

LIST_PRICE_NOTE = "Costs are list prices of logged calls, not an invoice."
# The keys of the calls that have none. A filter takes them too.
NO_CLIENT, NO_BRANCH, NO_ACCOUNT = "(no client)", "(no branch)", "(no account)"
NOT_ON_A_HUB = message("hub.noBranches", "Branches and accounts never go to a hub. Ask each machine for its own.")


class Filters(Shape):
    """As they were typed. In JSON, each has the name of its HTTP parameter."""

    agent_id: list[str] = field(default_factory=list)
    source: list[str] = field(default_factory=list)
    project: list[str] = field(default_factory=list)
    session: list[str] = field(default_factory=list)
    model: list[str] = field(default_factory=list)
    branch: list[str] = field(default_factory=list)
    account: list[str] = field(default_factory=list)
    client: list[str] = field(default_factory=list)


class Covered(Shape):
    """The time that an answer covers, from `start` up to `end`, on the clock that cut its days. None is open."""

    start: datetime | None
    end: datetime | None
    timezone: str


class ReportRow(Usage, kw_only=True, gc=False):
    key: str
    # The part of `total_cost` that subagents spent.
    subagent_cost: float = 0.0
    # Of a session: its `source:sessionId`, its title, where it worked, and its first and last call in the report.
    id: str | None = None
    label: str | None = None
    project: str | None = None
    branch: str | None = None
    started_at: datetime | None = None
    last_at: datetime | None = None
    # Of a session: the machine that it ran on.
    machine: str | None = None
    # Internal: whether this machine has read its log. Two machines can have one name.
    has_log: bool = False
    # By the report's second grouping, if one was asked for: `total_cost` alone, and whole rows.
    parts: dict[str, float] | None = None
    rows: "list[ReportRow] | None" = None


class LeftOut(Shape):
    """A session's calls that are dated in the future, or have a count that no call can have."""

    session: str
    cause: Literal["future", "count"]
    calls: int


class MissingRate(Shape):
    """What a model lacks, so that some of its calls are unpriced."""

    model: str
    # None for the fee of its web searches, and empty for its standard rates.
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
    span: Covered | None = None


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
    session_short_id: str | None = None
    session_title: str | None = None
    # What `project` names, which is never a path. A budget that was set for a folder can cover several.
    projects: list[str] = field(default_factory=list)
    folder: str | None = None
    # No call so far is in its scope, which may be misspelt.
    matches_nothing: bool = False
    # It is the hub's, as this machine tells of it.
    team: bool = False
    # Internal: differs after each change of the limit.
    edition: str | None = None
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
    # Those of the hub that this machine is warned of, as last heard.
    team_budgets: list[BudgetStatus] = field(default_factory=list)
    # What `today` covers, for a browser in another time zone.
    day: Covered | None = None
