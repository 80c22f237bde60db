"""Costs and limits in the words that several commands share."""

from agentloft.cli.output.terminal import dollars
from agentloft.core.spending import LimitWindow, ReportRow


def cost_of(row: ReportRow) -> str:
    """An unknown cost never reads as $0, nor a part as the whole."""
    if row.unpriced_tokens and not row.total_cost:
        return "unpriced"
    return f"≥${row.total_cost:,.2f}" if row.output_is_floor or row.unpriced_tokens else dollars(row.total_cost)


def window_name(window: LimitWindow) -> str:
    size, unit = next(pair for pair in ((1440, "d"), (60, "h"), (1, "m")) if window.minutes % pair[0] == 0)
    return f"{window.minutes // size}{unit}" if window.minutes else "plan"
