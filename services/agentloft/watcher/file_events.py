"""The system's file events, for folders that may not exist yet, be replaced, or be over the watch limit."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from agentloft.core.system.file_watches import limit_reached, reports_every_write
from agentloft.core.user_messages import Message, message

# Unfiltered, our own reading of a log would come back as thousands of events.
WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


@dataclass(frozen=True)
class Folder:
    path: Path
    recursive: bool
    # Called in another thread, with a file's path, or with None if anything in the folder may have changed.
    changed: Callable[[str | None], object]


class _Handler(events.FileSystemEventHandler):
    def __init__(self, folder: Folder, real_path: str) -> None:
        self.folder, self._real_path = folder, real_path
        # A deleted folder's successor can have the same inode.
        self.is_stale = False
        self.hears_every_write = reports_every_write(real_path)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if event.is_directory or isinstance(event, events.EventsLostEvent):
            self.is_stale |= isinstance(event, events.DirDeletedEvent) and event.src_path == self._real_path
            self.folder.changed(None)
        else:
            for path in filter(None, (event.src_path, event.dest_path)):
                self.folder.changed(os.fsdecode(path))


Watch = tuple[ObservedWatch, _Handler] | Message


class FileEvents:
    def __init__(self) -> None:
        self._observer = Observer()
        self._observer.start()
        # By owner, and then by real path and inode.
        self._watches: dict[str, dict[tuple[str, int], Watch]] = defaultdict(dict)

    def watch(self, owner: str, folders: list[Folder]) -> bool:
        """Watch those of an owner's folders that now exist, and no others. True if events will tell of every write."""
        watches, wanted = self._watches[owner], {}
        for folder in folders:
            with contextlib.suppress(OSError):
                real_path = os.path.realpath(folder.path, strict=True)
                wanted[real_path, Path(real_path).stat().st_ino] = folder
        for key, watch in list(watches.items()):
            if key not in wanted or (isinstance(watch, tuple) and watch[1].is_stale):
                watches.pop(key, None)
                if isinstance(watch, tuple):
                    self._stop(watch[0])
        for key in wanted.keys() - watches.keys():
            watches[key] = self._start(wanted[key], key[0])
            wanted[key].changed(None)
        return all(isinstance(watch, tuple) and watch[1].hears_every_write for watch in watches.values())

    def folders_of(self, owner: str) -> list[str]:
        """The real paths of those that are watched."""
        return [real_path for real_path, _ in self._watches[owner]]

    def problem(self) -> Message | None:
        """Why any folder cannot be watched."""
        watches = (watch for each in self._watches.values() for watch in each.values())
        return next((watch for watch in watches if isinstance(watch, Message)), None)

    def retry_failed(self) -> None:
        for owner, watches in self._watches.items():
            self._watches[owner] = {key: watch for key, watch in watches.items() if not isinstance(watch, Message)}

    def _stop(self, observed: ObservedWatch) -> None:
        """All who watch one folder share one watch. The others are told of a change, and so ask for it again."""
        with contextlib.suppress(KeyError, OSError):
            self._observer.unschedule(observed)
        for watches in self._watches.values():
            for key, watch in list(watches.items()):
                if isinstance(watch, tuple) and watch[0] == observed:
                    del watches[key]
                    watch[1].folder.changed(None)

    def _start(self, folder: Folder, real_path: str) -> Watch:
        handler = _Handler(folder, real_path)
        try:
            return self._observer.schedule(handler, real_path, recursive=folder.recursive, event_filter=WANTED), handler
        except OSError as error:
            limit = limit_reached(error)
            cause = (
                message("watch.limit", "the watch limit is reached; raise {limit}", limit=limit)
                if limit
                else error.strerror
            )
            return message(
                "watch.failed",
                "{folder} gives no file events ({cause}). It is polled instead.",
                folder=folder.path,
                cause=cause,
            )
