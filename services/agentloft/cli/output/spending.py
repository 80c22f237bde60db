"""Costs and limits in the words that several commands share."""

from agentloft.core.cost_text import cost_text
from agentloft.core.model import Usage
from agentloft.core.spending import BudgetStatus, LeftOut, LimitWindow, PlanLimits
from agentloft.core.text import counted, one_line

FLOOR_NOTE = "≥ marks a lower bound: more was spent than the logs tell."


def cost_of(usage: Usage) -> str:
    return cost_text(usage.total_cost, usage.unpriced_tokens, usage.output_is_floor)


def left_out_text(left_out: LeftOut) -> str:
    calls = f"{counted(left_out.calls, 'call')} of session {one_line(left_out.session)}"
    if left_out.cause == "future":
        return f"Left out {calls}, dated in the future. Check the clock of the machine that ran it."
    return f"Left out an impossible count of tokens or searches in {calls}."


def percent_used(budget: BudgetStatus) -> str:
    return f"{'≥' * budget.is_lower_bound}{int(budget.percentage_used)}%"


def plan_name(limits: PlanLimits) -> str:
    return one_line(" ".join(filter(None, (limits.source, limits.account, limits.limit_id))))


def future_limits_text(limits: PlanLimits) -> str:
    date = f"{limits.read_at:%Y-%m-%d %H:%M} UTC"
    return f"A reading of the plan limits of {plan_name(limits)} is left out: its date, {date}, is in the future."


def window_name(window: LimitWindow) -> str:
    size, unit = next(pair for pair in ((1440, "d"), (60, "h"), (1, "m")) if window.minutes % pair[0] == 0)
    return f"{window.minutes // size}{unit}" if window.minutes else "plan"
