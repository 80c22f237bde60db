"""Where Codex keeps its files."""

from __future__ import annotations

import contextlib
import itertools
from pathlib import Path
from typing import TYPE_CHECKING

from agentloft.core.files import file_stamp
from agentloft.core.text import one_line
from agentloft.sources.codex.rollouts import FOLDERS, PACKED, EarlierRollouts, rollout_logs, thread_of
from agentloft.sources.copies import fullest
from agentloft.sources.logs import Log, UnreadableLogError
from agentloft.sources.records import child, parse_record, text
from agentloft.sources.source import Source
from agentloft.sources.stores import FileStore, Store

if TYPE_CHECKING:
    from collections.abc import Callable

    from agentloft.core.presence import Presence
    from agentloft.sources.answering import Channel
    from agentloft.sources.codex.events import CodexEvents
    from agentloft.sources.codex.forks import Base
    from agentloft.sources.codex.presence import OpenThreads
    from agentloft.sources.codex.usage import CodexUsage
    from agentloft.sources.events import Facts
    from agentloft.sources.imitation import Imitation
    from agentloft.sources.processes import ProcessTable
    from agentloft.sources.registration import Registration
    from agentloft.sources.usage import Memory


class Codex(Source):
    name = "codex"
    title = badge = "Codex"
    reader_version = 2
    home_folder = ".codex"
    folder_variable = "CODEX_HOME"
    programs = ("codex", "codex-tui", "codex-exec", "codex-app-server")
    log_subfolders = FOLDERS
    signal_subfolders = ("thread-writer-locks", "app-server-control")
    limits_from = "log"
    may_be_hosted = True

    def __init__(self) -> None:
        self._threads: dict[Path, OpenThreads] = {}
        self._titles: tuple[object, dict[str, str]] = None, {}
        self._earlier = EarlierRollouts()
        # By the path of a thread's later rollout.
        self._beginnings: dict[str, Facts | None] = {}

    def is_log(self, path: str) -> bool:
        return thread_of(path) is not None

    def logs_at(self, path: str) -> list[Log]:
        return rollout_logs(self.name, path)

    def open(self, log: Log) -> Store:
        return FileStore(log.path, packed=log.path.endswith(PACKED))

    def open_whole(self, log: Log) -> Store:
        from agentloft.sources.codex.forks import inherited_stores
        from agentloft.sources.joined_store import JoinedStore

        last, parts = self.open(log), self._earlier_parts(log)
        earlier = [store for base in self._bases([*parts, log][0]) for store in inherited_stores(base)]
        for part in parts:
            with contextlib.suppress(UnreadableLogError):
                earlier.append(self.open(part))
        return JoinedStore([*earlier, last]) if earlier else last

    def earlier_logs(self, log: Log) -> list[Log]:
        parts = self._earlier_parts(log)
        return [*(base.log for base in self._bases([*parts, log][0]) if base.log), *parts]

    def _earlier_parts(self, log: Log) -> list[Log]:
        logs = sorted(self._earlier.before(log), key=lambda each: each.part) if log.part else []
        return [fullest(self, list(copies)) for _, copies in itertools.groupby(logs, lambda each: each.part)]

    def _bases(self, log: Log) -> list[Base]:
        from agentloft.sources.codex.forks import bases_of

        def find(rollout: str) -> Log | None:
            copies = self._earlier.copies_of(rollout, log)
            return fullest(self, copies) if copies else None

        return bases_of(log, find)

    def _beginning(self, log: Log) -> Facts | None:
        """What only a thread's first rollout can say."""
        from agentloft.sources.events import Facts

        if log.part and log.path not in self._beginnings:
            self._beginnings[log.path] = None
            for first in self._earlier_parts(log)[:1]:
                opening = self._opening(first)
                self._beginnings[log.path] = Facts(opening=opening.title, started_at=opening.started_at)
        return self._beginnings.get(log.path)

    def _inherited_title(self, log: Log) -> str | None:
        titles = (
            self._opening(base.log).title for base in reversed(self._bases(log)) if base.log and not base.log.part
        )
        return next(filter(None, titles), None)

    def _opening(self, log: Log) -> Memory:
        from agentloft.sources.codex.events import CodexEvents
        from agentloft.sources.codex.usage import CodexUsage
        from agentloft.sources.usage import OPENING_LINES

        reader = CodexUsage(CodexEvents(log), b"")
        with contextlib.suppress(UnreadableLogError), self.open(log) as store:
            for _, line in itertools.islice(store.forward(0), OPENING_LINES):
                reader.read(line)
        return reader.memory

    def usage_reader(self, log: Log, memory: bytes) -> CodexUsage:
        from agentloft.sources.codex.usage import CodexUsage

        return CodexUsage(self.event_reader(log), memory, self._inherited_title)

    def event_reader(self, log: Log) -> CodexEvents:
        from agentloft.sources.codex.events import CodexEvents

        return CodexEvents(log, self._beginning)

    def presence_in(self, root: Path, processes: ProcessTable, now: float) -> Presence:
        from agentloft.sources.codex.presence import OpenThreads

        if root not in self._threads:
            self._threads[root] = OpenThreads(root)
        return self._threads[root].presence(processes, now)

    def is_subagent(self, log: Log) -> bool:
        from agentloft.sources.codex.events import parent_of

        with contextlib.suppress(UnreadableLogError), self.open(log) as store:
            for _, header in store.forward(0):
                return parent_of(child(parse_record(header) or {}, "payload")) is not None
        return False

    def resume_words(self, log: Log) -> list[str]:
        return ["codex", "resume", log.name]

    def titles(self) -> dict[str, str]:
        from agentloft.sources.usage import LONGEST_TITLE

        # The first folder is read last, so that a copy's old title does not replace its own.
        indexes = [f"{each.path}/session_index.jsonl" for each in reversed(self.finder.recent_listing().folders)]
        if (stamps := list(map(file_stamp, indexes))) != self._titles[0]:
            titles = {}
            for index in indexes:
                with contextlib.suppress(UnreadableLogError), FileStore(index) as store:
                    for _, line in store.forward(0):
                        entry = parse_record(line) or {}
                        titles[text(entry, "id")] = one_line(text(entry, "thread_name"), LONGEST_TITLE)
            self._titles = stamps, titles
        return self._titles[1]

    def registration(self) -> Registration:
        from agentloft.sources.codex.registration import registration

        return registration()

    def channel(self, changed: Callable[[], object]) -> Channel:
        from agentloft.sources.codex.channel import CodexChannel

        return CodexChannel(self, changed)

    def imitation(self) -> type[Imitation]:
        from agentloft.sources.codex.imitation import CodexImitation

        return CodexImitation
