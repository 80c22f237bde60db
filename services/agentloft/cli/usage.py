"""The report of `agentloft usage`, apart from its options, so that a plain one does without Typer."""

import sys
import time
from datetime import tzinfo
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from agentloft.cli.clients.ledger import fresh_ledger
from agentloft.cli.output.spending import left_out_text
from agentloft.cli.output.terminal import print_json, warn
from agentloft.core.config import load_config
from agentloft.core.errors import InputError
from agentloft.core.spending import NOT_ON_A_HUB, Filters, Grouping, Report
from agentloft.ledger.clients import load_clients
from agentloft.ledger.filters import check_folders, check_names, find_scope
from agentloft.ledger.periods import covered_text, span_of_dates
from agentloft.ledger.prices.gaps import missing_rates, unused_overrides
from agentloft.ledger.reports import report, unpriced_models
from agentloft.ledger.revisions import latest_revision
from agentloft.sources.registry import load_sources

NO_CLIENTS = "No client is set. Add them on the Settings page, or with `agentloft config set clients.Acme 'acme-*'`."


class Layout(NamedTuple):
    by: Grouping = "day"
    split: Grouping | None = None
    zone: tzinfo | None = None
    as_json: bool = False
    as_csv: bool = False


def report_here(filters: Filters, layout: Layout, since: str = "", until: str = "") -> None:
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


def report_team(filters: Filters, layout: Layout, since: str, until: str) -> None:
    from agentloft.cli.clients.hub import open_hub, project_for_hub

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
