"""When a log begins and ends. Copies, restores and migrations make dead files look fresh, so the records must say."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from agentloft.sources.logs import Log, UnreadableLogError, faults_named
from agentloft.sources.stores import Store

if TYPE_CHECKING:
    from agentloft.sources.source import Source

# Bookkeeping without a time can come before the first record that has one, and after the last.
EDGE_LINES = 30


def first_record_time(source: Source, log: Log) -> float | None:
    return _first_time(source, log, lambda store: store.forward(0))


def last_record_time(source: Source, log: Log) -> float | None:
    return _first_time(source, log, lambda store: store.backward(store.end()))


def _first_time(source: Source, log: Log, lines: Callable[[Store], Iterator[tuple[int, bytes]]]) -> float | None:
    reader = source.event_reader(log)
    with contextlib.suppress(UnreadableLogError), faults_named(log.path), source.open(log) as store:
        for _, line in itertools.islice(lines(store), EDGE_LINES):
            reader.read(line)
            if reader.at:
                break
    return reader.at
