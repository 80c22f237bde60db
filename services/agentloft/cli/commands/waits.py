"""`agentloft waits`: how long agents stood blocked, and on what."""

import time
from typing import Annotated

import typer

from agentloft.cli.clients.waits import report_waits
from agentloft.cli.output.terminal import print_json, warn
from agentloft.core.system.paths import Paths
from agentloft.core.text import encodable
from agentloft.core.waits import ReportWaits
from agentloft.ledger.periods import parse_zone, span_of_dates, span_text

DATES = "2026-06-10, today, yesterday or 7d"


def command(
    since: Annotated[str, typer.Option(metavar="DATE", help=f"The first day: {DATES}.")] = "",
    until: Annotated[str, typer.Option(metavar="DATE", help="The last day.")] = "",
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="An IANA name. This machine's by default.")] = "",
    project: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this project. Can repeat.")] = None,
    source: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this source. Can repeat.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show how long agents stood blocked and on what, for all time by default."""
    zone = parse_zone(timezone)
    span = span_of_dates(since, until, time.time(), zone)
    projects, sources = ([*map(encodable, names or ())] for names in (project, source))
    report = report_waits(Paths.from_environment(), ReportWaits(projects=projects, sources=sources, span=span))
    for doubt in report.doubts:
        warn(doubt)
    if as_json:
        print_json(report)
        return
    if report.recorded_since is None:
        print("No waits have been recorded yet. They are recorded while `agentloft up` runs.")
        return
    from agentloft.cli.output.wait_report import print_waits

    print(span_text(span, zone))
    if span.start is None or span.start < report.recorded_since.timestamp():
        print(f"Recording began on {report.recorded_since.astimezone(zone):%Y-%m-%d at %H:%M}.")
    print_waits(report)
