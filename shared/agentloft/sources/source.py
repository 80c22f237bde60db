"""What the services need from each agent."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from agentloft.sources.logs import Complaint, Log, walk_files
from agentloft.sources.stores import FileStore, Store

if TYPE_CHECKING:
    from agentloft.core.presence import Presence
    from agentloft.sources.events import EventReader
    from agentloft.sources.processes import ProcessTable
    from agentloft.sources.usage import UsageReader


class Source(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    # For an agent that keeps finished sessions around: how many of them are listed.
    most_finished: ClassVar[int | None] = None
    # True if `presence` reads the files that hold the logs.
    logs_are_signals: ClassVar[bool] = False

    @abstractmethod
    def roots(self) -> list[Path]:
        """The agent's own folders, whether or not they exist."""

    @abstractmethod
    def log_folders(self) -> list[Path]:
        """Where its logs are, at any depth."""

    @abstractmethod
    def signal_folders(self) -> list[Path]:
        """Where a change means that `presence` may have a new answer."""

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

    @abstractmethod
    def presence(self, processes: ProcessTable, now: float) -> Presence: ...

    def watched_folders(self) -> list[tuple[Path, bool]]:
        """Where to ask for file events on its logs, and whether at any depth."""
        return [(folder, True) for folder in self.log_folders()]

    def is_subagent(self, log: Log) -> bool:
        """May open the log, where the layout does not say."""
        return log.parent is not None

    def resume_command(self, log: Log) -> list[str] | None:
        """What to run, in the session's folder, to go on with it."""
        return None

    def titles(self) -> dict[str, str]:
        """Names of sessions that the agent keeps outside their logs, by log name."""
        return {}

    def open(self, log: Log) -> Store:
        return FileStore(log.path)

    def log_files(self, unreadable: Complaint | None = None) -> Iterator[str]:
        for folder in self.log_folders():
            yield from filter(self.is_log, walk_files(os.path.realpath(folder), unreadable))


def folder_from_environment(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None
