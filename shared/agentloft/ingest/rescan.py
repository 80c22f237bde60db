"""Lists every log, at intervals and whenever hints may have been lost."""

import threading
from collections.abc import Callable, Mapping

from agentloft.core.presence import Presence
from agentloft.core.service import Service
from agentloft.core.topics import HEALTH, LOG_CHANGED, PRESENCE, Health, LogChanged
from agentloft.ingest.listing import find_logs, first_problem
from agentloft.ingest.subagent_logs import SubagentLogs
from agentloft.sources.logs import Log
from agentloft.sources.source import Source

# The services that hints pass through.
CARRIERS = ("watcher", "broker")
# Time for a restarted one to be connected and watching again.
RECONNECT_SECONDS = 0.5
# While the watcher runs and tells of no change at all, so many scans in a row are left out. It lists the logs too.
MOST_SKIPPED = 59


class Rescan:
    def __init__(
        self,
        service: Service,
        sources: Mapping[str, Source],
        take: Callable[[list[Log]], None],
        take_subagents: Callable[[set[str]], None],
    ) -> None:
        self._service, self._sources, self._take, self._take_subagents = service, sources, take, take_subagents
        self._subagent_logs = SubagentLogs(sources)
        self._due = threading.Event()
        self._pids: dict[str, int] = {}
        self._scanned_roots: object = None
        self._listed: list[Log] = []
        self._signals: list[Presence] = []
        # Since a scan was last due, and since the last scan.
        self._has_heard_watcher = self._has_news = False
        self._scan_soon = service.coalesced(self._due.set, RECONNECT_SECONDS)
        service.on(HEALTH, self._hear)
        service.on(LOG_CHANGED, self._hear_hint)
        service.on(PRESENCE, self._hear_signals)
        service.on_settings(self._due.set)

    def run(self) -> None:
        while True:
            self._due.clear()
            self._has_news = False
            self._scan()
            for _ in range(1 + MOST_SKIPPED):
                self._has_heard_watcher = False
                is_asked_for = self._due.wait(self._service.settings.scan_interval)
                if is_asked_for or self._has_news or not self._has_heard_watcher:
                    break

    def _scan(self) -> None:
        self._scanned_roots = self._roots()
        logs, problems = find_logs(self._sources.values(), self._listed)
        self._listed = logs
        self._has_news |= bool(problems)
        self._service.report("folders", first_problem(problems))
        self._service.soon(lambda: self._take(logs))
        # This may open each new log, so the live agents do not wait for it.
        subagents = self._subagent_logs.among(logs)
        self._service.soon(lambda: self._take_subagents(subagents))

    def _roots(self) -> object:
        return [source.roots() for source in self._sources.values()]

    def _hear_signals(self, signals: list[Presence]) -> None:
        self._has_heard_watcher = True
        self._has_news |= signals != self._signals
        self._signals = signals
        # A folder that the watcher found as it started comes with no hints.
        if self._has_news and self._scanned_roots not in (None, self._roots()):
            self._due.set()

    def _hear_hint(self, hint: LogChanged) -> None:
        self._has_news = True
        if any("\ufffd" in path for path in hint.paths):  # the bus cannot spell a path that is not UTF-8
            self._scan_soon()

    def _hear(self, health: Health) -> None:
        if health.service in CARRIERS and self._pids.get(health.service) != health.pid:
            self._pids[health.service] = health.pid
            self._scan_soon()
