"""What the parser needs from the ledger: live sessions' costs, project names, and the count of unreadable lines."""

import math
import threading
import time

from agentloft.core.projects.catalog import ProjectCatalog
from agentloft.core.service import Service
from agentloft.core.topics import LEDGER_CHANGED, LedgerChanged
from agentloft.ledger.cursors import broken_lines_by_source
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.projects import add_folders, load_catalog
from agentloft.ledger.revisions import latest_revision
from agentloft.live.session_cost import SessionCost, Spender, session_costs, spenders_of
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
        self._revision = -1
        self._count_is_due = True
        self._costed_at = self._counted_at = -math.inf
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
        ):
            self.costs = session_costs(ledger, spenders, time.time())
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

    def _note_sessions(self) -> None:
        spenders = spenders_of(self._sessions.live or ())
        folders = {session.folder for session in self._sessions.live or ()}
        if (spenders, folders) != (self._spenders, self._folders):
            self._spenders, self._folders = spenders, folders
            self._has_work.set()
