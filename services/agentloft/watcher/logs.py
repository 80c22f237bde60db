"""Notices that logs have changed: by file events, and by polling, the more often the less those can be trusted."""

import math
import os
import time
from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path

from agentloft.core.files import is_folder
from agentloft.core.pacing import until_next
from agentloft.core.service import Service
from agentloft.sources.source import Source
from agentloft.watcher.attention import Attention
from agentloft.watcher.file_events import FileEvents, Folder
from agentloft.watcher.hints import Hints
from agentloft.watcher.polling import Poller
from agentloft.watcher.presence import PresenceWatcher

# Between polls: of a live log that file events may not tell of, of a source that needs them, and of any other.
LIVE_SECONDS, POLL_SECONDS, CALM_SECONDS = 0.1, 1.0, 30.0
# The parser lists every log at each scan, unless all is quiet. A listing here then finds what no event has told of.
SCANS_PER_LISTING = 10
# After the scan of the signals. Two threads that work at once wake each other at every system call.
OFFSET = 1.0

_real_path = lru_cache(2048)(os.path.realpath)


class LogWatcher:
    """Listing a large history takes a while, so that is done in a thread of its own, and events overtake it."""

    def __init__(
        self,
        service: Service,
        sources: Mapping[str, Source],
        attention: Attention,
        hints: Hints,
        presence: PresenceWatcher,
    ) -> None:
        self._service, self._sources, self._attention = service, sources, attention
        self._hints, self._presence = hints, presence
        self._events = FileEvents()
        self._pollers = {name: Poller(source) for name, source in sources.items()}
        self._polled_at = dict.fromkeys(sources, -math.inf)
        self._listings_due: set[str] = set()
        self._hinted: dict[str, set[str]] = {name: set() for name in sources}
        # The files whose last change only a poll has found.
        self._unheard: set[str] = set()
        self._existing: dict[str, list[Path]] = {}

    def run(self) -> None:
        for name, poller in self._pollers.items():
            self._existing[name] = self._existing_folders(name)
            poller.list_all()
        listed_at = time.monotonic()
        live: list[tuple[str, str]] = []
        has_grown = False
        while True:
            if time.monotonic() - listed_at >= self._service.settings.scan_interval * SCANS_PER_LISTING:
                listed_at = time.monotonic()
                self._listings_due.update(self._sources)
                self._events.retry_failed()
            if self._poll_due() or has_grown:
                live = self._live_files_to_poll()
                self._service.counters["polledLiveFiles"] = len(live)
            for name, path in live:
                if self._pollers[name].notice(path):
                    self._found(name, path)
            pause = LIVE_SECONDS if live else min(map(self._seconds_between_polls, self._sources))
            if has_grown := self._attention.has_grown.wait(until_next(pause, OFFSET)):
                self._attention.has_grown.clear()

    def _seconds_between_polls(self, name: str) -> float:
        seconds = POLL_SECONDS if self._attention.needs_polls(name) else CALM_SECONDS
        return min(seconds, self._service.settings.scan_interval)

    def _poll_due(self) -> bool:
        now, pauses = time.monotonic() - OFFSET, {name: self._seconds_between_polls(name) for name in self._sources}
        due = [name for name, pause in pauses.items() if now // pause != self._polled_at[name] // pause]
        for name in due:
            self._polled_at[name] = now
            self._notice_folders(name)
        if due:
            self._watch(due)
        for name in due:
            self._poll(name)
        return bool(due)

    def _existing_folders(self, name: str) -> list[Path]:
        source, folderless = self._sources[name], self._attention.folderless
        log_folders = list(filter(is_folder, source.log_folders()))
        (folderless.discard if log_folders else folderless.add)(name)
        return [*log_folders, *filter(is_folder, source.signal_folders())]

    def _notice_folders(self, name: str) -> None:
        """No event tells of a new account's folder, since nothing watches it yet."""
        before, self._existing[name] = self._existing[name], self._existing_folders(name)
        if self._existing[name] != before:
            self._listings_due.add(name)
            self._presence.nudge(name)

    def _watch(self, names: list[str]) -> None:
        for name in names:
            source = self._sources[name]
            logs = [Folder(path, deep, partial(self._hear_event, name)) for path, deep in source.watched_folders()]
            signals = [Folder(path, False, partial(self._hear_signal, name)) for path in source.signal_folders()]
            is_covered = self._events.watch(name, [*logs, *signals] if self._service.settings.file_events else [])
            if is_covered and self._service.settings.file_events:
                self._attention.covered.add(name)
            else:
                self._attention.covered.discard(name)
        self._service.report("file events", self._events.problem())

    def _poll(self, name: str) -> None:
        poller = self._pollers[name]
        while self._hinted[name]:
            # Only where every write has an event has the last one been told of.
            if poller.notice(path := self._hinted[name].pop()) and name not in self._attention.covered:
                self._hints.add(name, path)
        is_due = name in self._listings_due
        self._listings_due.discard(name)
        # A listing also finds what was written before a folder was watched, which casts no doubt on its events.
        for path in poller.list_all() if is_due else poller.poll():
            (self._hints.add if is_due else self._found)(name, path)

    def _live_files_to_poll(self) -> list[tuple[str, str]]:
        in_use = [each for each in self._attention.in_use.values() if each.source in self._sources]
        files = [(each.source, path) for each in in_use for path in each.paths]
        self._unheard &= {file for _, file in files}
        # A symlink may lead out of the watched folders.
        heard = {name: tuple(f"{each}/" for each in self._events.folders_of(name)) for name in self._attention.covered}
        return [
            (name, file)
            for name, file in files
            if name not in heard or file in self._unheard or not _real_path(file).startswith(heard[name])
        ]

    def _found(self, name: str, path: str) -> None:
        if path not in self._hinted[name]:
            self._unheard.add(path)
        self._hints.add(name, path)

    def _hear_signal(self, source: str, _path: str | None) -> None:
        self._presence.nudge(source)

    def _hear_event(self, source: str, path: str | None) -> None:
        if path is None:
            self._listings_due.add(source)
            self._attention.note_change(source)
        elif self._sources[source].is_log(path):
            self._hinted[source].add(path)
            self._unheard.discard(path)
            self._hints.add(source, path)
