"""Where Gemini CLI keeps its files."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from agentloft.core.files import file_stamp
from agentloft.sources.gemini.chats import DOCUMENT, ChatFiles, has_lost_header, is_chat
from agentloft.sources.source import Source
from agentloft.sources.stores import FileStore

if TYPE_CHECKING:
    from pathlib import Path

    from agentloft.core.presence import Presence
    from agentloft.sources.gemini.events import GeminiEvents
    from agentloft.sources.gemini.launches import Launches
    from agentloft.sources.gemini.presence import OpenChats
    from agentloft.sources.gemini.project_folders import ProjectFolders
    from agentloft.sources.gemini.transcript import Transcripts
    from agentloft.sources.gemini.usage import GeminiUsage
    from agentloft.sources.imitation import Imitation
    from agentloft.sources.logs import Log
    from agentloft.sources.processes import ProcessTable
    from agentloft.sources.registration import Registration
    from agentloft.sources.stores import Store


class Gemini(Source):
    name = "gemini"
    title = "Gemini CLI"
    badge = "Gemini"
    reader_version = 2
    home_folder = variable_subfolder = ".gemini"
    folder_variable = "GEMINI_CLI_HOME"
    programs = ("gemini",)
    log_subfolders = ("tmp",)
    # PROJECT/chats/PARENT/
    log_depth = 3

    def __init__(self) -> None:
        self._files = ChatFiles(self.name)
        self._open_chats: dict[Path, OpenChats] = {}

    @cached_property
    def _projects(self) -> ProjectFolders:
        from agentloft.sources.gemini.project_folders import ProjectFolders

        return ProjectFolders()

    @cached_property
    def _launches(self) -> Launches:
        from agentloft.sources.gemini.launches import Launches

        return Launches(self._files)

    @cached_property
    def _transcripts(self) -> Transcripts:
        from agentloft.sources.gemini.transcript import Transcripts

        return Transcripts()

    def is_installed(self) -> bool:
        """Antigravity keeps its files in a folder of the same name."""
        own = "tmp", "projects.json", "settings.json"
        return any(file_stamp(root / name) for root in self.roots() for name in own)

    def is_log(self, path: str) -> bool:
        return is_chat(path)

    def logs_at(self, path: str) -> list[Log]:
        return self._files.logs_at(path)

    def open(self, log: Log) -> Store:
        from agentloft.sources.gemini.documents import DocumentStore
        from agentloft.sources.gemini.replies import await_calls

        if log.path.endswith(DOCUMENT):
            return DocumentStore(log)
        await_calls(log)
        return FileStore(log.path)

    def open_whole(self, log: Log) -> Store:
        return self._transcripts.open(log)

    def usage_reader(self, log: Log, memory: bytes) -> GeminiUsage:
        from agentloft.sources.gemini.events import GeminiEvents
        from agentloft.sources.gemini.usage import GeminiUsage

        # Cost needs no launching call, and finding that means searching the parent's log.
        return GeminiUsage(GeminiEvents(log, self._projects.folder_of, lambda _: None), memory)

    def event_reader(self, log: Log) -> GeminiEvents:
        from agentloft.sources.gemini.events import GeminiEvents

        return GeminiEvents(log, self._projects.folder_of, self._launches.call_of)

    def presence_in(self, root: Path, processes: ProcessTable, now: float) -> Presence:
        from agentloft.sources.gemini.presence import OpenChats

        if root not in self._open_chats:
            self._open_chats[root] = OpenChats(self, root, self._files)
        return self._open_chats[root].presence(processes, now)

    def resume_words(self, log: Log) -> list[str] | None:
        return None if has_lost_header(log) else ["gemini", "--resume", log.name]

    def registration(self) -> Registration:
        from agentloft.sources.gemini.registration import registration

        return registration()

    def imitation(self) -> type[Imitation]:
        from agentloft.sources.gemini.imitation import GeminiImitation

        return GeminiImitation
