"""Checks of the team's hub, and of the database of one. No call is sent."""

import contextlib
from collections.abc import Iterator

from agentloft.cli.doctor.budgets import unmatched_budget
from agentloft.cli.doctor.finding import Finding
from agentloft.core.settings import Settings
from agentloft.core.system.paths import Paths
from agentloft.cost_api.shapes import Budgets
from agentloft.cost_api.team.upstream import CONNECT_PATIENCE, Upstream
from agentloft.ledger.shared_ledger import open_postgres


def check_hub(paths: Paths, settings: Settings) -> Iterator[Finding]:
    if settings.upstream_url:
        with Upstream(paths, settings, CONNECT_PATIENCE) as hub:
            budgets = hub.get("/api/budgets", Budgets).budgets
        yield Finding("hub", "ok", f"The hub at {hub.url} answers, and takes the token.")
        yield from (unmatched_budget(each, team=True) for each in budgets if each.matches_nothing)
    if settings.database_url:
        with contextlib.closing(open_postgres(settings.database_url)) as database:
            version = database.value("SHOW server_version")
        yield Finding("hub", "ok", f"The team's ledger is on PostgreSQL {version}.")
