"""Keeps the index of logs up to date, from the watcher's hints and from full listings."""

import threading
from collections.abc import Mapping

from agentloft.core.service import Service
from agentloft.core.topics import LOG_CHANGED, SESSION_APPENDED, LogChanged, SessionAppended
from agentloft.ingest.rescan import Rescan
from agentloft.live.log_index import LogIndex
from agentloft.parser.callbacks import Callbacks
from agentloft.sources.database_connections import kept_open
from agentloft.sources.logs import Log
from agentloft.sources.source import Source


class LogTracker:
    def __init__(self, service: Service, sources: Mapping[str, Source]) -> None:
        self._service = service
        self.index = LogIndex(sources)
        self.has_listing = threading.Event()
        # The ids of the logs that are subagents'. None until they have been looked up.
        self.subagents: set[str] | None = None
        # Told which logs changed. The list is empty when a log was only deleted.
        self.changed: Callbacks[[list[Log]]] = Callbacks()
        # Told every log that there is.
        self.listed: Callbacks[[list[Log]]] = Callbacks()
        self.subagents_found: Callbacks[[]] = Callbacks()
        self._appended: set[str] = set()
        self._publish_soon = service.coalesced(self._publish)
        service.on(LOG_CHANGED, self._hear_hint)
        service.in_background(Rescan(service, sources, self._take_listing, self._take_subagents).run)

    def poll(self) -> None:
        self._announce(self.index.poll())

    def _hear_hint(self, hint: LogChanged) -> None:
        if hint.source in self.index.sources:
            with kept_open():
                changed = [log for path in hint.paths for log in self.index.look(hint.source, path)]
            self._announce(changed)

    def _announce(self, changed: list[Log]) -> None:
        if changed:
            self._appended.update(log.id for log in changed)
            self._publish_soon()
        self.changed.tell(changed)

    def _publish(self) -> None:
        self._service.publish(SESSION_APPENDED, SessionAppended(sorted(self._appended)))
        self._appended = set()

    def _take_listing(self, logs: list[Log]) -> None:
        changed = self.index.take_listing(logs)
        if self.has_listing.is_set() and changed:
            self._announce(changed)
        self.has_listing.set()
        self.listed.tell(logs)

    def _take_subagents(self, ids: set[str]) -> None:
        self.subagents = ids
        self.subagents_found.tell()
