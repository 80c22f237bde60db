"""The system's file events, for folders that may not exist yet, be replaced, or be over the watch limit."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from agentloft.core.system.file_watches import limit_reached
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
        self._folder, self._real_path = folder, real_path
        # A deleted folder's successor can have the same inode.
        self.is_stale = False

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if event.is_directory or isinstance(event, events.EventsLostEvent):
            self.is_stale |= isinstance(event, events.DirDeletedEvent) and event.src_path == self._real_path
            self._folder.changed(None)
        else:
            for path in filter(None, (event.src_path, event.dest_path)):
                self._folder.changed(os.fsdecode(path))


class FileEvents:
    def __init__(self) -> None:
        self._observer = Observer()
        self._observer.start()
        self._watches: dict[tuple[str, int], tuple[ObservedWatch, _Handler] | Message] = {}

    def watch(self, folders: list[Folder]) -> Message | None:
        """Watch those of these folders that now exist, and no others. Returns why any cannot be watched."""
        wanted = {}
        for folder in folders:
            with contextlib.suppress(OSError):
                real_path = os.path.realpath(folder.path, strict=True)
                wanted[real_path, Path(real_path).stat().st_ino] = folder
        for key, watch in list(self._watches.items()):
            if key not in wanted or (isinstance(watch, tuple) and watch[1].is_stale):
                del self._watches[key]
                if isinstance(watch, tuple):
                    with contextlib.suppress(KeyError, OSError):
                        self._observer.unschedule(watch[0])
        for key in wanted.keys() - self._watches.keys():
            self._watches[key] = self._start(wanted[key], key[0])
            wanted[key].changed(None)
        return next((watch for watch in self._watches.values() if isinstance(watch, Message)), None)

    def retry_failed(self) -> None:
        self._watches = {key: watch for key, watch in self._watches.items() if not isinstance(watch, Message)}

    def _start(self, folder: Folder, real_path: str) -> tuple[ObservedWatch, _Handler] | Message:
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
