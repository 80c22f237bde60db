"""`agentloft waits`: how long agents stood blocked, and on what."""

import time

from agentloft.cli.clients.waits import report_waits
from agentloft.cli.output.terminal import print_json, warn
from agentloft.cli.report_options import AsJson, Projects, Since, Sources, Until, Zone
from agentloft.core.system.paths import Paths
from agentloft.core.waits import ReportWaits
from agentloft.ledger.filters import values_given
from agentloft.ledger.periods import covered, parse_zone, span_of_dates


def command(
    since: Since = "",
    until: Until = "",
    timezone: Zone = "",
    project: Projects = None,
    source: Sources = None,
    as_json: AsJson = False,
) -> None:
    """Show how long agents stood blocked and on what, for all time by default."""
    zone = parse_zone(timezone)
    span = span_of_dates(since, until, time.time(), zone)
    query = ReportWaits(projects=values_given(project or []), sources=values_given(source or []), span=span)
    report = report_waits(Paths.from_environment(), query)
    report.span = covered(span, zone)
    for doubt in report.doubts:
        warn(doubt)
    if as_json:
        print_json(report)
    else:
        from agentloft.cli.output.wait_report import print_waits

        print_waits(report, zone)
