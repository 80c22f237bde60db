"""Telling the bus what has been spent, and which budgets have been crossed."""

import time

from agentloft.core.errors import LedgerError
from agentloft.core.plan_limits import known_limits
from agentloft.core.service import Service
from agentloft.core.service_table import find_service
from agentloft.core.spending import BudgetStatus, Spend
from agentloft.core.topics import BUDGET_CROSSED, SPEND, BudgetCrossed, Health
from agentloft.core.user_messages import message_of
from agentloft.cost_api.ledger_handle import LedgerHandle
from agentloft.ledger.budget_crossings import claim_crossings
from agentloft.ledger.budgets import budget_statuses, watched_statuses
from agentloft.ledger.kept_budgets import budgets_stamp
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.periods import covered, span_of_period
from agentloft.ledger.reports import total
from agentloft.ledger.revisions import latest_revision
from agentloft.ledger.scope import Scope
from agentloft.ledger.spend_files import SpendFiles

# A crossing is announced only once, so it waits until the services that started with us are listening.
SETTLING_SECONDS = 3.0
# The notifier can be slow to load its push services. If it never comes, the page is still to be told.
NOTIFIER_PATIENCE = 60.0
NOTIFIER = find_service("notifier")


class SpendPublisher:
    def __init__(self, service: Service, handle: LedgerHandle) -> None:
        self._service = service
        self._handle = handle
        self._started_at, self._has_heard_notifier = time.monotonic(), False
        self._announced: object = None
        self._of_team: list[BudgetStatus] = []
        self._files = SpendFiles(service.paths)
        # True after a check that went well and held no crossing back.
        self._is_current = False

    def hear_team_budgets(self, statuses: list[BudgetStatus]) -> None:
        self._of_team = statuses
        self.check()

    def hear_health(self, health: Health) -> None:
        if health.service == NOTIFIER.name:
            self._has_heard_notifier = health.state != "stopped"

    def check_unasked(self) -> None:
        if self._files.may_have_changed(time.time()) or not self._is_current or self._service.settings.database_url:
            self.check(checkpoint=True)

    def check(self, *, checkpoint: bool = False) -> None:
        try:
            ledger = self._handle.ledger()
            self._announce(ledger, time.time())
            if checkpoint:
                ledger.database.checkpoint()
                ledger.database.release_cache()
        except LedgerError as error:
            self._is_current = False
            self._service.report("ledger", message_of(error))
        else:
            self._service.report("ledger", None)

    def _announce(self, ledger: Ledger, now: float) -> None:
        database, limits = ledger.database, known_limits(ledger.paths)
        awaits_notifier = NOTIFIER.is_wanted(self._service.settings) and not self._has_heard_notifier
        is_settled = time.monotonic() - self._started_at >= (NOTIFIER_PATIENCE if awaits_notifier else SETTLING_SECONDS)
        self._is_current = is_settled
        editions = database.execute("SELECT model, edition FROM priced_models")
        spans = [span_of_period(period, now, None) for period in ("today", "week", "month")]
        # The hub may have been away since a period ended.
        of_team = [each for each in self._of_team if not each.resets_at or each.resets_at.timestamp() > now]
        # With nothing new, only the clock moves the figures, and a minute is fine enough for that.
        budgets = budgets_stamp(database), of_team
        facts = latest_revision(database), editions, budgets, limits, is_settled, spans, now // 60
        if facts == self._announced:
            return
        today, week, month = (total(database, Scope(span=span)).usage() for span in spans)
        statuses, day = budget_statuses(database, now), covered(spans[0], None)
        self._service.publish(SPEND, Spend(today, week, month, statuses, limits, of_team, day))
        watched = [*watched_statuses(database, now), *of_team] if is_settled else []
        for threshold, status in claim_crossings(database, watched):
            self._service.publish(BUDGET_CROSSED, BudgetCrossed(threshold, status))
        self._announced = facts
