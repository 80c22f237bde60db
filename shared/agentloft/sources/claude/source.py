"""Where Claude Code keeps its files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from agentloft.sources.claude.events import CHILD_PREFIX, ClaudeEvents
from agentloft.sources.claude.status_line import ClaudeStatusLine
from agentloft.sources.claude.usage import ClaudeUsage
from agentloft.sources.logs import Log, file_log
from agentloft.sources.source import Source

if TYPE_CHECKING:
    from agentloft.core.presence import Presence
    from agentloft.sources.claude.presence import Registry
    from agentloft.sources.imitation import Imitation
    from agentloft.sources.processes import ProcessTable
    from agentloft.sources.registration import Registration
    from agentloft.sources.status_line import StatusLine


class Claude(Source):
    name = "claude"
    title = "Claude Code"
    badge = "Claude"
    home_folder = ".claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    programs = ("claude",)
    log_subfolders = ("projects",)
    signal_subfolders = ("sessions",)
    limits_from = "status_line"

    def __init__(self) -> None:
        self._registries: dict[Path, Registry] = {}

    def former_roots(self) -> list[Path]:
        # A few 1.0 releases wrote here.
        return [Path.home() / ".config" / "claude"]

    def is_log(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        # A workflow's journal lies among its subagents' logs.
        return name.endswith(".jsonl") and (name.startswith(CHILD_PREFIX) or "/subagents/" not in folder + "/")

    def logs_at(self, path: str) -> list[Log]:
        session_folder, is_child, _ = path.rpartition("/subagents/")
        parent = session_folder.rpartition("/")[2] if is_child else None
        return file_log(self.name, path.rpartition("/")[2].removesuffix(".jsonl"), path, parent=parent)

    def usage_reader(self, log: Log, memory: bytes) -> ClaudeUsage:
        return ClaudeUsage(ClaudeEvents(log), memory)

    def event_reader(self, log: Log) -> ClaudeEvents:
        return ClaudeEvents(log)

    def presence_in(self, root: Path, processes: ProcessTable, now: float) -> Presence:
        from agentloft.sources.claude.presence import Registry

        if root not in self._registries:
            self._registries[root] = Registry(self.name, root / "sessions")
        return self._registries[root].presence(processes, now)

    def is_subagent(self, log: Log) -> bool:
        return log.name.startswith(CHILD_PREFIX)

    def resume_words(self, log: Log) -> list[str] | None:
        return None if self.is_subagent(log) else ["claude", "--resume", log.name]

    def registration(self) -> Registration:
        from agentloft.sources.claude.registration import registration

        return registration()

    def status_line(self) -> StatusLine:
        return ClaudeStatusLine(self)

    def imitation(self) -> type[Imitation]:
        from agentloft.sources.claude.imitation import ClaudeImitation

        return ClaudeImitation
