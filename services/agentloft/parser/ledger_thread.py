"""The one thread that has the ledger open, so that a slow, locked or broken ledger never holds up a status."""

import math
import threading
import time

from agentloft.core.errors import LedgerError
from agentloft.core.pacing import Allowance, until_next
from agentloft.core.service import Service
from agentloft.core.user_messages import message_of
from agentloft.ledger.ledger import Ledger, open_ledger
from agentloft.ledger.spend_files import SpendFiles
from agentloft.parser.call_recorder import CallRecorder
from agentloft.parser.ledger_reader import LedgerReader

# Lets the status that a line brings go out before its cost is worked out, and gathers a burst of lines.
SETTLING_SECONDS = 0.05
# Between looks at the ledger's files, since others write to them too, and between tries of what failed.
LOOK_SECONDS = 5
# The share of a core, and the longest wait in seconds.
ALLOWANCE = 0.02, 4.0
STOP_PATIENCE = 2.0


class LedgerThread:
    def __init__(
        self, service: Service, recorder: CallRecorder, reader: LedgerReader, has_work: threading.Event
    ) -> None:
        self._service, self._recorder, self._reader, self._has_work = service, recorder, reader, has_work
        self._stopping = threading.Event()
        self._checkpointed_at = -math.inf
        self._allowance = Allowance(*ALLOWANCE)
        service.on_stop(self._stop)
        service.on_settings(has_work.set)
        self._thread = service.in_background(self._run)

    def _run(self) -> None:
        is_reopened = False
        while not self._stopping.is_set():
            try:
                with open_ledger(self._service.paths, self._service.settings) as ledger:
                    self._serve(ledger, is_reopened)
            except LedgerError as error:
                self._service.report("ledger", message_of(error))
                self._stopping.wait(LOOK_SECONDS)
            is_reopened = True

    def _serve(self, ledger: Ledger, is_reopened: bool) -> None:
        self._reader.start_over()
        files = SpendFiles(ledger.paths)
        while not (self._stopping.is_set() or ledger.database.is_replaced()):
            if self._has_work.is_set() or files.may_have_changed(time.time()):
                with self._allowance.spending():
                    self._round(ledger)
            if is_reopened:
                is_reopened = False
                self._recorder.start_over()
            self._service.report("ledger", None)
            if not self._stopping.is_set() and self._has_work.wait(until_next(LOOK_SECONDS)):
                self._stopping.wait(max(SETTLING_SECONDS, self._allowance.wait()))

    def _round(self, ledger: Ledger) -> None:
        self._has_work.clear()
        self._reader.update(ledger, repriced=ledger.apply(self._service.settings))
        if self._recorder.record(ledger):
            self._reader.update(ledger, logs_were_read=True)
        if time.monotonic() - self._checkpointed_at >= LOOK_SECONDS:
            self._checkpointed_at = time.monotonic()
            ledger.database.checkpoint()
        ledger.database.release_cache()

    def _stop(self) -> None:
        """The backfill ends first, so that ours is the last connection, which moves the `-wal` into the file."""
        self._recorder.backfill.stop()
        self._stopping.set()
        self._has_work.set()
        self._thread.join(STOP_PATIENCE)
