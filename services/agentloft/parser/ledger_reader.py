"""What the parser needs from the ledger: the live sessions' costs, and how many lines could not be read."""

import math
import threading
import time

from agentloft.core.service import Service
from agentloft.core.topics import LEDGER_CHANGED, LedgerChanged
from agentloft.ledger.call_rows import latest_revision
from agentloft.ledger.cursors import broken_lines_by_source
from agentloft.ledger.ledger import Ledger
from agentloft.live.session_cost import SessionCost, session_costs
from agentloft.parser.callbacks import Callbacks
from agentloft.parser.session_tracker import SessionTracker

COUNT_SECONDS = 2
# A burn rate falls as time passes.
COSTS_SECONDS = 30


class LedgerReader:
    """`update` runs in the ledger's thread, and so do the callbacks."""

    def __init__(self, service: Service, sessions: SessionTracker, has_work: threading.Event) -> None:
        self._service, self._sessions, self._has_work = service, sessions, has_work
        self.costs: dict[str, SessionCost] = {}
        self.costs_changed: Callbacks[[]] = Callbacks()
        self.broken_lines: dict[str, int] = {}
        self.broken_lines_changed: Callbacks[[]] = Callbacks()
        # Each live session's model: as it is now, and as it was when the costs were read.
        self._models: dict[str, str | None] = {}
        self._costed_models: dict[str, str | None] = {}
        self._revision = -1
        self._count_is_due = True
        self._costed_at = self._counted_at = -math.inf
        sessions.changed.add(self._note_models)

    def start_over(self) -> None:
        self._revision = -1

    def update(self, ledger: Ledger, *, repriced: bool = False, logs_were_read: bool = False) -> None:
        revision, models, now = latest_revision(ledger.database), self._models, time.monotonic()
        if has_news := repriced or revision != self._revision:
            self._revision = revision
            self._service.publish(LEDGER_CHANGED, LedgerChanged(revision))
        if has_news or models != self._costed_models or now - self._costed_at > COSTS_SECONDS:
            self.costs = session_costs(ledger, models, time.time())
            self._costed_models, self._costed_at = models, now
            self.costs_changed.tell()
        self._count_is_due |= has_news or logs_were_read
        if self._count_is_due and now - self._counted_at > COUNT_SECONDS:
            self.broken_lines = broken_lines_by_source(ledger.database)
            self._count_is_due, self._counted_at = False, now
            self.broken_lines_changed.tell()

    def _note_models(self) -> None:
        models = {session.id: session.state.facts.model for session in self._sessions.live or ()}
        if models != self._models:
            self._models = models
            self._has_work.set()
