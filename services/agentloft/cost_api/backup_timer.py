"""The automatic backups of a running installation. A large ledger takes a while to copy, so a thread does it."""

import contextlib
import threading
import time

from agentloft.core.errors import LedgerError
from agentloft.core.files import file_stamp
from agentloft.core.service import Service
from agentloft.ledger.automatic_backups import back_up_if_due, lost_ledger_notice
from agentloft.ledger.ledger_file import LedgerFile
from agentloft.ledger.schema import migrate

# A backup can fall due while nothing is written.
LOOK_SECONDS = 3600
FIRST_PAUSE, LONGEST_PAUSE = 2.0, 600.0
STOP_PATIENCE = 1.0


class BackupTimer:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._thread: threading.Thread | None = None
        self._seen: object = None
        self._pause = self._not_before = 0.0
        service.on_stop(self._finish)

    def check(self) -> None:
        self._service.report("lost ledger", lost_ledger_notice(self._service.paths.ledger))
        stamp, now = file_stamp(self._service.paths.ledger), time.monotonic()
        is_free = now >= self._not_before and not (self._thread and self._thread.is_alive())
        if stamp and is_free and self._seen != (stamp, now // LOOK_SECONDS):
            self._seen = stamp, now // LOOK_SECONDS
            self._thread = self._service.in_background(self._back_up)

    def _finish(self) -> None:
        if self._thread:
            self._thread.join(STOP_PATIENCE)

    def _back_up(self) -> None:
        paths = self._service.paths
        # A ledger that cannot be opened is reported by those who need it.
        with contextlib.suppress(LedgerError), contextlib.closing(LedgerFile(paths.ledger)) as database:
            migrate(database)
            problem = back_up_if_due(database, time.time())
            self._service.report("backup", problem)
            self._pause = min(max(self._pause * 2, FIRST_PAUSE), LONGEST_PAUSE) if problem else 0
            if problem:
                self._seen, self._not_before = None, time.monotonic() + self._pause
