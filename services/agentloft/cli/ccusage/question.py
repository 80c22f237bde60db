"""From the flags to a scope in the ledger, and from its sums to a table or JSON."""

import contextlib
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo

from msgspec.structs import replace

from agentloft.cli.ccusage.fields import Json, without_costs
from agentloft.cli.ccusage.options import Options
from agentloft.cli.clients.ledger import fresh_ledger
from agentloft.cli.output.spending import left_out_text
from agentloft.cli.output.terminal import print_json, warn
from agentloft.core.spending import Filters, Report, ReportRow
from agentloft.core.text import one_line
from agentloft.ledger.database import Database
from agentloft.ledger.filters import check_folders, check_names, find_scope
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.left_out import left_out
from agentloft.ledger.periods import covered, parse_zone, span_of_dates, span_text
from agentloft.ledger.prices.gaps import missing_rates
from agentloft.ledger.reports import Sums
from agentloft.ledger.scope import Scope
from agentloft.sources.registry import load_sources


@dataclass
class Question:
    options: Options
    ledger: Ledger
    scope: Scope
    zone: tzinfo | None
    now: float

    def report(self, rows: list[ReportRow], models: Mapping[str, Sums]) -> Report:
        whole, unpriced = Sums.of(models.values()), [*unpriced_tokens(models)]
        return Report(
            whole.usage(),
            rows,
            unpriced,
            whole.floors > 0,
            whole.uncertain,
            missing_rates=missing_rates(self.ledger.database, self.ledger.prices, unpriced),
            span=covered(self.scope.span, self.zone),
        )

    def print_json(self, answer: Json | None, models: Mapping[str, Sums]) -> None:
        print_json(without_costs(answer) if self.options.no_cost else answer)
        # A script that was written for ccusage may look at none of the fields that say so.
        if (unpriced := unpriced_tokens(models)) and not self.options.no_cost:
            warn(f"Unpriced, so not in the cost: {', '.join(one_line(model, 80) for model in unpriced)}.")

    def print_no_calls(self) -> None:
        print(f"No calls match. This covers {span_text(self.scope.span, self.zone)}.")


@contextlib.contextmanager
def asked(options: Options, sessions: Sequence[str] = ()) -> Iterator[Question]:
    zone = parse_zone(options.timezone)
    span = span_of_dates(options.since, options.until, time.time(), zone)
    with fresh_ledger() as ledger:
        database = ledger.database
        filters = Filters(
            source=options.source or [],
            project=[name for typed in options.project or [] for name in _projects_of_dashed(database, typed)],
            session=[*sessions],
            account=options.account or [],
        )
        scope = replace(find_scope(database, load_sources(), filters), span=span)
        of_filters = *check_names(database, scope), *check_folders(database, filters.project)
        for doubt in (*of_filters, *map(left_out_text, left_out(database, scope))):
            warn(doubt)
        yield Question(options, ledger, scope, zone, time.time())


def unpriced_tokens(models: Mapping[str, Sums]) -> dict[str, int]:
    return {model: sums.unpriced for model, sums in sorted(models.items()) if sums.unpriced}


def _projects_of_dashed(database: Database, typed: str) -> list[str]:
    """ccusage calls the project in /home/dev/shop `-home-dev-shop`."""
    places = database.execute("SELECT folder, project FROM places") if typed.startswith("-") else []
    return [project for folder, project in places if re.sub(r"[^A-Za-z0-9]", "-", folder) == typed] or [typed]
