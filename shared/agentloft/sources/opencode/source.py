"""Where OpenCode keeps its files: one database for all sessions, beside large folders that hold none."""

from __future__ import annotations

import contextlib
import functools
import os
from pathlib import Path
from typing import TYPE_CHECKING

from agentloft.core.files import file_stamp
from agentloft.core.patterns import lazy_pattern
from agentloft.sources.logs import Log, UnreadableLogError, walk_files
from agentloft.sources.source import Source

if TYPE_CHECKING:
    from agentloft.core.presence import Presence
    from agentloft.sources.imitation import Imitation
    from agentloft.sources.opencode.database import Session
    from agentloft.sources.opencode.events import OpenCodeEvents
    from agentloft.sources.opencode.presence import FolderWatch
    from agentloft.sources.opencode.store import SessionStore
    from agentloft.sources.opencode.usage import OpenCodeUsage
    from agentloft.sources.processes import Process, ProcessTable
    from agentloft.sources.registration import Registration
    from agentloft.sources.stores import Store

# OPENCODE_DB can give it any name. One that is not named like its own may be another program's.
DATABASE = lazy_pattern(r"\.(db|sqlite3?)(-wal)?$")
OWN_DATABASE = lazy_pattern(r"/opencode[^/]*\.db$")


class OpenCode(Source):
    name = "opencode"
    title = badge = "OpenCode"
    home_folder = ".local/share/opencode"
    folder_variable = "XDG_DATA_HOME"
    variable_subfolder = "opencode"
    other_variables = ("OPENCODE_DB", "XDG_CONFIG_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR")
    # The second is what older packages' launchers start, and the third is the desktop app's server.
    programs = ("opencode", ".opencode", "opencode-cli")
    log_subfolders = (".",)
    log_depth = 0
    signal_subfolders = ("log",)
    logs_are_signals = True

    def __init__(self) -> None:
        self._watches: dict[Path, FolderWatch] = {}
        self._titles: tuple[list[dict[str, Session]], dict[str, str]] = [], {}

    @classmethod
    def named_roots(cls) -> list[Path]:
        # A relative name lies in its usual folder. Here it would have been taken to begin at ours.
        databases = [path for path in cls.paths_in("OPENCODE_DB") if file_stamp(path)]
        return [*super().named_roots(), *(path.parent for path in databases)]

    def roots_of(self, process: Process) -> list[Path]:
        roots, database = super().roots_of(process), Path(process.variable("OPENCODE_DB") or "")
        if len(database.parts) < 2 or not (home := process.variable("HOME")):
            return roots
        # Its text log stays in the first.
        first = roots[0] if roots else Path(home, self.home_folder)
        return [first, (first / database).parent]

    def has_layout(self, root: Path) -> bool:
        return any(OWN_DATABASE.search(path) or self.logs_at(path) for path in _databases_in(root))

    def is_log(self, path: str) -> bool:
        return DATABASE.search(path) is not None

    def files_of(self, log: Log) -> list[str]:
        return [log.path, f"{log.path}-wal"]

    def changes_late(self, path: str) -> bool:
        # SQLite writes this file first, and only then shows the commit to readers, which gives no event.
        return path.endswith("-wal")

    def logs_at(self, path: str) -> list[Log]:
        return [each.log for each in _sessions_in(path.removesuffix("-wal")).values()]

    def titles(self) -> dict[str, str]:
        listings = []
        for path in (path for each in self.finder.recent_listing().folders for path in _databases_in(each.path)):
            with contextlib.suppress(UnreadableLogError):
                listings.append(_sessions_in(path))
        # It is asked for every agent at every update, and a listing that has not changed is the same object.
        if listings != self._titles[0]:
            sessions = (each for listing in listings for each in listing.values())
            self._titles = listings, {each.log.name: each.title for each in sessions if each.title}
        return self._titles[1]

    def open(self, log: Log) -> SessionStore:
        from agentloft.sources.opencode.store import SessionStore

        return SessionStore(log)

    def open_whole(self, log: Log) -> Store:
        from agentloft.sources.hidden_lines import HiddenLines

        store = self.open(log)
        return HiddenLines(store, store.undone())

    def usage_reader(self, log: Log, memory: bytes) -> OpenCodeUsage:
        from agentloft.sources.opencode.usage import OpenCodeUsage

        return OpenCodeUsage(self.event_reader(log), memory)

    def event_reader(self, log: Log) -> OpenCodeEvents:
        from agentloft.sources.opencode.events import OpenCodeEvents

        return OpenCodeEvents(log)

    def presence_in(self, root: Path, processes: ProcessTable, now: float) -> Presence:
        if root not in self._watches:
            from agentloft.sources.opencode.presence import FolderWatch

            self._watches[root] = FolderWatch(self, root, functools.partial(_databases_of, root))
        return self._watches[root].presence(self.running_in(root, processes), now)

    def resume_words(self, log: Log) -> list[str] | None:
        return None if log.parent else ["opencode", "-s", log.name]

    def resume_command(self, log: Log) -> list[str] | None:
        usual = super().resume_command(log) if log.path.endswith("/opencode.db") else None
        words = self.resume_words(log)
        return usual or (words and ["env", f"OPENCODE_DB={log.path}", *words])

    def registration(self) -> Registration:
        from agentloft.sources.opencode.registration import registration

        return registration()

    def imitation(self) -> type[Imitation]:
        from agentloft.sources.opencode.imitation import OpenCodeImitation

        return OpenCodeImitation


def _sessions_in(path: str) -> dict[str, Session]:
    from agentloft.sources.opencode.database import sessions_in

    try:
        return sessions_in(path)
    except UnreadableLogError:
        if OWN_DATABASE.search(path):
            raise
        return {}


def _databases_of(root: Path, process: Process | None) -> list[str]:
    """Without the variable, its release channel decides which of them it uses."""
    if named := process and process.variable("OPENCODE_DB"):
        return [f"{os.path.realpath((root / named).parent)}/{Path(named).name}"]
    return list(filter(OWN_DATABASE.search, _databases_in(root)))


def _databases_in(root: Path) -> list[str]:
    files = walk_files(os.path.realpath(root), depth=0)
    return sorted(path for path in files if DATABASE.search(path) and not path.endswith("-wal"))
