"""`agentloft usage`: tokens and dollars, from the logs and the ledger."""

import time
from dataclasses import replace
from typing import Annotated, get_args

import typer

from agentloft.cli.clients.hub import Team, open_hub
from agentloft.cli.clients.ledger import fresh_ledger
from agentloft.cli.output.terminal import print_json, warn
from agentloft.core.errors import InputError
from agentloft.core.spending import Grouping, Report
from agentloft.core.text import counted, one_line
from agentloft.ledger.call_rows import latest_revision
from agentloft.ledger.periods import parse_zone, span_of_dates
from agentloft.ledger.prices.gaps import missing_rates, unused_overrides
from agentloft.ledger.reports import report, unpriced_models
from agentloft.ledger.scope import check_names, find_scope
from agentloft.sources.registry import load_sources

DATES = "2026-06-10, 20260610, today, yesterday or 7d"


def command(
    by: Annotated[
        Grouping,
        typer.Option(metavar="WHAT", help=f"What a row is: {', '.join(get_args(Grouping))}.", case_sensitive=False),
    ] = "day",
    since: Annotated[str, typer.Option(metavar="DATE", help=f"The first day: {DATES}.")] = "",
    until: Annotated[str, typer.Option(metavar="DATE", help="The last day.")] = "",
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="An IANA name. This machine's by default.")] = "",
    source: Annotated[str, typer.Option(metavar="NAME", help=f"Only one of {', '.join(load_sources())}.")] = "",
    project: Annotated[str, typer.Option(metavar="NAME", help="Only this project.")] = "",
    model: Annotated[str, typer.Option(metavar="NAME", help="Only this model.")] = "",
    agent: Annotated[str, typer.Option(metavar="ID", help="Only this agent id: MACHINE, or MACHINE/SOURCE.")] = "",
    team: Team = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Show tokens and cost, for all time by default."""
    if as_json and as_csv:
        raise InputError("Choose one of --json and --csv.")
    zone = parse_zone(timezone)
    span = span_of_dates(since, until, time.time(), zone)
    filters = {"source": source, "project": project, "model": model}
    if team:
        asked = {"agentId": agent, "since": since, "until": until, "timezone": zone and str(zone), **filters}
        _report_team(by, {name: text for name, text in asked.items() if text}, as_json, as_csv)
        return
    with fresh_ledger() as ledger:
        database = ledger.database
        scope = replace(find_scope(database, load_sources(), agent_id=agent, **filters), span=span)
        answer = report(database, scope, by, zone)
        answer.missing_rates = missing_rates(database, ledger.prices, answer.unpriced_models)
        for doubt in () if answer.rows else check_names(database, scope):
            warn(doubt)
        _name_left_out(answer)
        for doubt in unused_overrides(database, ledger.prices):
            warn(doubt)
        if as_json:
            print_json(answer)
            return
        from agentloft.cli.output.usage_report import print_csv, print_report

        if as_csv:
            print_csv(answer, by)
        elif answer.rows:
            print_report(answer, by, unpriced_models(database, scope) if answer.unpriced_models else {})
        elif latest_revision(database):
            print("No calls match.")
        else:
            folders = (folder for each in load_sources().values() for folder in each.log_folders())
            print("No calls have been logged yet. Looked in:", *folders, sep="\n  ")


def _report_team(by: Grouping, asked: dict[str, str], as_json: bool, as_csv: bool) -> None:
    from agentloft.cli.output.usage_report import print_csv, print_report

    with open_hub() as hub:
        answer = hub.get("/api/stats/report", Report, by=by, **asked)
        _name_left_out(answer)
        if as_json:
            print_json(answer)
        elif as_csv:
            print_csv(answer, by)
        elif answer.rows:
            models = hub.get("/api/stats/report", Report, by="model", **asked).rows if answer.unpriced_models else []
            print_report(answer, by, {row.key: row.unpriced_tokens for row in models if row.unpriced_tokens}, hub.url)
        else:
            print(f"No calls match on the hub at {hub.url}.")


def _name_left_out(answer: Report) -> None:
    for each in answer.left_out:
        calls = f"{counted(each.calls, 'call')} of session {one_line(each.session)}"
        if each.cause == "future":
            warn(f"Left out {calls}, dated in the future. Check the clock of the machine that ran it.")
        else:
            warn(f"Left out an impossible count of tokens or searches in {calls}.")
