"""Keeps a live log's state up to date, from a position of its own, apart from the ledger's cursor."""

import itertools
from collections.abc import Iterator

from agentloft.core.calls import Position
from agentloft.core.user_messages import Message, message_of
from agentloft.live.session_state import SessionState
from agentloft.sources.logs import Log, ReaderFaultError, UnreadableLogError, faults_named
from agentloft.sources.source import Source
from agentloft.sources.stores import Store

# Of a long log we read the head, which says what it is, and the end. Before the end, only its landmarks.
HEAD_LINES = 40
WHOLLY_READ_BYTES = 1_000_000
SKIMMED_BYTES = 24_000_000


class StateReader:
    _stamp: str
    _has_facts_beside: bool

    def __init__(self, source: Source, log: Log) -> None:
        self._source = source
        self.log = log
        self.fault: Message | None = None
        self._begin()

    def read(self, log: Log) -> None:
        """A log that cannot be read keeps the state that it had, and is tried again."""
        try:
            with faults_named(log.path):
                self._read(log)
        except ReaderFaultError as error:
            self.fault = message_of(error)
        except UnreadableLogError:
            pass

    def _read(self, log: Log) -> None:
        if log.stamp != self._stamp or log.path != self.log.path:
            self.log = log
            with self._source.open(log) as store:
                self._read_on(store)
            self._stamp = log.stamp
        if not self._has_facts_beside and (facts := self._reader.facts_beside()):
            self.state.learn(facts)
            self._has_facts_beside = facts.tool_id is not None

    def _begin(self) -> None:
        self.state = SessionState()
        self._reader = self._source.event_reader(self.log)
        self._position = Position()
        self._stamp = ""
        self._has_facts_beside = False

    def _read_on(self, store: Store) -> None:
        if self._position.offset and not store.continues(self.log, self._position):
            self._begin()
        offset = self._position.offset
        try:
            for offset, line in self._lines(store):  # noqa: B007 - the last offset is kept
                for event in self._reader.read(line):
                    self.state.add(event, self._reader.at or self.log.modified)
        finally:
            self._position = store.position(self.log, offset)

    def _lines(self, store: Store) -> Iterator[tuple[int, bytes]]:
        offset = self._position.offset
        ending = store.start_of_last(WHOLLY_READ_BYTES)
        if offset == 0 and ending:
            for offset, line in itertools.islice(store.forward(0), HEAD_LINES):
                yield offset, line
        if offset < ending:
            landmarks = self._reader.landmarks
            for offset, line in store.forward(max(offset, store.start_of_last(SKIMMED_BYTES))):  # noqa: B020
                if any(landmark in line for landmark in landmarks):
                    yield offset, line
                if offset >= ending:
                    break
            self.state.skip()
            yield offset, b"\n"
        yield from store.forward(offset)
