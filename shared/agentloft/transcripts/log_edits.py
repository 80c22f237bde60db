"""The edits that one log's own calls have applied. It is read in steps, once, and then only as it grows."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from agentloft.core.edits import Remark
from agentloft.sources.diffs import LineCounts, diff_of, line_counts, remarks_on
from agentloft.sources.events import Edited, Fork, ToolCall
from agentloft.sources.logs import Log
from agentloft.transcripts.edits import Settled, UnsettledCalls
from agentloft.transcripts.file_names import full_path
from agentloft.transcripts.transcript import Transcript


class Edit(NamedTuple):
    """One change to one file. Its lines are not kept, but read again when they are asked for."""

    thread: str
    at: float | None
    call_key: str
    # The item that has its lines, and which of that one's changes it is.
    lines_key: str
    number: int
    # Equal for a copy in another log.
    identity: object
    path: str
    moved_to: str | None
    remarks: tuple[Remark, ...]
    counts: LineCounts

    def diff_in(self, transcript: Transcript) -> str:
        event = transcript.item(self.lines_key).event
        assert isinstance(event, ToolCall | Edited)
        return diff_of(event.changes[self.number])


class LogEdits:
    def __init__(self) -> None:
        self.edits: list[Edit] = []
        # The log as it was when it was read to its end. None while there is more to read.
        self.read_as: Log | None = None
        self._calls = UnsettledCalls()
        # The place reached, the store's mark of it, and the agent's folder there.
        self._end = 0
        self._mark = ""
        self._folder: str | None = None

    def holds_for(self, transcript: Transcript) -> bool:
        """False if the log has been written anew."""
        return self._end <= transcript.store.end() and transcript.store.mark(self._end) == self._mark

    def read_on(self, transcript: Transcript, deadline: float) -> None:
        """Reads at least one line, if there is one."""
        transcript.folder = self._folder or transcript.folder
        self.read_as = None
        for line in self._calls.read(transcript, self._end):
            if any(isinstance(item.event, Fork) for item in line.items):
                self.edits.clear()  # they were inherited
            for settled in line.settled:
                if not transcript.is_copy(settled.call or settled.source):
                    self.edits += _edits_in(settled, transcript)
            self._end = line.end
            if time.monotonic() > deadline:
                break
        else:
            self.read_as = transcript.log
        self._mark, self._folder = transcript.store.mark(self._end), transcript.folder


def _edits_in(settled: Settled, transcript: Transcript) -> Iterator[Edit]:
    source, folder = settled.source, transcript.folder or ""
    assert isinstance(source.event, ToolCall | Edited)
    for number, change in enumerate(settled.changes):
        if change.path and not change.failed:
            yield Edit(
                thread=transcript.log.id,
                at=source.at,
                call_key=(settled.call or source).key,
                lines_key=source.key,
                number=number,
                identity=(source.event.id or source.at or source.key, source.at, change.path, number),
                path=full_path(change.path, folder),
                moved_to=change.moved_to and full_path(change.moved_to, folder),
                remarks=tuple(remarks_on(change)),
                counts=line_counts(change),
            )
