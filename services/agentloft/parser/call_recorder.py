"""Records the calls of changed logs in the ledger, and names the logs that cannot be read."""

import threading

from agentloft.core.errors import LedgerError
from agentloft.core.service import Service
from agentloft.core.user_messages import Message
from agentloft.ingest.catch_up import catch_up, is_bulk, unread
from agentloft.ingest.listing import find_logs, first_problem
from agentloft.ledger.ledger import Ledger
from agentloft.parser.backfill_process import BackfillProcess
from agentloft.parser.log_tracker import LogTracker
from agentloft.parser.session_tracker import SessionTracker
from agentloft.sources.database_connections import kept_open
from agentloft.sources.logs import Log


class CallRecorder:
    """The main thread queues logs, and the ledger's thread calls `record`."""

    def __init__(self, service: Service, logs: LogTracker, sessions: SessionTracker, has_work: threading.Event) -> None:
        self._service, self._sessions, self._has_work = service, sessions, has_work
        self.backfill = BackfillProcess(service, has_work)
        self._lock = threading.Lock()
        self._queued: dict[str, Log] = {}
        self._has_every_log = False
        # False until all the logs have been read once, and while a backfill is needed.
        self.has_read_history = False
        # By location, why a log could not be read.
        self._unreadable: dict[str, Message] = {}
        logs.changed.add(self._queue)
        logs.listed.add(lambda every: self._queue(every, is_every_log=True))

    def start_over(self) -> None:
        """For a ledger that was opened again: it may be another one, which has read nothing."""
        self._queue(find_logs(self._sessions.index.sources.values())[0], is_every_log=True)

    def record(self, ledger: Ledger) -> bool:
        """Returns whether any log was read, here or by the backfill."""
        if result := self.backfill.take_result():
            self._service.report("history", result.failure)
            self._unreadable = result.problems
        with self._lock:
            logs, self._queued = self._queued, {}
            is_every_log, self._has_every_log = self._has_every_log, False
        try:
            has_read = bool(logs or is_every_log) and self._read(ledger, list(logs.values()), is_every_log)
        except LedgerError:
            with self._lock:
                self._queued = logs | self._queued
            raise
        if result or is_every_log:
            self.has_read_history = self.backfill.is_done
        if result or logs or is_every_log:
            self._service.report("logs", first_problem(self._unreadable.values()))
        return has_read or result is not None

    def _queue(self, logs: list[Log], *, is_every_log: bool = False) -> None:
        if logs or is_every_log:
            with self._lock:
                self._queued.update((log.location, log) for log in logs)
                self._has_every_log |= is_every_log
            self._has_work.set()

    def _read(self, ledger: Ledger, logs: list[Log], is_every_log: bool) -> bool:
        sources = self._sessions.index.sources
        jobs = unread(ledger, sources, logs)
        if is_bulk(jobs):
            self.has_read_history = False
            self.backfill.start()
            # The live sessions' small appends go on being recorded here. The rest is left to the backfill.
            live = {session.id for session in self._sessions.live or ()}
            jobs = [job for job in jobs if job.log.id in live]
            jobs = [] if is_bulk(jobs) else jobs
        elif is_every_log:
            # This drops the complaints about logs that are gone, or were read since.
            self._unreadable = {}
            self._service.report("history", None)
        for job in jobs:
            self._unreadable.pop(job.log.location, None)
        with kept_open():
            self._unreadable |= catch_up(ledger, sources, jobs)
        return bool(jobs)
