"""Keeping the hub up to date, in a thread that starts only once there is a hub."""

import threading
import time

from agentloft.core.errors import AgentloftError
from agentloft.core.service import Service
from agentloft.core.settings import Settings
from agentloft.core.user_messages import message, message_of, sentences
from agentloft.cost_api.ledger_handle import LedgerHandle
from agentloft.cost_api.team.team_budgets import TeamBudgets
from agentloft.ledger.revisions import latest_revision

LOOK_INTERVAL = 2.0
# With nothing new, so that the hub knows we are alive and we notice if it was reset.
GREETING_INTERVAL = 60.0
LONGEST_PAUSE = 30.0


class PushTimer:
    def __init__(self, service: Service, own: LedgerHandle, team_budgets: TeamBudgets) -> None:
        self._service = service
        self._own = own
        self._team_budgets = team_budgets
        self._thread: threading.Thread | None = None
        self._woken = threading.Event()
        self._pushed, self._greet_at = 0, 0.0

    def wake(self) -> None:
        self._woken.set()

    def follow_settings(self) -> None:
        self.wake()
        if self._thread is None and _has_hub(self._service.settings):
            self._thread = self._service.in_background(self._run)

    def _run(self) -> None:
        pause = LOOK_INTERVAL
        while True:
            if self._woken.wait(pause):
                self._woken.clear()
                self._greet_at = 0.0
            self._team_budgets.follow_settings()
            try:
                self._push_if_due(self._service.settings)
            except (AgentloftError, OSError) as error:
                kept = message("push.kept", "Calls are kept, and pushed when that is put right.")
                self._service.report("push", sentences(message_of(error), kept))
                self._greet_at, pause = 0.0, min(pause * 2, LONGEST_PAUSE)
            else:
                self._service.report("push", None)
                pause = LOOK_INTERVAL

    def _push_if_due(self, settings: Settings) -> None:
        # Imported here, so that a machine without a hub never loads an HTTP client.
        from agentloft.cost_api.team.push_client import own_outbox, push_all
        from agentloft.cost_api.team.upstream import Upstream

        # A process that only serves PostgreSQL has no logs, and is not one of the team's machines.
        if not settings.upstream_url and not (settings.database_url and self._service.paths.ledger.exists()):
            return
        ledger = self._own.ledger()
        revision = latest_revision(ledger.database)
        if revision != self._pushed or time.monotonic() >= self._greet_at:
            with Upstream(self._service.paths, settings) as hub:
                with own_outbox(ledger) as outbox:
                    count = push_all(outbox, hub, self._service.paths)
                self._pushed, self._greet_at = revision, self._team_budgets.due_at
                # What we have just pushed may have crossed a budget. If it is too soon to ask, the next greeting does.
                if time.monotonic() >= self._greet_at:
                    self._greet_at = time.monotonic() + GREETING_INTERVAL
                    self._team_budgets.ask(hub, ledger)
            if count.fresh_starts:
                self._service.log.warning("The hub had lost calls, and was sent them again.")


def _has_hub(settings: Settings) -> bool:
    return bool(settings.upstream_url or settings.database_url)
