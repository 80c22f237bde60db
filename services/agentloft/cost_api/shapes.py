"""The bodies of the cost API's requests and answers. Those that AgentGazer has keep its spelling.

Where `omit_defaults` is set, an exact cost has no field that AgentGazer's lacks.
"""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, field

from agentloft.core.model import Shape, Unlogged
from agentloft.core.spending import Budget, BudgetStatus, Covered, PlanLimits
from agentloft.core.user_messages import Message, message

Count = Annotated[int, Meta(ge=0, le=10**15)]
MEMBERS_CANNOT = message(
    "hub.memberToken", "A member's token can only push and read. Budgets are changed on the hub, or with its api-token."
)


class Problem(Shape):
    error: str
    # Internal: the page words the error from these.
    code: str | UnsetType = UNSET
    values: dict[str, str | Message] | UnsetType = UNSET


class Health(Struct):
    status: str
    version: str
    uptime_ms: int


class Tokens(Shape):
    period: str
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    request_count: int
    output_is_floor: bool
    span: Covered


class ModelCost(Shape, omit_defaults=True):
    model: str
    cost: float
    unpriced_tokens: int = 0
    output_is_floor: bool = False


class Comparison(Shape, omit_defaults=True):
    period: str
    total_cost: float
    request_count: int
    cost_change_pct: float | None = field(name="cost_change_pct")
    unpriced_tokens: int = 0
    output_is_floor: bool = False


class Cost(Shape):
    period: str
    total_cost: float
    request_count: int
    subagent_cost: float
    unpriced_tokens: int
    unpriced_models: list[str]
    output_is_floor: bool
    unlogged: Unlogged
    span: Covered
    currency: str = "USD"
    breakdown: list[ModelCost] | UnsetType = UNSET
    comparison: Comparison | UnsetType = UNSET


class NoLimit(Shape, omit_defaults=True):
    used: float
    has_limit: bool
    unpriced_tokens: int = 0
    output_is_floor: bool = False


class TightestBudget(BudgetStatus, kw_only=True):
    has_limit: bool = True


class NewBudget(Budget, forbid_unknown_fields=True):
    """Replaces the budget with the same period and scope. A misspelt scope is refused, or it would cover everything."""


class Budgets(Shape):
    budgets: list[BudgetStatus]
    # True for a member's token.
    read_only: bool | UnsetType = UNSET


class Removed(Shape):
    removed: str


class Limits(Shape):
    limits: list[PlanLimits]


class PlannedCall(Shape):
    model: Annotated[str, Meta(min_length=1, max_length=200)]
    input_tokens: Count
    output_tokens: Count
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0


class Estimate(Shape):
    model: str
    estimated_cost: float
    currency: str = "USD"
