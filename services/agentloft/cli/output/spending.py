"""Costs and limits in the words that several commands share."""

from agentloft.core.cost_text import cost_text
from agentloft.core.spending import LimitWindow, ReportRow


def cost_of(row: ReportRow) -> str:
    return cost_text(row.total_cost, row.unpriced_tokens, row.output_is_floor)


def window_name(window: LimitWindow) -> str:
    size, unit = next(pair for pair in ((1440, "d"), (60, "h"), (1, "m")) if window.minutes % pair[0] == 0)
    return f"{window.minutes // size}{unit}" if window.minutes else "plan"
