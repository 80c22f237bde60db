"""Answers `agentloft statusline`. Every other log is recorded as it is written, so only the asker's is read first."""

import contextlib
import socket
import time

from agentloft.core import status_line_socket
from agentloft.core.service import Service
from agentloft.ingest.catch_up import is_bulk, unread
from agentloft.ingest.workers import Job
from agentloft.ledger.ledger import Ledger
from agentloft.live.cost_line import cost_line, read_input
from agentloft.parser.call_recorder import CallRecorder
from agentloft.parser.log_tracker import LogTracker
from agentloft.sources.logs import UnreadableLogError


class StatusLines:
    def __init__(self, service: Service, logs: LogTracker, recorder: CallRecorder) -> None:
        self._service, self._logs, self._recorder = service, logs, recorder
        with contextlib.suppress(OSError):  # on a full disk, the command works its line out
            listener = status_line_socket.listen(service.paths, status_line_socket.PARSER)
            service.in_background(lambda: self._serve(listener))

    def _serve(self, listener: socket.socket) -> None:
        while True:
            connection, _ = listener.accept()
            connection.settimeout(status_line_socket.PATIENCE)
            with contextlib.suppress(OSError, UnreadableLogError), connection, connection.makefile("rb") as lines:
                zone, payload = lines.readline(1000), lines.read(status_line_socket.LARGEST_INPUT)
                if zone == status_line_socket.own_zone() and self._recorder.has_read_history:
                    connection.sendall(self._line(payload, time.time()))

    def _line(self, payload: bytes, now: float) -> bytes:
        """Empty for a log that we do not know. Only the agent's own variables can then tell its folder and account."""
        sources = self._logs.index.sources
        source, given = read_input(sources, payload, now)
        if (known := self._logs.index.find(source.name, given.session)) is None:
            return b""

        def find_jobs(ledger: Ledger) -> list[Job] | None:
            jobs = unread(ledger, sources, source.logs_at(known.path))
            return None if is_bulk(jobs) else jobs

        return cost_line(self._service.paths, source, given, find_jobs, now)
