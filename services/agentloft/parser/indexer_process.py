"""Decides when the search index is brought up to date, and starts the process that does it.

A search reads from the logs whatever the index lacks, so the index may lag. Without a search there never is one.
"""

import math
import subprocess
import time

import msgspec

from agentloft.core.service import Service
from agentloft.core.system.spawning import python_command
from agentloft.core.user_messages import Message
from agentloft.parser.log_tracker import LogTracker
from agentloft.search.index_file import IndexFile
from agentloft.sources.logs import Log

CHECK_SECONDS = 1.0
# A search gets through this much in a few milliseconds.
MOST_UNINDEXED_BYTES, MOST_UNINDEXED_LOGS = 2_000_000, 20
LONGEST_LAG = 600
RETRY_SECONDS = 30


class IndexerProcess:
    def __init__(self, service: Service, logs: LogTracker) -> None:
        self.file = IndexFile(service.paths)
        self._service, self._logs = service, logs
        self._is_running = self._was_searched = False
        # The logs as they were when the last run began. None if it failed.
        self._indexed: dict[str, Log] | None = None
        self._ended_at = self._earliest_start = -math.inf
        self._check_now = service.coalesced(self._check)
        check_soon = service.coalesced(self._check, CHECK_SECONDS)
        logs.hinted.add(check_soon)
        logs.changed.add(lambda _: check_soon())
        logs.listed.add(lambda _: check_soon())

    def note_search(self) -> None:
        """From any thread."""
        self._was_searched = True
        self._check_now()

    def _check(self) -> None:
        if self._is_running or not self._logs.has_listing.is_set() or time.monotonic() < self._earliest_start:
            return
        was_searched, self._was_searched = self._was_searched, False
        if (was_searched and not self.file.is_intact()) or (self.file.exists() and self._is_due()):
            self._is_running, self._indexed = True, dict(self._logs.index.logs)
            self._service.in_background(self._run)

    def _is_due(self) -> bool:
        logs, indexed = self._logs.index.logs, self._indexed
        if indexed is None or indexed.keys() - logs.keys():
            return True
        changed = [(log, indexed.get(log.id)) for log in logs.values() if log is not indexed.get(log.id)]
        size = sum(abs(log.size - (old.size if old else 0)) * log.bytes_per_unit for log, old in changed)
        is_old = bool(changed) and time.monotonic() - self._ended_at > LONGEST_LAG
        return is_old or size > MOST_UNINDEXED_BYTES or len(changed) > MOST_UNINDEXED_LOGS

    def _run(self) -> None:
        from agentloft.search import indexer

        command = python_command(indexer.__name__, indexer.FOR_A_SERVICE)
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            said = child.stdout.read() if child.stdout else b""
            child.wait()
        problem = msgspec.json.decode(said, type=Message) if said else None
        self._service.soon(lambda: self._finish(problem, has_failed=bool(problem or child.returncode)))

    def _finish(self, problem: Message | None, *, has_failed: bool) -> None:
        self._service.report("search", problem)
        self._is_running, self._ended_at = False, time.monotonic()
        if has_failed:
            self._indexed, self._earliest_start = None, self._ended_at + RETRY_SECONDS
        self._check()
