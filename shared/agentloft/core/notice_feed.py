"""Connects the notice rule to the bus, for a service that delivers notices."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from agentloft.core import notice_texts
from agentloft.core.addresses import page_url
from agentloft.core.notice_texts import Notice, Origin
from agentloft.core.notices import NoticeRule, Standing
from agentloft.core.service import Service
from agentloft.core.topics import AGENTS, BUDGET_CROSSED, INGEST, PEERS, REMOTES, SPEND, BudgetCrossed, Ingest

# Between looks at news that is held back.
HOLDING_SECONDS = 0.1

Snapshot = TypeVar("Snapshot")


class NoticeFeed:
    def __init__(
        self,
        service: Service,
        deliver: Callable[[Notice], object],
        follow: Callable[[list[Standing]], object] | None = None,
    ) -> None:
        """`follow` is told, after each snapshot and before its notices, of the agents' news that stands."""
        self._service, self._deliver, self._follow = service, deliver, follow
        self._rule = rule = NoticeRule()
        self._titles: dict[str, str] = {}
        self._deliver_shortly = service.coalesced(self._deliver_due, HOLDING_SECONDS)
        service.on(AGENTS, lambda agents: self._hear(rule.hear_agents, agents))
        service.on(PEERS, lambda peers: self._hear(rule.hear_peers, peers))
        service.on(REMOTES, lambda remotes: self._hear(rule.hear_remotes, remotes))
        service.on(SPEND, lambda spend: self._hear(rule.hear_limits, spend.limits))
        service.on(INGEST, self._note_titles)
        service.on(BUDGET_CROSSED, self._hear_crossing)

    def _hear(self, hear: Callable[[Snapshot, Origin, float], None], snapshot: Snapshot) -> None:
        hear(snapshot, self._origin(), time.time())
        self._deliver_due()

    def _hear_crossing(self, crossed: BudgetCrossed) -> None:
        # A budget that leaps over 80% and 100% is news once.
        if crossed.threshold == 100 or crossed.budget.remaining:
            self._deliver(notice_texts.of_budget(crossed, self._origin()))

    def _deliver_due(self) -> None:
        due = self._rule.due(time.time())
        if self._follow:
            self._follow(self._rule.standing())
        for notice in due:
            self._deliver(notice)
        if self._rule.is_holding:
            self._deliver_shortly()

    def _note_titles(self, ingest: Ingest) -> None:
        # In place, for the origins of what was heard before them.
        self._titles.update((each.source, each.title) for each in ingest.sources)

    def _origin(self) -> Origin:
        settings = self._service.settings
        return Origin(settings.machine_name, partial(page_url, self._service.paths, settings), self._titles)
