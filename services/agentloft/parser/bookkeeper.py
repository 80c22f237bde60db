"""The parser's thread for the ledger. A slow, locked or broken ledger never holds up a status."""

import itertools
import math
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Mapping

import msgspec

from agentloft.core.errors import LedgerError
from agentloft.core.service import Service
from agentloft.core.system.spawning import python_command
from agentloft.core.text import counted
from agentloft.core.topics import LEDGER_CHANGED, LedgerChanged
from agentloft.ingest import backfill
from agentloft.ingest.catch_up import catch_up, is_bulk, unread
from agentloft.ledger.cursors import broken_lines_by_source
from agentloft.ledger.ledger import Ledger, open_ledger
from agentloft.ledger.recording import latest_revision
from agentloft.live.session_cost import SessionCost, session_costs
from agentloft.sources.logs import Log
from agentloft.sources.source import Source

# Lets the status that a line brings go out before its cost is worked out, and gathers a burst of lines.
SETTLING_SECONDS = 0.05
# Others write to the ledger too, and what failed is tried again.
LOOK_SECONDS = 3
COUNT_SECONDS = 2
# A burn rate falls as time passes.
FIGURES_SECONDS = 30
HISTORY_RETRY_SECONDS = 10
# At start, the page is loading too. Even at low priority, the history would double the time that takes.
HEAD_START_SECONDS = 1.2
STOP_PATIENCE = 2.0


class Bookkeeper:
    """The main thread gives it work, and reads `figures`, `broken_lines` and `loading` after `changed`."""

    def __init__(self, service: Service, sources: Mapping[str, Source], changed: Callable[[], None]) -> None:
        self._service, self._sources, self._changed = service, sources, changed
        self.figures: dict[str, SessionCost] = {}
        self.broken_lines: dict[str, int] = {}
        self.loading: backfill.BackfillProgress | None = None
        self._wake = threading.Event()
        self._pending: dict[str, Log] = {}
        self._has_all = False
        self._pending_lock = threading.Lock()
        self._wanted: dict[str, str | None] = {}
        self._figured: dict[str, str | None] = {}
        self._unreadable: dict[str, str] = {}
        self._revision = -1
        self._started_at = time.monotonic()
        self._count_is_due = True
        self._figured_at = self._counted_at = self._history_failed_at = self._checkpointed_at = -math.inf
        self._stopping, self._stopped = threading.Event(), threading.Event()
        self._history: subprocess.Popen[bytes] | None = None
        service.on_stop(self._stop)
        service.on_settings(self._wake.set)

    def read(self, logs: Iterable[Log]) -> None:
        with self._pending_lock:
            self._pending.update((log.location, log) for log in logs)
        if self._pending:
            self._wake.set()

    def read_all(self, logs: list[Log]) -> None:
        """Given every log that there is, it also drops its complaints about what is gone or done."""
        with self._pending_lock:
            self._pending, self._has_all = self._pending | {log.location: log for log in logs}, True
        self._wake.set()

    def want(self, models: dict[str, str | None]) -> None:
        if models != self._wanted:
            self._wanted = models
            self._wake.set()

    def run(self, list_logs: Callable[[], None]) -> None:
        """After any trouble it calls `list_logs`, since the ledger may now be another, which has read nothing."""
        for openings in itertools.takewhile(lambda _: not self._stopping.is_set(), itertools.count()):
            self._revision, may_be_new = -1, openings > 0
            try:
                with open_ledger(self._service.paths, self._service.settings) as ledger:
                    while not (self._stopping.is_set() or ledger.database.is_replaced()):
                        self._round(ledger)
                        if may_be_new:
                            may_be_new = False
                            list_logs()
                        self._service.report("ledger", None)
                        if not self._stopping.is_set() and self._wake.wait(LOOK_SECONDS):
                            time.sleep(SETTLING_SECONDS)
            except LedgerError as error:
                self._service.report("ledger", str(error))
                self._stopping.wait(LOOK_SECONDS)
        self._stopped.set()

    def _stop(self) -> None:
        """The history's reader ends first, so that ours is the last connection, which folds the log into the file."""
        if self._history:
            self._history.terminate()
            self._history.wait()
        self._stopping.set()
        self._wake.set()
        self._stopped.wait(STOP_PATIENCE)

    def _round(self, ledger: Ledger) -> None:
        self._wake.clear()
        repriced = ledger.apply(self._service.settings)
        self._tell(ledger, repriced=repriced)
        with self._pending_lock:
            logs, self._pending = self._pending, {}
            has_all, self._has_all = self._has_all, False
        if logs or has_all:
            try:
                self._record(ledger, list(logs.values()), has_all)
            except LedgerError:
                with self._pending_lock:
                    self._pending = logs | self._pending
                raise
            self._tell(ledger, repriced=False)
        if time.monotonic() - self._checkpointed_at >= LOOK_SECONDS:
            self._checkpointed_at = time.monotonic()
            ledger.database.checkpoint()

    def _record(self, ledger: Ledger, logs: list[Log], has_all: bool) -> None:
        jobs = unread(ledger, logs)
        if is_bulk(jobs):
            self._load_history()
            # Small appends go on being recorded here. The rest is looked at again when the history is in.
            jobs = [job for job in jobs if job.log.id in self._wanted]
            jobs = [] if is_bulk(jobs) else jobs
        elif has_all:
            self._unreadable = {}
            self._service.report("history", None)
        for job in jobs:
            self._unreadable.pop(job.log.location, None)
        self._note_unreadable(catch_up(ledger, self._sources, jobs))
        self._count_is_due |= bool(jobs)

    def _tell(self, ledger: Ledger, *, repriced: bool) -> None:
        revision, wanted, now = latest_revision(ledger.database), self._wanted, time.monotonic()
        if has_news := repriced or revision != self._revision:
            self._revision, self._count_is_due = revision, True
            self._service.publish(LEDGER_CHANGED, LedgerChanged(revision))
        if has_news or wanted != self._figured or now - self._figured_at > FIGURES_SECONDS:
            self.figures = session_costs(ledger, wanted, time.time())
            self._figured, self._figured_at = wanted, now
            self._changed()
        if self._count_is_due and now - self._counted_at > COUNT_SECONDS:
            self.broken_lines = broken_lines_by_source(ledger.database)
            self._count_is_due, self._counted_at = False, now
            self._changed()

    def _note_unreadable(self, problems: Mapping[str, str]) -> None:
        self._unreadable = self._unreadable | dict(problems)
        self._service.report("logs", summarise(sorted(self._unreadable.values())))

    def _load_history(self) -> None:
        if self.loading is None and time.monotonic() - self._history_failed_at > HISTORY_RETRY_SECONDS:
            self.loading = backfill.BackfillProgress()
            self._service.in_background(self._follow_history)

    def _follow_history(self) -> None:
        time.sleep(max(0, self._started_at + HEAD_START_SECONDS - time.monotonic()))
        command = python_command(backfill.__name__)
        step = backfill.BackfillProgress()
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            self._history = process
            for line in process.stdout or ():
                step = msgspec.json.decode(line, type=backfill.BackfillProgress)
                self.loading = step if step.total_bytes else self.loading
                self._changed()
            process.wait()
        failure = step.failure or (process.returncode and "Reading the history was cut short, and will be resumed.")
        self._service.report("history", failure or None)
        self._history_failed_at = time.monotonic() if failure else -math.inf
        self._unreadable = {}
        self._note_unreadable(step.problems)
        self.loading, self._count_is_due = None, True
        self._wake.set()
        self._changed()


def summarise(problems: list[str]) -> str | None:
    if not problems:
        return None
    return problems[0] + (f" The same goes for {counted(len(problems) - 1, 'other path')}." if problems[1:] else "")
