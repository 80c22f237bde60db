"""Noticing changes without file events, which never come on WSL drives and some container mounts."""

import os
import time

from agentloft.core.files import content_stamp
from agentloft.sources.source import Source, log_files_of

# A file or folder that changed this recently is likely to change again, and is looked at on every poll.
WARM_SECONDS = 3600
MOST_WARM = 60
# Of the other files and folders, each poll looks at this many, in turn.
COLD_PER_POLL = 20

# The hash of a stamp. A history has one for every log, and the stamps themselves would take five times the memory.
Mark = int | None


class Poller:
    """The logs of one source. `list_all` lists them all, and `poll` looks only where a change is likely."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._files: dict[str, Mark] = {}
        self._folders: dict[str, Mark] = {}
        self._warm: dict[str, None] = {}
        self._cold: list[str] = []

    def list_all(self) -> set[str]:
        """The logs that are new, changed or gone since the last look."""
        recent, times = (time.time() - WARM_SECONDS) * 1e9, {}

        def look_at(path: str) -> Mark:
            if (stamp := content_stamp(path)) and stamp[2] > recent:
                times[path] = stamp[2]
            return hash(stamp) if stamp else None

        # Folders are stamped first, so that a file made during the listing is found by the next poll.
        tops = {os.path.realpath(folder) for folder in self._source.log_folders()}
        # An agent may make a session's folder long before its log.
        inner = {folder for top in tops for folder in _folders_in(top)} if self._source.log_depth else set()
        marks = {folder: (look_at if folder in inner else _mark)(folder) for folder in {*tops, *inner, *self._folders}}
        changed, gone = set(), set(self._files)
        for path in log_files_of(self._source):
            gone.discard(path)
            if self._files.get(path) != (mark := look_at(path)):
                self._files[path] = mark
                changed.add(path)
        changed.update(path for path in gone if self._files.pop(path))
        folders = {*tops, *inner, *(folder for path in self._files for folder in _folders_above(path, tops))}
        self._folders = {folder: marks[folder] if folder in marks else _mark(folder) for folder in folders}
        warm = sorted(times, key=times.__getitem__)[-MOST_WARM:]
        above = (folder for path in warm for folder in _folders_above(path, tops))
        self._warm = dict.fromkeys((*warm, *above, *tops))
        return changed

    def poll(self) -> set[str]:
        self._cold = self._cold or [*self._files, *self._folders]
        paths = {*self._warm, *self._cold[-COLD_PER_POLL:]}
        del self._cold[-COLD_PER_POLL:]
        if any(path in self._folders and _mark(path) != self._folders[path] for path in paths):
            return self.list_all()
        return {path for path in paths if path in self._files and self.notice(path)}

    def notice(self, path: str) -> bool:
        """Take note of a log as it is now. True if it has changed."""
        if self._files.get(path) == (mark := _mark(path)):
            return False
        self._files[path], self._warm[path] = mark, None
        return True


def _mark(path: str) -> Mark:
    return hash(stamp) if (stamp := content_stamp(path)) else None


def _folders_in(top: str) -> list[str]:
    try:
        with os.scandir(top) as entries:
            return [entry.path for entry in entries if entry.is_dir()]
    except OSError:
        return []


def _folders_above(path: str, tops: set[str]) -> list[str]:
    folders = []
    while (path := path.rpartition("/")[0]) and path not in tops:
        folders.append(path)
    return folders
