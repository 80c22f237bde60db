"""`agentloft weekly`: a row for each week, with ccusage's flags and JSON."""

from dataclasses import dataclass
from typing import Annotated

import typer

from agentloft.cli.ccusage.options import PeriodOptions, choice_meant, takes
from agentloft.cli.ccusage.period_report import report_periods

WEEKDAYS = "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"


@dataclass
class WeekOptions(PeriodOptions):
    start_of_week: Annotated[str, typer.Option("--start-of-week", "-w", metavar="DAY", help="A weekday.")] = "monday"


@takes(WeekOptions)
def command(options: WeekOptions) -> None:
    """Show tokens and cost by week."""
    report_periods(options, "week", WEEKDAYS.index(choice_meant(options.start_of_week, "--start-of-week", WEEKDAYS)))
