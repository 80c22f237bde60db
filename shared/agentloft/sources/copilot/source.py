"""Where Copilot CLI keeps its files: one folder for each session, whose subagents write to the same log."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentloft.core.files import is_folder
from agentloft.core.patterns import lazy_pattern
from agentloft.sources.copies import COPY_MARK, UUID, original_name
from agentloft.sources.logs import Log, file_log
from agentloft.sources.source import Source

if TYPE_CHECKING:
    from agentloft.core.presence import Presence
    from agentloft.sources.copilot.presence import HeldSessions
    from agentloft.sources.copilot.subagents import SubagentLogs
    from agentloft.sources.events import EventReader
    from agentloft.sources.imitation import Imitation
    from agentloft.sources.processes import ProcessTable
    from agentloft.sources.registration import Registration
    from agentloft.sources.stores import Store
    from agentloft.sources.usage import UsageReader

SESSIONS = "session-state"
LOG = "events.jsonl"
# OneDrive adds a dash and the machine's name to a copy.
LOG_NAMES = lazy_pattern(rf"(?:Copy of )?events(?:-[^/]+|{COPY_MARK}{{0,4}})\.jsonl")
IDS = lazy_pattern(UUID)


class Copilot(Source):
    name = "copilot"
    title = "Copilot CLI"
    badge = "Copilot"
    reader_version = 2
    home_folder = ".copilot"
    folder_variable = "COPILOT_HOME"
    programs = ("copilot",)
    log_subfolders = (SESSIONS,)
    log_depth = 1
    files_hold_subagents = True
    signal_is_in_files = True

    def __init__(self) -> None:
        self._held: dict[Path, HeldSessions] = {}

    @cached_property
    def _subagents(self) -> SubagentLogs:
        from agentloft.sources.copilot.subagents import SubagentLogs

        return SubagentLogs()

    def is_log(self, path: str) -> bool:
        # Deeper in a session's folder lie the files that the agent has made.
        *above, name = path.split("/")
        return LOG_NAMES.fullmatch(name) is not None and SESSIONS not in above[-5:-2]

    def logs_at(self, path: str) -> list[Log]:
        sessions = file_log(self.name, original_name(Path(path).parent.name, IDS), path)
        return [log for session in sessions for log in (session, *self._subagents.of(session))]

    def open(self, log: Log) -> Store:
        return self._subagents.open(log) if log.shared else super().open(log)

    def usage_reader(self, log: Log, memory: bytes) -> UsageReader[Any]:
        from agentloft.sources.copilot.usage import CopilotUsage

        return CopilotUsage(self.event_reader(log), memory)

    def event_reader(self, log: Log) -> EventReader:
        from agentloft.sources.copilot.events import CopilotEvents

        return CopilotEvents(log)

    def has_signal(self, root: Path) -> bool:
        return is_folder(root / SESSIONS)

    def presence_in(self, root: Path, processes: ProcessTable, now: float) -> Presence:
        from agentloft.sources.copilot.presence import HeldSessions

        if root not in self._held:
            self._held[root] = HeldSessions(root / SESSIONS)
        return self._held[root].presence(processes.running(*self.programs), self.running_in(root, processes), now)

    def resume_words(self, log: Log) -> list[str] | None:
        return None if log.parent else ["copilot", f"--resume={log.name}"]

    def registration(self) -> Registration:
        from agentloft.sources.copilot.registration import registration

        return registration()

    def imitation(self) -> type[Imitation]:
        from agentloft.sources.copilot.imitation import CopilotImitation

        return CopilotImitation
