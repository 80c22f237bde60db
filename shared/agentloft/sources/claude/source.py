"""Where Claude Code keeps its files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from agentloft.sources.claude.desktop import is_task, task_roots
from agentloft.sources.claude.layout import CHILD_PREFIX, IDS, SUBAGENTS
from agentloft.sources.copies import original_name
from agentloft.sources.logs import Log, file_log
from agentloft.sources.source import Source

if TYPE_CHECKING:
    from agentloft.core.presence import Presence
    from agentloft.sources.answering import Hook
    from agentloft.sources.claude.events import ClaudeEvents
    from agentloft.sources.claude.presence import Registry
    from agentloft.sources.claude.usage import ClaudeUsage
    from agentloft.sources.imitation import Imitation
    from agentloft.sources.processes import ProcessTable
    from agentloft.sources.registration import Registration
    from agentloft.sources.status_line import StatusLine


class Claude(Source):
    name = "claude"
    title = "Claude Code"
    badge = "Claude"
    reader_version = 2
    home_folder = ".claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    programs = ("claude",)
    log_subfolders = ("projects",)
    signal_subfolders = ("sessions",)
    signal_is_in_files = True
    limits_from = "status_line"
    is_default_for_blocks = True
    may_be_hosted = True

    def __init__(self) -> None:
        self._registries: dict[Path, Registry] = {}

    def former_roots(self) -> list[Path]:
        # A few 1.0 releases wrote here.
        return [Path.home() / ".config" / "claude"]

    def nested_roots(self) -> list[str]:
        return [*super().nested_roots(), *task_roots()]

    def is_nested(self, root: Path) -> bool:
        return is_task(str(root)) or super().is_nested(root)

    def is_log(self, path: str) -> bool:
        if not path.endswith(".jsonl"):
            return False
        # A workflow's journal lies among its subagents' logs.
        return (
            "/subagents" not in path
            or path.rpartition("/")[2].removeprefix("Copy of ").startswith(CHILD_PREFIX)
            or not SUBAGENTS.search(path)
        )

    def logs_at(self, path: str) -> list[Log]:
        *above, _ = SUBAGENTS.split(path)
        parent = original_name(above[-1].rpartition("/")[2], IDS) if above else None
        name = original_name(path.rpartition("/")[2].removesuffix(".jsonl"), IDS)
        return file_log(self.name, name, path, parent=parent)

    def usage_reader(self, log: Log, memory: bytes) -> ClaudeUsage:
        from agentloft.sources.claude.usage import ClaudeUsage

        return ClaudeUsage(self.event_reader(log), memory)

    def event_reader(self, log: Log) -> ClaudeEvents:
        from agentloft.sources.claude.events import ClaudeEvents

        return ClaudeEvents(log)

    def presence_in(self, root: Path, processes: ProcessTable, now: float) -> Presence:
        from agentloft.sources.claude.presence import Registry

        if root not in self._registries:
            self._registries[root] = Registry(self.name, root / "sessions")
        return self._registries[root].presence(self.running_in(root, processes), processes, now)

    def is_subagent(self, log: Log) -> bool:
        return log.name.startswith(CHILD_PREFIX)

    def resume_words(self, log: Log) -> list[str] | None:
        return None if self.is_subagent(log) or is_task(log.path) else ["claude", "--resume", log.name]

    def registration(self) -> Registration:
        from agentloft.sources.claude.registration import registration

        return registration()

    def status_line(self) -> StatusLine:
        from agentloft.sources.claude.status_line import ClaudeStatusLine

        return ClaudeStatusLine(self)

    def hook(self) -> Hook:
        from agentloft.sources.claude.hook import ClaudeHook

        return ClaudeHook()

    def imitation(self) -> type[Imitation]:
        from agentloft.sources.claude.imitation import ClaudeImitation

        return ClaudeImitation
