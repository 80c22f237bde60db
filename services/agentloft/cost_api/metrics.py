"""`/metrics`, for Prometheus. The totals are gauges, because a correction or a new price can lower them."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from fastapi import Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from agentloft.core.hidden_projects import HIDDEN_NAME
from agentloft.core.spending import BudgetStatus, Grouping
from agentloft.ledger.budget_projects import shown_names
from agentloft.ledger.budgets import budget_statuses
from agentloft.ledger.database import Database
from agentloft.ledger.inbox import last_pushes
from agentloft.ledger.masks import Mask
from agentloft.ledger.reports import grouped
from agentloft.ledger.scope import Scope

TOKEN_KINDS = "input", "output", "cache_read", "cache_write"
SPENDER: tuple[Grouping, ...] = "machine", "source", "model"
BUDGET = "period", "agent_id", "project"


def metrics_page(database: Database, mask: Mask) -> Response:
    return Response(generate_latest(_LedgerCollector(database, mask)), media_type=CONTENT_TYPE_LATEST)


@dataclass
class _LedgerCollector(Collector):
    database: Database
    mask: Mask

    def collect(self) -> Iterator[GaugeMetricFamily]:
        spent = grouped(self.database, Scope(), [*SPENDER]).items()
        tokens = {(*keys, kind): getattr(sums, kind) for keys, sums in spent for kind in TOKEN_KINDS}
        yield _gauge("tokens", "Tokens, for all time.", (*SPENDER, "kind"), tokens)
        for name, field, words in (
            ("requests", "requests", "Calls to a model, for all time."),
            ("cost_dollars", "dollars", "The list price of the calls, for all time."),
            ("unpriced_tokens", "unpriced", "Tokens that the cost leaves out, for want of a price."),
        ):
            yield _gauge(name, words, SPENDER, {keys: getattr(sums, field) for keys, sums in spent})
        bounds = {keys: bool(sums.unpriced or sums.floors) for keys, sums in spent}
        yield _gauge("cost_is_lower_bound", "1 if more was spent than the cost says.", SPENDER, bounds)

        budgets = self._by_labels(budget_statuses(self.database, time.time()))
        for field, words in ("limit", "A budget's limit."), ("used", "What has been spent of a budget."):
            values = {keys: getattr(status, field) for keys, status in budgets.items()}
            yield _gauge(f"budget_{field}_dollars", words, BUDGET, values)
        bounds = {keys: status.is_lower_bound for keys, status in budgets.items()}
        yield _gauge("budget_used_is_lower_bound", "1 if more of a budget was spent than is counted.", BUDGET, bounds)
        unmatched = {keys: status.matches_nothing for keys, status in budgets.items()}
        yield _gauge("budget_matches_nothing", "1 if no call so far is in a budget's scope.", BUDGET, unmatched)

        pushes = {(name,): at for name, at in last_pushes(self.database).items()}
        yield _gauge("last_push_timestamp_seconds", "When a machine was last heard from.", ("machine",), pushes)

    def _by_labels(self, budgets: list[BudgetStatus]) -> dict[tuple[str, str, str], BudgetStatus]:
        """An id after the project tells apart those that would be one series: hidden ones, and namesakes."""
        namesakes = Counter((each.period, each.agent_id, each.project) for each in budgets)
        labelled: dict[tuple[str, str, str], BudgetStatus] = {}
        for each in budgets:
            project = each.project or ""
            if HIDDEN_NAME in shown_names(each.projects, each.folder, self.mask):
                project = f"{HIDDEN_NAME} {each.id}"
            elif namesakes[each.period, each.agent_id, each.project] > 1:
                project = f"{project} {each.id}".lstrip()
            labelled[each.period, each.agent_id or "", project] = each
        return labelled


def _gauge(name: str, words: str, labels: tuple[str, ...], values: Mapping[Any, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"agentloft_{name}", words, labels=labels)
    for keys, value in sorted(values.items()):
        gauge.add_metric(keys, value)
    return gauge
