"""File events and polling, merged into `log.changed` hints."""

import itertools
import queue
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from agentloft.core.files import is_folder
from agentloft.core.service import Service
from agentloft.core.text import encodable
from agentloft.core.topics import LOG_CHANGED, LogChanged
from agentloft.sources.source import Source
from agentloft.watcher.file_events import FileEvents, Folder
from agentloft.watcher.polling import Poller

POLL_SECONDS = 1.0
# How often to look for new folders to watch, unless a poll suggests that there is one.
POLLS_PER_WATCH = 5
# The parser lists every log at each scan. A listing here only finds out again which are worth polling.
SCANS_PER_LISTING = 10
# A prompt for approval follows the logged call, and gives no file event of its own. A terminal's title is later still.
PROMPT_SECONDS = 0.4, 1.2
# Until the second hint, for a file whose changes show late.
REPEAT_SECONDS = 0.1
MOST_PATHS = 500


class LogWatcher:
    """Listing a large history takes a while, so that is done in a thread of its own, and events overtake it."""

    def __init__(self, service: Service, sources: Mapping[str, Source], signal_changed: Callable[[], object]) -> None:
        self._service, self._sources, self._signal_changed = service, sources, signal_changed
        self._noticed: queue.SimpleQueue[tuple[str, str]] = queue.SimpleQueue()
        self._flush_soon = service.coalesced(self._flush)
        self._listings_due: set[str] = set()
        self._hinted: dict[str, set[str]] = {name: set() for name in sources}
        self._existing: dict[str, list[Path]] = {}
        self._late: set[tuple[str, str]] = set()
        self._repeat_soon = service.coalesced(self._repeat, REPEAT_SECONDS)
        self._later_looks = [service.coalesced(signal_changed, delay) for delay in PROMPT_SECONDS]

    def run(self) -> None:
        events = FileEvents()
        pollers = {name: Poller(source) for name, source in self._sources.items()}
        self._existing = self._existing_folders()
        for poller in pollers.values():
            poller.list_all()
        listed_at, has_news = time.monotonic(), False
        for polls in itertools.count():
            if time.monotonic() - listed_at >= self._service.settings.scan_interval * SCANS_PER_LISTING:
                listed_at = time.monotonic()
                self._listings_due.update(pollers)
                events.retry_failed()
            self._notice_folders()
            if has_news or self._listings_due or polls % POLLS_PER_WATCH == 0:
                self._service.report("file events", events.watch(self._folders()))
            has_news = sum(self._poll(name, poller) for name, poller in pollers.items()) > 0
            time.sleep(min(POLL_SECONDS, self._service.settings.scan_interval))

    def _existing_folders(self) -> dict[str, list[Path]]:
        return {
            name: list(filter(is_folder, (*source.log_folders(), *source.signal_folders())))
            for name, source in self._sources.items()
        }

    def _notice_folders(self) -> None:
        """No event tells of a new account's folder, since nothing watches it yet."""
        before, self._existing = self._existing, self._existing_folders()
        if changed := [name for name, folders in self._existing.items() if folders != before[name]]:
            self._listings_due.update(changed)
            self._signal_changed()

    def _poll(self, name: str, poller: Poller) -> int:
        """Returns the number of changes that no event had told of."""
        while self._hinted[name]:
            poller.notice(self._hinted[name].pop())
        is_due = name in self._listings_due
        self._listings_due.discard(name)
        changed = poller.list_all() if is_due else poller.poll()
        for path in changed:
            self._log_changed(name, path)
        return len(changed)

    def _folders(self) -> list[Folder]:
        folders = []
        for name, source in self._sources.items() if self._service.settings.file_events else ():
            folders += [Folder(path, deep, partial(self._hear_event, name)) for path, deep in source.watched_folders()]
            folders += [Folder(path, False, lambda _: self._signal_changed()) for path in source.signal_folders()]
        return folders

    def _hear_event(self, source: str, path: str | None) -> None:
        if path is None:
            self._listings_due.add(source)
        elif self._sources[source].is_log(path):
            # The poller may take this file as it will find it, since a later write has an event of its own.
            self._hinted[source].add(path)
            self._log_changed(source, path)

    def _log_changed(self, source: str, path: str) -> None:
        self._noticed.put((source, path))
        self._flush_soon()

    def _flush(self) -> None:
        changes = set()
        while not self._noticed.empty():
            changes.add(self._noticed.get())
        self._publish(changes)
        for source, path in changes:
            if self._sources[source].changes_late(path):
                self._late.add((source, path))
                self._repeat_soon()

    def _repeat(self) -> None:
        self._publish(self._late)
        self._late = set()

    def _publish(self, changes: set[tuple[str, str]]) -> None:
        paths = defaultdict(list)
        for source, path in sorted(changes):
            paths[source].append(encodable(path))
        for source, changed in paths.items():
            for start in range(0, len(changed), MOST_PATHS):
                self._service.publish(LOG_CHANGED, LogChanged(source, changed[start : start + MOST_PATHS]))
            if self._sources[source].logs_are_signals:
                self._signal_changed()
            for look in self._later_looks:
                look()
