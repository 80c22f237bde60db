"""When a session began and last moved, from the two ends of its log. It is all that pairing needs to know of it."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from agentloft.core.clock import not_after
from agentloft.sources.events import Compaction, Event, Facts, Note, Prompt, Reply, TurnEnded, is_aside
from agentloft.sources.logs import Log, UnreadableLogError, faults_named
from agentloft.sources.record_times import first_record_time
from agentloft.sources.source import Source

# The log is read at each change, so a prompt is met while it is still among these.
LAST_LINES = 40


class SessionTimes(NamedTuple):
    log: Log
    created_at: float
    # The last time that its conversation moved. Bookkeeping does not count: another process may add that.
    moved_at: float
    # 0 if no prompt is near its end.
    prompted_at: float
    is_in_turn: bool


@functools.lru_cache(maxsize=256)
def session_times(source: Source, log: Log) -> SessionTimes:
    created_at = first_record_time(source, log) or log.modified
    if not_after(created_at, log.modified) != created_at:
        created_at = 0  # the clock has been set back since, and its later records must not pass for a fork's copies
    times = None
    with contextlib.suppress(UnreadableLogError), faults_named(log.path):
        for at, event in _moves_backward(source, log):
            # A fork begins with copies that are older than itself.
            is_in_turn = at >= created_at and not _ends_work(event)
            times = times or SessionTimes(log, created_at, max(at, created_at), 0, is_in_turn)
            if isinstance(event, Prompt):
                return times._replace(prompted_at=at if at >= created_at else 0)
    return times or SessionTimes(log, created_at, created_at, 0, False)


def _moves_backward(source: Source, log: Log) -> Iterator[tuple[float, Event]]:
    reader = source.event_reader(log)
    with source.open(log) as store:
        reader.read(store.line_at(0))
        for _, line in itertools.islice(store.backward(store.end()), LAST_LINES):
            for event in reversed(reader.read(line)):
                if not isinstance(event, Facts | Note) and not is_aside(event):
                    yield reader.at or log.modified, event


def _ends_work(event: Event) -> bool:
    return isinstance(event, TurnEnded | Compaction) or (isinstance(event, Reply) and event.maybe_last)
