"""`agentloft daily`: a row for each day, with ccusage's flags and JSON."""

from agentloft.cli.ccusage.options import PeriodOptions, takes
from agentloft.cli.ccusage.period_report import report_periods


@takes(PeriodOptions)
def command(options: PeriodOptions) -> None:
    """Show tokens and cost by day."""
    report_periods(options, "day")
