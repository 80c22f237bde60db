"""Every log that there is, and the states of the few that are asked for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from agentloft.core.user_messages import Message
from agentloft.live.session_state import SessionState
from agentloft.live.state_reader import StateReader, last_record_time
from agentloft.live.status import QUIET_SECONDS
from agentloft.sources.logs import Log, UnreadableLogError, faults_named
from agentloft.sources.source import Source


class LogIndex:
    def __init__(self, sources: Mapping[str, Source]) -> None:
        self.sources = sources
        # By id. Of a log's copies, the one last written.
        self.logs: dict[str, Log] = {}
        self._aliases: dict[tuple[str, str], str] = {}
        self._in_file: dict[str, set[str]] = defaultdict(set)
        # The logs that were written lately, each with the time of its last record once that has been looked up.
        self._warm: dict[str, float | None] = {}
        self._readers: dict[str, StateReader] = {}
        self._asked: set[str] = set()

    def look(self, source: str, path: str) -> list[Log]:
        """Look at a file again. Returns those of its logs that have changed."""
        try:
            with faults_named(path):
                logs = self.sources[source].logs_at(path)
        except UnreadableLogError:
            return []
        for each in {log.path for log in logs} or {path}:
            for gone in self._in_file.pop(each, set()) - {log.id for log in logs}:
                self._remove(gone, each)
        return [log for log in logs if self._add(log)]

    def take_listing(self, logs: list[Log]) -> None:
        """A listing is made in another thread and may be behind, so what differs from it is looked at again."""
        if len(logs) == len(self.logs) and set(logs) == set(self.logs.values()):
            return
        listed = newest_copies(logs)
        differing = [log for log in self.logs.values() if listed.get(log.id) != log]
        for log in listed.values():
            if log.id not in self.logs:
                self._add(log)
        files = {(each.source, each.path) for log in differing for each in (log, listed.get(log.id, log))}
        for source, path in sorted(files, key=lambda file: file[1] in self._in_file, reverse=True):
            self.look(source, path)

    def poll(self) -> list[Log]:
        """Hints can be lost, so the logs in use are also looked at unasked."""
        files = {(reader.log.source, reader.log.path) for reader in self._readers.values()}
        return [log for source, path in files for log in self.look(source, path)]

    def find(self, source: str, name: str) -> Log | None:
        """By its name or alias."""
        return self.logs.get(f"{source}:{name}") or self.logs.get(self._aliases.get((source, name), ""))

    def state(self, log: Log) -> SessionState:
        reader = self._readers.get(log.id) or self._readers.setdefault(
            log.id, StateReader(self.sources[log.source], log)
        )
        if log.id not in self._asked or reader.log is not log:
            self._asked.add(log.id)
            reader.read(log)
        return reader.state

    def parent_of(self, log: Log) -> str | None:
        return log.parent or self.state(log).facts.parent

    def children_of(self, source: str, name: str) -> list[Log]:
        """By the layout alone. It looks at every log."""
        return [log for log in self.logs.values() if log.parent == name and log.source == source]

    def warm(self, now: float) -> list[Log]:
        """The logs whose files were written within the quiet period, and those in use that are inside a call."""
        for quiet in [each for each in self._warm if now - self.logs[each].modified > QUIET_SECONDS]:
            if not (quiet in self._readers and self._readers[quiet].state.tools):
                del self._warm[quiet]
        return [self.logs[each] for each in self._warm]

    def written_at(self, log: Log) -> float:
        """The time of a warm log's last record, without reading all of it."""
        if log.id in self._readers:
            return self.state(log).active_at
        known = self._warm.get(log.id) or last_record_time(self.sources[log.source], log)
        self._warm[log.id] = known
        return known

    def faults(self) -> list[Message]:
        """Of the logs in use, those that a source's code has failed on."""
        return [reader.fault for reader in self._readers.values() if reader.fault]

    def drop_unused(self) -> None:
        """Forget the states that nobody has asked for since the last time."""
        self._readers = {each: reader for each, reader in self._readers.items() if each in self._asked}
        self._asked = set()

    def _add(self, log: Log) -> bool:
        self._in_file[log.path].add(log.id)
        known = self.logs.get(log.id)
        if known == log:
            return False
        if known is None or known.path == log.path or _rank(log) >= _rank(known):
            self.logs[log.id], self._warm[log.id] = log, None
            if log.alias:
                self._aliases[log.source, log.alias] = log.id
        return True

    def _remove(self, log_id: str, path: str) -> None:
        if (log := self.logs.get(log_id)) and log.path == path:
            del self.logs[log_id]
            self._warm.pop(log_id, None)


def newest_copies(logs: Iterable[Log]) -> dict[str, Log]:
    return {log.id: log for log in sorted(logs, key=_rank)}


def _rank(log: Log) -> tuple[bool, float]:
    # A file whose records were imported into a database is a leftover.
    return log.shared, log.modified
