"""Asking the hub how the team's budgets stand, so that they warn on this machine too."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from agentloft.core.errors import AgentloftError
from agentloft.core.service import Service
from agentloft.core.spending import BudgetStatus
from agentloft.core.user_messages import message, message_of, sentences
from agentloft.cost_api.shapes import Budgets
from agentloft.ledger.budgets import session_title
from agentloft.ledger.ledger import Ledger

if TYPE_CHECKING:
    from agentloft.cost_api.team.upstream import Upstream

# The hub measures every budget for each member that asks.
SHORTEST_INTERVAL = 5.0


class TeamBudgets:
    """It runs in the thread that pushes. While the hub is away, what it last said stands."""

    def __init__(self, service: Service, on_news: Callable[[list[BudgetStatus]], object]) -> None:
        self._service, self._on_news = service, on_news
        self._url = ""
        self.due_at = 0.0

    def follow_settings(self) -> None:
        if self._url != self._service.settings.upstream_url:
            self._url, self.due_at = self._service.settings.upstream_url, 0.0
            self._tell([])

    def ask(self, hub: "Upstream", ledger: Ledger) -> None:
        # A hub on PostgreSQL measures the team's budgets itself.
        if self._service.settings.database_url:
            return
        self.due_at = time.monotonic() + SHORTEST_INTERVAL
        try:
            heard = hub.get("/api/budgets", Budgets, machine=ledger.machine).budgets
        except AgentloftError as error:
            silent = message("hub.noBudgets", "The team's budgets cannot warn on this machine.")
            self._service.report("team budgets", sentences(silent, message_of(error)))
            return
        self._tell(
            [
                replace(each, team=True, session_title=session_title(ledger.database, each.session))
                for each in heard
                if each.limit > 0
            ]
        )

    def _tell(self, statuses: list[BudgetStatus]) -> None:
        self._service.report("team budgets", None)
        self._service.soon(lambda: self._on_news(statuses))
