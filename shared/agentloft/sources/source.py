"""The contract of a source: all that the rest of agentloft knows about one agent.

A source must say where its logs are, and read them. Every other part is optional.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from agentloft.core.presence import Presence
from agentloft.sources.logs import Complaint, Log, UnreadableLogError, faults_named, walk_files
from agentloft.sources.stores import FileStore, Store

if TYPE_CHECKING:
    from agentloft.sources.events import EventReader
    from agentloft.sources.imitation import Imitation
    from agentloft.sources.processes import ProcessTable
    from agentloft.sources.registration import Registration
    from agentloft.sources.status_line import StatusLine
    from agentloft.sources.usage import UsageReader


class Source(ABC):
    # In ids, flags and JSON. It is also the name of its folder here.
    name: ClassVar[str]
    title: ClassVar[str]
    # Its name where there is room for one word.
    badge: ClassVar[str]

    # Its own folder inside the home folder, and the variable that moves it.
    home_folder: ClassVar[str]
    folder_variable: ClassVar[str | None] = None
    # Any other variable that names a path. The demo and the tests drop them all, and systemd's units keep them.
    other_variables: ClassVar[tuple[str, ...]] = ()
    # Inside its own folder: where its logs are, and what `presence` reads. Docker Compose mounts only these.
    log_subfolders: ClassVar[tuple[str, ...]]
    signal_subfolders: ClassVar[tuple[str, ...]] = ()

    # Where it reports the limits of the user's plan.
    limits_from: ClassVar[Literal["log", "status_line"] | None] = None
    # For an agent that keeps finished sessions around: how many of them are listed.
    most_finished: ClassVar[int | None] = None
    # True if `presence` reads the files that hold the logs.
    logs_are_signals: ClassVar[bool] = False

    @abstractmethod
    def is_log(self, path: str) -> bool:
        """Whether a file in a log folder holds logs, by its path alone."""

    @abstractmethod
    def logs_at(self, path: str) -> list[Log]:
        """The logs in a file for which `is_log` holds; none if it is gone. May raise `UnreadableLogError`."""

    @abstractmethod
    def usage_reader(self, log: Log, memory: bytes) -> UsageReader[Any]: ...

    @abstractmethod
    def event_reader(self, log: Log) -> EventReader: ...

    @classmethod
    def variables(cls) -> list[str]:
        return [name for name in (cls.folder_variable, *cls.other_variables) if name]

    @classmethod
    def path_in(cls, variable: str | None) -> Path | None:
        """A source's only way to the environment, so that none of its variables can be left undeclared."""
        assert variable is None or variable in cls.variables(), f"{cls.name} must declare {variable}"
        value = variable and os.environ.get(variable)
        return Path(value).expanduser().absolute() if value else None

    def roots(self) -> list[Path]:
        """The agent's own folders, whether or not they exist."""
        return [self.path_in(self.folder_variable) or Path.home() / self.home_folder]

    def account_of(self, path: str) -> str | None:
        """The name of the folder of its own that holds this path, if it has several."""
        roots = self.roots()
        holder = next((root for root in roots if Path(path).is_relative_to(os.path.realpath(root))), None)
        return holder.name if holder and len(roots) > 1 else None

    def log_folders(self) -> list[Path]:
        """Where its logs are, at any depth."""
        return [root / name for root in self.roots() for name in self.log_subfolders]

    def signal_folders(self) -> list[Path]:
        """Where a change means that `presence` may have a new answer."""
        return [self.roots()[0] / name for name in self.signal_subfolders]

    def watched_folders(self) -> list[tuple[Path, bool]]:
        """Where to ask for file events on its logs, and whether at any depth."""
        return [(folder, True) for folder in self.log_folders()]

    def changes_late(self, path: str) -> bool:
        """Whether readers see a change only a moment after this file's event, so that they must look again."""
        return False

    def presence(self, processes: ProcessTable, now: float) -> Presence:
        """Which sessions are alive. Without a signal, their statuses are inferred from the logs."""
        return Presence(self.name, complete=False)

    def is_subagent(self, log: Log) -> bool:
        """May open the log, where the layout does not say."""
        return log.parent is not None

    def resume_command(self, log: Log) -> list[str] | None:
        """What to run, in the session's folder, to go on with it."""
        return None

    def titles(self) -> dict[str, str]:
        """Names of sessions that the agent keeps outside their logs, by log name."""
        return {}

    def registration(self) -> Registration | None:
        """Where `agentloft install` adds our MCP server."""
        return None

    def status_line(self) -> StatusLine | None:
        return None

    def imitation(self) -> type[Imitation] | None:
        """A pretend session, which gives it a place in the demo and the tests."""
        return None

    def open(self, log: Log) -> Store:
        return FileStore(log.path)

    def log_files(self, unreadable: Complaint | None = None) -> Iterator[str]:
        for folder in self.log_folders():
            yield from filter(self.is_log, walk_files(os.path.realpath(folder), unreadable))


def log_files_of(source: Source, unreadable: Complaint | None = None) -> Iterator[str]:
    """As many as the source lists before any fault of its own."""
    try:
        with faults_named(source.title):
            yield from source.log_files(unreadable)
    except UnreadableLogError as error:
        if unreadable:
            unreadable(error)
