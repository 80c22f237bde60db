"""Keeps the index of logs up to date, from the watcher's hints and from full listings."""

import threading
from collections.abc import Mapping

from agentloft.core.service import Service
from agentloft.core.topics import LOG_CHANGED, SESSION_APPENDED, LogChanged, SessionAppended
from agentloft.ingest.rescan import Rescan
from agentloft.live.log_index import LogIndex
from agentloft.parser.callbacks import Callbacks
from agentloft.sources.logs import Log
from agentloft.sources.source import Source


class LogTracker:
    def __init__(self, service: Service, sources: Mapping[str, Source]) -> None:
        self._service = service
        self.index = LogIndex(sources)
        self.has_listing = threading.Event()
        # The ids of the logs that are subagents'. None until they have been looked up.
        self.subagents: set[str] | None = None
        # Told that `follow_hints` has work to do.
        self.hinted: Callbacks[[]] = Callbacks()
        # Told which logs changed.
        self.changed: Callbacks[[list[Log]]] = Callbacks()
        # Told every log that there is.
        self.listed: Callbacks[[list[Log]]] = Callbacks()
        self.subagents_found: Callbacks[[]] = Callbacks()
        # Each source and path once, in the order in which they came.
        self._hints: dict[tuple[str, str], None] = {}
        service.on(LOG_CHANGED, self._hear_hint)
        service.in_background(Rescan(service, sources, self._take_listing, self._take_subagents).run)

    def poll(self) -> None:
        self._announce(self.index.poll())

    def follow_hints(self) -> None:
        """Not as each comes: a database that a crowd writes to would be listed for every line."""
        hints, self._hints = self._hints, {}
        self._announce([log for source, path in hints for log in self.index.look(source, path)])

    def _hear_hint(self, hint: LogChanged) -> None:
        if hint.source in self.index.sources:
            self._hints |= {(hint.source, path): None for path in hint.paths}
            self.hinted.tell()

    def _announce(self, changed: list[Log]) -> None:
        if changed:
            self._service.publish(SESSION_APPENDED, SessionAppended(sorted({log.id for log in changed})))
            self.changed.tell(changed)

    def _take_listing(self, logs: list[Log]) -> None:
        changed = self.index.take_listing(logs)
        if self.has_listing.is_set():
            self._announce(changed)
        self.has_listing.set()
        self.listed.tell(logs)

    def _take_subagents(self, ids: set[str]) -> None:
        self.subagents = ids
        self.subagents_found.tell()
