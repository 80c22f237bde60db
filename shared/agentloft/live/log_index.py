"""Every log that there is, and the states of the few that are asked for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from agentloft.core.user_messages import Message
from agentloft.live.session_state import SessionState
from agentloft.live.state_reader import StateReader
from agentloft.live.status import QUIET_SECONDS
from agentloft.sources.copies import fullest
from agentloft.sources.logs import Log, UnreadableLogError, faults_named
from agentloft.sources.record_times import last_record_time
from agentloft.sources.source import Source


class WarmLogs(NamedTuple):
    """One source's. A history that was copied or restored a moment ago is all warm."""

    newest_first: list[Log]
    # Those whose layout names a parent, by that name.
    by_parent: dict[str, list[Log]]


class LogIndex:
    def __init__(self, sources: Mapping[str, Source]) -> None:
        self.sources = sources
        # By id. Of a log's copies, the fullest.
        self.logs: dict[str, Log] = {}
        # By id, where there are several: all of them.
        self._copies: dict[str, list[Log]] = {}
        self._aliases: dict[tuple[str, str], str] = {}
        self._in_file: dict[str, list[str]] = defaultdict(list)
        # By source: the logs that were written lately, each with the time of its last record once that is looked up.
        self._warm: dict[str, dict[str, float | None]] = defaultdict(dict)
        # Until one of the source's logs changes.
        self._sorted: dict[str, WarmLogs] = {}
        self._readers: dict[str, StateReader] = {}
        self._asked: set[str] = set()

    def look(self, source: str, path: str) -> list[Log]:
        """Look at a file again. Returns those of its logs that have changed."""
        try:
            with faults_named(path):
                logs = self.sources[source].logs_at(path)
        except UnreadableLogError:
            return []
        ids = {log.id for log in logs}
        for each in {log.path for log in logs} or {path}:
            for gone in {*self._in_file.pop(each, ())} - ids:
                self._remove(gone, each)
        return [log for log in logs if self._add(log)]

    def take_listing(self, logs: list[Log]) -> list[Log]:
        """Returns the known logs that have changed.

        A listing is made in another thread and may be behind, so what differs from it is looked at again.
        """
        known = set(self.logs.values()).union(*self._copies.values())
        differing = known.symmetric_difference(logs)
        files = {(log.source, log.path) for log in differing if log.id in self.logs}
        for log in [log for log in logs if log in differing and log.id not in self.logs]:
            self._add(log)
        return [log for source, path in files for log in self.look(source, path)]

    def poll(self) -> list[Log]:
        """Hints can be lost, so the logs in use are also looked at unasked."""
        used = (log for each, reader in self._readers.items() for log in self._copies.get(each, [reader.log]))
        files = {(log.source, log.path) for log in used}
        return [log for source, path in files for log in self.look(source, path)]

    def find(self, source: str, name: str) -> Log | None:
        """By its name or alias."""
        return self.logs.get(f"{source}:{name}") or self.logs.get(self._aliases.get((source, name), ""))

    def state(self, log: Log) -> SessionState:
        if (reader := self._readers.get(log_id := log.id)) is None:
            reader = self._readers[log_id] = StateReader(self.sources[log.source], log)
        if log_id not in self._asked or reader.log is not log:
            self._asked.add(log_id)
            reader.read(log)
        return reader.state

    def parent_of(self, log: Log) -> str | None:
        return log.parent or self.state(log).facts.parent

    def children_of(self, source: str, name: str) -> list[Log]:
        """By the layout alone. It looks at every log."""
        return [log for log in self.logs.values() if log.parent == name and log.source == source]

    def warm(self, source: str, now: float) -> WarmLogs:
        """The logs whose files were written within the quiet period, and those in use that are inside a call."""
        known = self._sorted.get(source)
        if known and all(now - oldest.modified <= QUIET_SECONDS for oldest in known.newest_first[-1:]):
            return known
        warm = self._sorted[source] = WarmLogs([], {})
        for log_id in list(self._warm[source]):
            log, reader = self.logs[log_id], self._readers.get(log_id)
            if now - log.modified > QUIET_SECONDS and not (reader and reader.state.tools):
                del self._warm[source][log_id]
                continue
            warm.newest_first.append(log)
            if log.parent:
                warm.by_parent.setdefault(log.parent, []).append(log)
        warm.newest_first.sort(key=lambda log: -log.modified)
        return warm

    def written_at(self, log: Log) -> float:
        """The time of a warm log's last record, without reading all of it."""
        if log.id in self._readers:
            return self.state(log).active_at
        known = self._warm[log.source].get(log.id) or last_record_time(self.sources[log.source], log) or log.modified
        self._warm[log.source][log.id] = known
        return known

    def faults(self) -> list[Message]:
        """Of the logs in use, those that a source's code has failed on."""
        return [reader.fault for reader in self._readers.values() if reader.fault]

    def keep(self, ids: Iterable[str]) -> None:
        """These states stay as they are until `drop_unused`, unless their logs change."""
        self._asked.update(ids)

    def drop_unused(self) -> None:
        """Forget the states that nobody has asked for since the last time."""
        self._readers = {each: reader for each, reader in self._readers.items() if each in self._asked}
        self._asked = set()

    def _add(self, log: Log) -> bool:
        self._in_file[log.path].append(log_id := log.id)
        copies = self._copies_of(log_id)
        if log in copies:
            return False
        self._choose(log_id, [*(each for each in copies if each.path != log.path), log])
        return True

    def _remove(self, log_id: str, path: str) -> None:
        self._choose(log_id, [each for each in self._copies_of(log_id) if each.path != path])

    def _copies_of(self, log_id: str) -> list[Log]:
        return self._copies.get(log_id) or ([self.logs[log_id]] if log_id in self.logs else [])

    def _choose(self, log_id: str, copies: list[Log]) -> None:
        self._copies.pop(log_id, None)
        if len(copies) > 1:
            self._copies[log_id] = copies
        if not copies:
            if gone := self.logs.pop(log_id, None):
                self._aliases.pop((gone.source, gone.alias or ""), None)
                self._warm[gone.source].pop(log_id, None)
                self._sorted.pop(gone.source, None)
        elif (log := fullest(self.sources[copies[0].source], copies)) != self.logs.get(log_id):
            self.logs[log_id], self._warm[log.source][log_id] = log, None
            self._sorted.pop(log.source, None)
            if log.alias:
                self._aliases[log.source, log.alias] = log_id
