"""What became of the edits that calls asked for. No I/O but in `OpenCalls.read` and `as_applied`.

A call says what is to be done. What was done is logged later, if at all: as `Edited`, or only as a result that did not
fail. A script may compute its edits, or leave out those that it spells out, so only `Edited` counts there.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from agentloft.sources.events import Change, Edited, Event, ToolCall, ToolResult
from agentloft.transcripts.transcript import LONGEST_STRETCH, Item, Transcript

MOST_OPEN_CALLS = 100
# How many rows before a script another one may have begun that runs beside it.
NEIGHBOURS = 10


class Settled(NamedTuple):
    """Changes whose fate has just become known, the call that made them, and the item that holds their lines."""

    changes: list[Change]
    call: Item | None
    source: Item


@dataclass
class _OpenCall:
    item: Item
    call: ToolCall
    # What it asked for, and no `Edited` has told of.
    unheard: list[Change]
    is_reported: bool = False


class OpenCalls:
    def __init__(self) -> None:
        self._calls: dict[str, _OpenCall] = {}

    def __contains__(self, call_id: str) -> bool:
        return call_id in self._calls

    def take(self, item: Item) -> Settled | None:
        match event := item.event:
            case ToolCall():
                self._calls[event.id] = _OpenCall(item, event, event.changes)
                if len(self._calls) > MOST_OPEN_CALLS:
                    del self._calls[next(iter(self._calls))]
            case Edited():
                return self._take_report(item, event)
            case ToolResult() if ended := self._calls.pop(event.id, None):
                return Settled(_at_end(ended, event), ended.item, ended.item)
        return None

    def read(self, transcript: Transcript, start: int) -> Iterator[tuple[int, int, list[Settled]]]:
        """For each line: where it ends, its size and what it settles. Few are decoded."""
        marks = transcript.edit_marks
        wanted = [*marks, *map(str.encode, self._calls)]
        for end, line in transcript.store.forward(start):
            settled = []
            if any(map(line.__contains__, wanted)):
                settled = [each for item in transcript.items_on(start, line) if (each := self.take(item))]
                wanted = [*marks, *map(str.encode, self._calls)]
            yield end, len(line), settled
            start = end

    def _take_report(self, item: Item, edited: Edited) -> Settled:
        maker = self._maker_of(edited)
        if maker is None:
            return Settled(edited.changes, None, item)
        everywhere = any(each.everywhere for each in maker.call.changes)
        maker.unheard, maker.is_reported = [each for each in maker.unheard if not _tells_of(edited, each)], True
        return Settled([replace(each, everywhere=everywhere) for each in edited.changes], maker.item, item)

    def _maker_of(self, edited: Edited) -> _OpenCall | None:
        if edited.id is not None:
            return self._calls.get(edited.id)
        scripts = [each for each in self._calls.values() if each.call.steps]
        askers = (each for each in scripts if any(_tells_of(edited, asked) for asked in each.unheard))
        return next(askers, scripts[-1] if scripts else None)


def as_applied(transcript: Transcript, item: Item) -> Event:
    """The item's event. If that is a call which has ended, its changes are those that the log then told of."""
    call = item.event
    if not isinstance(call, ToolCall) or not _may_edit(transcript, call):
        return call
    calls, changes, read = OpenCalls(), [], 0
    start = transcript.before(item.offset, NEIGHBOURS).start if call.steps and call.changes else item.offset
    for end, size, settled in calls.read(transcript, start):
        changes += [change for each in settled if each.call and each.call.key == item.key for change in each.changes]
        if end > item.offset and (call.id not in calls or (read := read + size) > LONGEST_STRETCH):
            break
    if not changes and (call.id in calls or call.steps):
        return call
    return replace(call, changes=changes, does_more=call.does_more or not (call.changes or call.parts))


def _may_edit(transcript: Transcript, call: ToolCall) -> bool:
    """An agent may take a patch out of a command, and apply it itself."""
    return bool(call.changes) or any(mark in f"{call.name} {call.input}".encode() for mark in transcript.edit_marks)


def _at_end(ended: _OpenCall, result: ToolResult) -> list[Change]:
    if result.failed:
        return [replace(each, failed=True) for each in ended.unheard]
    if ended.is_reported or ended.call.steps:
        return []
    return [replace(each, kind="create", lacks_old=False) if result.created else each for each in ended.unheard]


def _tells_of(edited: Edited, asked: Change) -> bool:
    """A call may spell a path from its own folder."""
    ending = os.path.normpath(asked.path).lstrip("./")
    return any(each.path.endswith(ending) for each in edited.changes)
