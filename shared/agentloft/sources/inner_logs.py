"""One agent can hand a turn to another, whose log then has every call. This finds that log, if it is still there."""

from __future__ import annotations

import contextlib
import math
import time
from bisect import bisect_left
from typing import TYPE_CHECKING, NamedTuple

from agentloft.sources.events import Facts, Prompt
from agentloft.sources.logs import Log, UnreadableLogError, faults_named
from agentloft.sources.record_times import first_record_time, last_record_time
from agentloft.sources.source import log_files_of

if TYPE_CHECKING:
    from agentloft.sources.source import Source

# A listing serves the many old turns of one pass through history, and no later pass.
LISTING_SECONDS = 10
# Some file systems round the time of a file.
FILE_TIME_STEP = 2


class HandedTurn(NamedTuple):
    """What the outer agent's log says of it."""

    # The inner log has a record after the one time, and began before the other.
    after: float
    ended_at: float
    prompt: str
    # All input of its last call, cached or not.
    context_tokens: int


class InnerLogs:
    """Those of one source."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._listed_at = -math.inf
        # Oldest first.
        self._logs: list[Log] = []
        self._by_name: dict[str, list[Log]] = {}
        self._starts: dict[str, float | None] = {}
        self._ends: dict[Log, float | None] = {}

    def holds(self, name: str, turn: HandedTurn) -> bool:
        self._list(turn)
        return any(self._spans(log, turn) for log in self._by_name.get(name, ()))

    def find(self, turn: HandedTurn) -> str | None:
        """The name of a session that was given this prompt, or made this call, at that time."""
        self._list(turn)
        recent = self._logs[bisect_left(self._logs, turn.after - FILE_TIME_STEP, key=lambda log: log.modified) :]
        return next((log.name for log in recent if self._spans(log, turn) and self._tells_of(log, turn)), None)

    def _list(self, turn: HandedTurn) -> None:
        now = time.time()
        if min(turn.ended_at, now) < self._listed_at and 0 <= now - self._listed_at < LISTING_SECONDS:
            return
        logs: list[Log] = []
        for path in log_files_of(self._source):
            with contextlib.suppress(UnreadableLogError):
                logs += [log for log in self._source.logs_at(path) if not log.parent]
        self._listed_at, self._logs, self._by_name = now, sorted(logs, key=lambda log: log.modified), {}
        for log in logs:
            self._by_name.setdefault(log.name, []).append(log)
        self._starts = {log.location: at for log in logs if (at := self._starts.get(log.location))}
        self._ends = {log: self._ends[log] for log in logs if log in self._ends}

    def _spans(self, log: Log, turn: HandedTurn) -> bool:
        if (location := log.location) not in self._starts:
            self._starts[location] = first_record_time(self._source, log)
        if (self._starts[location] or math.inf) > turn.ended_at:
            return False
        if log not in self._ends:
            self._ends[log] = last_record_time(self._source, log)
        return (self._ends[log] or 0) > turn.after

    def _tells_of(self, log: Log, turn: HandedTurn) -> bool:
        reader, prompt = self._source.event_reader(log), ""
        with contextlib.suppress(UnreadableLogError), faults_named(log.path), self._source.open(log) as store:
            for _, line in store.forward(0):
                events = reader.read(line)
                if (at := reader.at or 0) > turn.ended_at:
                    break
                for event in events:
                    if isinstance(event, Prompt) and event.kind == "request":
                        prompt = event.text
                    elif isinstance(event, Facts) and event.context_tokens == turn.context_tokens and at > turn.after:
                        return True
        # The outer agent puts words of its own before a prompt.
        return bool(turn.prompt) and prompt.strip().endswith(turn.prompt)
