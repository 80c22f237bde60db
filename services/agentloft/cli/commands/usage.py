"""`agentloft usage`: tokens and dollars, from the logs and the ledger."""

from typing import Annotated, Any

import typer

from agentloft.cli.report_options import AsJson, Projects, Since, Sources, Team, Until, Zone
from agentloft.cli.usage import Layout, report_here, report_team
from agentloft.core.errors import InputError
from agentloft.core.spending import Filters
from agentloft.ledger.groupings import GROUPINGS, groupings_meant
from agentloft.ledger.periods import parse_zone


def _only(what: str, metavar: str = "NAME") -> Any:
    return typer.Option(metavar=metavar, help=f"Only this {what}. Repeatable.")


def command(
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="WHAT", help=f"What a row is: {', '.join(GROUPINGS)}.", show_default="day"),
    ] = None,
    split: Annotated[list[str] | None, typer.Option(metavar="WHAT", help="A second grouping, within each row.")] = None,
    since: Since = "",
    until: Until = "",
    timezone: Zone = "",
    client: Annotated[list[str] | None, _only("client")] = None,
    project: Projects = None,
    branch: Annotated[list[str] | None, _only("branch")] = None,
    session: Annotated[list[str] | None, _only("session", "ID")] = None,
    model: Annotated[list[str] | None, _only("model")] = None,
    source: Sources = None,
    account: Annotated[list[str] | None, _only("account")] = None,
    agent: Annotated[list[str] | None, _only("agent id: MACHINE, or MACHINE/SOURCE", "ID")] = None,
    team: Team = False,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Show tokens and cost, for all time by default."""
    if as_json and as_csv:
        raise InputError("Choose one of --json and --csv.")
    layout = Layout(*groupings_meant(by or [], split or []), parse_zone(timezone), as_json, as_csv)
    filters = Filters(*(each or [] for each in (agent, source, project, session, model, branch, account, client)))
    (report_team if team else report_here)(filters, layout, since, until)
