"""What the parser needs from the ledger: live sessions' costs, project names, and the count of unreadable lines."""

import math
import threading
import time

from agentloft.core.list_cache import ListCache
from agentloft.core.projects.catalog import ProjectCatalog
from agentloft.core.service import Service
from agentloft.core.topics import LEDGER_CHANGED, LedgerChanged
from agentloft.ledger.cursors import broken_lines_by_source
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.projects import add_folders, load_catalog
from agentloft.ledger.reports import burn_rate
from agentloft.ledger.revisions import latest_revision
from agentloft.ledger.scope import Scope
from agentloft.live.liveness import LiveSession
from agentloft.live.session_cost import SessionCost, Spender, session_costs, spenders_of
from agentloft.parser.callbacks import Callbacks
from agentloft.parser.session_tracker import SessionTracker

COUNT_SECONDS = 2
# Between looks at whether a call has left the span of a burn rate, and between new costs in any case.
BURN_LOOK_SECONDS, COSTS_SECONDS = 30, 300


class LedgerReader:
    """`update` runs in the ledger's thread, and so do the callbacks."""

    def __init__(self, service: Service, sessions: SessionTracker, has_work: threading.Event) -> None:
        self._service, self._sessions, self._has_work = service, sessions, has_work
        self.costs: dict[str, SessionCost] = {}
        self.projects = ProjectCatalog()
        # Also told when the projects change.
        self.costs_changed: Callbacks[[]] = Callbacks()
        self.broken_lines: dict[str, int] = {}
        self.broken_lines_changed: Callbacks[[]] = Callbacks()
        # The live sessions: as they are now, and as they were when the costs were read.
        self._spenders: dict[str, Spender] = {}
        self._costed_spenders: dict[str, Spender] = {}
        # Their folders: as they are now, and as the ledger was last told.
        self._folders: set[str | None] = set()
        self._added_folders: set[str | None] = set()
        self._outlines, self._noted = ListCache(_outline), list[object]()
        self._revision = -1
        self._count_is_due = True
        self._costed_at = self._counted_at = self._burn_seen_at = -math.inf
        # Of all sessions together, when the costs were read.
        self._burn = 0.0
        sessions.changed.add(self._note_sessions)

    def start_over(self) -> None:
        self._revision = -1
        self._added_folders = set()

    def update(self, ledger: Ledger, *, repriced: bool = False, logs_were_read: bool = False) -> None:
        revision, spenders, now = latest_revision(ledger.database), self._spenders, time.monotonic()
        if has_news := repriced or revision != self._revision:
            self._revision = revision
            self._service.publish(LEDGER_CHANGED, LedgerChanged(revision))
        named_by, self.projects = self.projects, load_catalog(ledger.database)
        if (
            has_news
            or named_by is not self.projects
            or spenders != self._costed_spenders
            or now - self._costed_at > COSTS_SECONDS
            or self._has_burn_moved(ledger, now)
        ):
            self._burn, self._burn_seen_at = burn_rate(ledger.database, Scope(), at := time.time()), now
            self.costs = session_costs(ledger, spenders, at)
            self._costed_spenders, self._costed_at = spenders, now
            self.costs_changed.tell()
        self._count_is_due |= has_news or logs_were_read
        if self._count_is_due and now - self._counted_at > COUNT_SECONDS:
            self.broken_lines = broken_lines_by_source(ledger.database)
            self._count_is_due, self._counted_at = False, now
            self.broken_lines_changed.tell()
        # Last, because it may wait for a lock. An agent that has made no call yet can rename another's project.
        if (folders := self._folders) != self._added_folders:
            add_folders(ledger.database, folders)
            self._added_folders = folders
            self._has_work.set()

    def _has_burn_moved(self, ledger: Ledger, now: float) -> bool:
        if now - self._burn_seen_at < BURN_LOOK_SECONDS:
            return False
        self._burn_seen_at = now
        return burn_rate(ledger.database, Scope(), time.time()) != self._burn

    def _note_sessions(self) -> None:
        live = self._sessions.live or []
        if self._noted != (noted := self._outlines.map(live)):
            self._noted, self._spenders, self._folders = noted, spenders_of(live), {each.folder for each in live}
            self._has_work.set()


def _outline(session: LiveSession) -> object:
    """All that its spender and its folder rest on."""
    return session.id, session.folder, session.state.facts.model, {*(session.state.facts.inner_sessions or ())}
