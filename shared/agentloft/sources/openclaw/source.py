"""Where OpenClaw keeps its files: one database per agent today, JSON lines before 2026.8."""

from __future__ import annotations

import functools
import glob
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from agentloft.core.files import file_stamp, is_folder, read_json
from agentloft.core.patterns import lazy_pattern
from agentloft.core.presence import Presence
from agentloft.core.text import encodable
from agentloft.sources.copies import UUID, original_name
from agentloft.sources.logs import Complaint, Log, file_log, walk_files
from agentloft.sources.openclaw.backends import backend_pids, backend_roots
from agentloft.sources.openclaw.database import DATABASE, RowStore, database_logs
from agentloft.sources.records import Record, child, text
from agentloft.sources.source import Source
from agentloft.sources.stores import FileStore, Store

if TYPE_CHECKING:
    from agentloft.sources.imitation import Imitation
    from agentloft.sources.inner_logs import InnerLogs
    from agentloft.sources.openclaw.events import OpenClawEvents
    from agentloft.sources.openclaw.usage import OpenClawUsage
    from agentloft.sources.processes import Process, ProcessTable
    from agentloft.sources.registration import Registration

# Archives of reset and deleted sessions hold real spend; checkpoints, trajectories and backups only repeat it.
TRANSCRIPT = lazy_pattern(
    r"([^/]+)/sessions/(?![^/]*\.(?:checkpoint|trajectory|acp-stream)\b)([^/]+?)\.jsonl(\.(reset|deleted)\.[^/]+)?$"
)
# A topic's log is a session of its own, and has its chat's id with the topic's after it.
IDS = lazy_pattern(rf"{UUID}(?:-topic-[\d.]*\d(?![\w%])|(?!-topic-|\.))")
BACKEND_FOLDER = lazy_pattern(r"/agents/[^/]+/agent/(?:\w+-home|cli-auth)/")


class OpenClaw(Source):
    name = "openclaw"
    title = badge = "OpenClaw"
    home_folder = ".openclaw"
    folder_variable = "OPENCLAW_STATE_DIR"
    other_variables = ("OPENCLAW_HOME", "OPENCLAW_CONFIG_PATH")
    programs = ("openclaw", "openclaw-gateway")
    log_subfolders = ("agents",)
    signal_subfolders = ("state", "tmp")
    most_finished = 10
    logs_are_signals = True
    signal_is_in_files = True

    @functools.cached_property
    def _inner_logs(self) -> dict[str, InnerLogs]:
        from agentloft.sources.inner_logs import InnerLogs

        return {name: InnerLogs(source) for name, source in self.peers.items() if source is not self}

    @classmethod
    def default_root(cls) -> Path:
        return (cls.path_in("OPENCLAW_HOME") or Path.home()) / cls.home_folder

    def former_roots(self) -> list[Path]:
        # From before OPENCLAW_HOME was set.
        return [Path.home() / self.home_folder]

    def roots_of(self, process: Process) -> list[Path]:
        return super().roots_of(process) or [home / self.home_folder for home in process.folders_in("OPENCLAW_HOME")]

    def has_layout(self, root: Path) -> bool:
        return is_folder(root / "agents")

    def has_signal(self, root: Path) -> bool:
        return bool(_matches(root, f"agents/*{DATABASE}"))

    def signal_folders(self) -> list[Path]:
        return [folder for root in self.roots() for folder in (root / "state", lock_folder(root))]

    def is_log(self, path: str) -> bool:
        return path.endswith((DATABASE, f"{DATABASE}-wal")) or TRANSCRIPT.search(path) is not None

    def files_of(self, log: Log) -> list[str]:
        return [log.path, f"{log.path}-wal"] if log.shared else [log.path]

    def changes_late(self, path: str) -> bool:
        # SQLite writes this file first, and only then shows the commit to readers, which gives no event.
        return path.endswith("-wal")

    def log_files(self, unreadable: Complaint | None = None) -> Iterator[str]:
        # The folders above hold no logs, and are listed so that one that cannot be is named.
        for folder in (*self.log_folders(), *(folder for folder, _ in self.watched_folders())):
            yield from filter(self.is_log, walk_files(str(folder), unreadable, depth=0))

    def watched_folders(self) -> list[tuple[Path, bool]]:
        # An agent's folder can hold whole checkouts, so only the two known places are looked at.
        return [(agent / name, False) for agent in self._agents() for name in ("agent", "sessions")]

    def _agents(self) -> list[Path]:
        return [agent for root in self.roots() for agent in _matches(Path(os.path.realpath(root / "agents")), "*")]

    def roots_kept_for(self, source: str) -> dict[str, str]:
        names = ((agent, encodable(f"{self.name}/{agent.name}")) for agent in self._agents())
        return {root: name for agent, name in names for root in backend_roots(agent, source)}

    def keeps(self, path: str) -> bool:
        return BACKEND_FOLDER.search(path) is not None

    def logs_at(self, path: str) -> list[Log]:
        match = TRANSCRIPT.search(path)
        if match is None:
            return database_logs(self.name, path.removesuffix("-wal"))
        agent, name = original_name(match[1]), original_name(match[2], IDS)
        index = Path(path).with_name("sessions.json")
        alias, parent = _session_index(index, file_stamp(index)).get(name, (None, None))
        return file_log(self.name, name, path, parent=parent, alias=alias, agent=agent)

    def open(self, log: Log) -> Store:
        return RowStore(log) if log.shared else FileStore(log.path, packed=log.path.endswith(".zst"))

    def usage_reader(self, log: Log, memory: bytes) -> OpenClawUsage:
        from agentloft.sources.openclaw.usage import OpenClawUsage

        return OpenClawUsage(self.event_reader(log), memory, self._inner_logs)

    def event_reader(self, log: Log) -> OpenClawEvents:
        from agentloft.sources.openclaw.events import OpenClawEvents

        return OpenClawEvents(log)

    def presence(self, processes: ProcessTable, now: float) -> Presence:
        presence = super().presence(processes, now)
        presence.inner_pids = backend_pids(processes.running(*self.programs), processes)
        return presence

    def presence_in(self, root: Path, processes: ProcessTable, now: float) -> Presence:
        from agentloft.sources.openclaw.presence import gateway_presence

        # A copied folder has the lock of a gateway that is not its own, and tables that will never change.
        earlier = itertools.takewhile(root.__ne__, self.roots())
        if any(lock and lock == _gateway_lock(root) for lock in map(_gateway_lock, earlier)):
            return Presence(self.name, complete=True)
        return gateway_presence(self.name, {root: lock_folder(root)}, processes, now)

    def resume_words(self, log: Log) -> list[str] | None:
        return ["openclaw", "tui", "--session", log.alias] if log.alias and not log.parent else None

    def registration(self) -> Registration:
        from agentloft.sources.openclaw.registration import registration

        return registration()

    def imitation(self) -> type[Imitation]:
        from agentloft.sources.openclaw.imitation import OpenClawImitation

        return OpenClawImitation


def lock_folder(root: Path) -> Path:
    return root / "tmp" / f"openclaw-{os.getuid()}"


def _gateway_lock(root: Path) -> Record | None:
    return read_json(lock_folder(root) / "gateway.state.lock", Record)


def _matches(folder: Path, pattern: str) -> list[Path]:
    """Unlike `Path.glob`, it does not raise where we may not look."""
    return [folder / name for name in sorted(glob.glob(pattern, root_dir=folder))]  # noqa: PTH207


@functools.lru_cache(maxsize=16)
def _session_index(path: Path, stamp: object) -> dict[str, tuple[str, str | None]]:
    """From the old `sessions.json`: each session's key, and the session that spawned it."""
    index = (read_json(path, Record) if stamp else None) or {}
    entries = {key: child(index, key) for key in index}
    return {
        text(entry, "sessionId"): (key, text(entries.get(text(entry, "spawnedBy"), {}), "sessionId") or None)
        for key, entry in entries.items()
    }
