"""`agentloft usage`: tokens and dollars, from the logs and the ledger."""

import sys
import time
from dataclasses import replace
from datetime import tzinfo
from typing import Annotated, Any, NamedTuple

import msgspec
import typer

from agentloft.cli.clients.hub import Team, open_hub, project_for_hub
from agentloft.cli.clients.ledger import fresh_ledger
from agentloft.cli.output.spending import left_out_text
from agentloft.cli.output.terminal import print_json, warn
from agentloft.cli.report_options import AsJson, Projects, Since, Sources, Until, Zone
from agentloft.core.config import load_config
from agentloft.core.errors import InputError
from agentloft.core.spending import NOT_ON_A_HUB, Filters, Grouping, Report
from agentloft.ledger.call_rows import latest_revision
from agentloft.ledger.clients import load_clients
from agentloft.ledger.filters import check_folders, check_names, find_scope
from agentloft.ledger.groupings import GROUPINGS, groupings_meant
from agentloft.ledger.periods import covered_text, parse_zone, span_of_dates
from agentloft.ledger.prices.gaps import missing_rates, unused_overrides
from agentloft.ledger.reports import report, unpriced_models
from agentloft.sources.registry import load_sources

NO_CLIENTS = "No client is set. Add them on the Settings page, or with `agentloft config set clients.Acme 'acme-*'`."


class Layout(NamedTuple):
    by: Grouping
    split: Grouping | None
    zone: tzinfo | None
    as_json: bool
    as_csv: bool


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
    (_report_team if team else _report_here)(filters, since, until, layout)


def _report_here(filters: Filters, since: str, until: str, layout: Layout) -> None:
    span = span_of_dates(since, until, time.time(), layout.zone)
    with fresh_ledger() as ledger:
        database, clients = ledger.database, None
        if filters.client or "client" in (layout.by, layout.split):
            clients = load_clients(database, load_config(ledger.paths).settings.clients)
        scope = replace(find_scope(database, load_sources(), filters, clients), span=span)
        answer = report(database, scope, layout.by, layout.zone, layout.split)
        answer.missing_rates = missing_rates(database, ledger.prices, answer.unpriced_models)
        of_clients = (clients.doubts if clients.names else [NO_CLIENTS]) if clients else ()
        of_filters = *check_names(database, scope), *check_folders(database, filters.project)
        for doubt in (*of_filters, *of_clients, *unused_overrides(database, ledger.prices)):
            warn(doubt)
        if _print_for_programs(answer, layout):
            return
        if latest_revision(database):
            _print_table(answer, layout, unpriced_models(database, scope) if answer.unpriced_models else {})
        else:
            folders = (folder for each in load_sources().values() for folder in each.log_folders())
            print("No calls have been logged yet. Looked in:", *folders, sep="\n  ")


def _report_team(filters: Filters, since: str, until: str, layout: Layout) -> None:
    if filters.branch or filters.account or {layout.by, layout.split} & {"branch", "account"}:
        raise InputError(NOT_ON_A_HUB)
    filters.project = list(map(project_for_hub, filters.project))
    asked = {**msgspec.to_builtins(filters), "since": since, "until": until, "timezone": str(layout.zone or "")}
    with open_hub() as hub:
        answer = hub.get("/api/stats/report", Report, by=layout.by, split=layout.split or "", **asked)
        # An older one would answer too, but keep only the last value of a filter.
        if not answer.span:
            raise InputError(f"The hub at {hub.url} runs an older agentloft. Upgrade it.")
        if not _print_for_programs(answer, layout):
            models = hub.get("/api/stats/report", Report, by="model", **asked).rows if answer.unpriced_models else []
            unpriced = {row.key: row.unpriced_tokens for row in models if row.unpriced_tokens}
            _print_table(answer, layout, unpriced, hub.url)


def _print_for_programs(answer: Report, layout: Layout) -> bool:
    """False if a table is wanted."""
    for each in answer.left_out:
        warn(left_out_text(each))
    if layout.as_json:
        print_json(answer)
    elif layout.as_csv:
        from agentloft.core.report_csv import report_csv

        sys.stdout.buffer.write(report_csv(answer, layout.by, layout.split, layout.zone))
        sys.stdout.flush()
        # The file has no room for it, and a script no use.
        if answer.span and sys.stderr.isatty():
            warn(f"Covers {covered_text(answer.span)}.")
    return layout.as_json or layout.as_csv


def _print_table(answer: Report, layout: Layout, unpriced: dict[str, int], hub: str = "") -> None:
    from agentloft.cli.output.usage_report import print_report

    if answer.rows:
        print_report(answer, layout.by, layout.split, layout.zone, unpriced, hub)
    elif answer.span:
        where = f" on the hub at {hub}" if hub else ""
        print(f"No calls match{where}. This covers {covered_text(answer.span)}.")
