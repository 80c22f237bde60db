"""What became of the edits that calls asked for. No I/O but in `UnsettledCalls.read` and `as_applied`.

A call says what is to be done. What was done is logged later, if at all: as `Edited`, or only as a result that did not
fail. A script may compute its edits, or leave out those that it spells out, so only `Edited` counts there.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from agentloft.sources.events import Change, Edited, Event, ToolCall, ToolResult
from agentloft.transcripts.file_names import may_be_same
from agentloft.transcripts.transcript import LONGEST_STRETCH, Item, Transcript

MOST_OPEN_CALLS = 100
# How many rows before a script another one may have begun that runs beside it.
NEIGHBOURS = 10


class Settled(NamedTuple):
    """Changes whose fate has just become known, the call that made them, and the item that holds their lines."""

    changes: list[Change]
    call: Item | None
    source: Item


class Line(NamedTuple):
    """Of a log. One that can say nothing of an edit is not decoded, and has no items."""

    end: int
    size: int
    items: list[Item]
    settled: list[Settled]


@dataclass
class _OpenCall:
    item: Item
    call: ToolCall
    # What it asked for, and no `Edited` has told of.
    unreported: list[Change]
    has_report: bool = False

    def changes_at_end(self, result: ToolResult) -> list[Change]:
        """Those whose fate only the result tells."""
        if result.failed:
            return [replace(each, failed=True) for each in self.unreported]
        if self.has_report or self.call.steps:
            return []
        if result.created:
            return [replace(each, kind="create", lacks_old=False) for each in self.unreported]
        return self.unreported


class UnsettledCalls:
    """The calls that await their results. Given a log's items in order, it says what each one settles."""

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
                return Settled(ended.changes_at_end(event), ended.item, ended.item)
        return None

    def read(self, transcript: Transcript, start: int) -> Iterator[Line]:
        """Takes the items of each line that has one of the source's marks, or the id of an open call."""
        for end, line in transcript.store.forward(start):
            is_wanted = any(map(line.__contains__, (*transcript.edit_marks, *map(str.encode, self._calls))))
            items = transcript.items_on(start, line) if is_wanted else []
            yield Line(end, len(line), items, [settled for item in items if (settled := self.take(item))])
            start = end

    def _take_report(self, item: Item, edited: Edited) -> Settled:
        maker = self._maker_of(edited)
        if maker is None:
            return Settled(edited.changes, None, item)
        maker.has_report = True
        maker.unreported = [each for each in maker.unreported if not _tells_of(edited, each)]
        # Only the call says this.
        everywhere = any(each.everywhere for each in maker.call.changes)
        return Settled([replace(each, everywhere=everywhere) for each in edited.changes], maker.item, item)

    def _maker_of(self, edited: Edited) -> _OpenCall | None:
        """A report that names no call is of the script that asked for its file, or else of the last one."""
        if edited.id is not None:
            return self._calls.get(edited.id)
        scripts = [each for each in self._calls.values() if each.call.steps]
        askers = (each for each in scripts if any(_tells_of(edited, asked) for asked in each.unreported))
        return next(askers, scripts[-1] if scripts else None)


def as_applied(transcript: Transcript, item: Item) -> Event:
    """The item's event. If that is a call which has ended, its changes are those that the log then told of."""
    call = item.event
    if not isinstance(call, ToolCall) or not _may_edit(transcript, call):
        return call
    changes, has_ended = _settled_changes(transcript, item, call)
    if not changes and (call.steps or not has_ended):
        return call
    # Of a command that held a patch, the command is still to be shown.
    return replace(call, changes=changes, does_more=call.does_more or not (call.changes or call.parts))


def _settled_changes(transcript: Transcript, item: Item, call: ToolCall) -> tuple[list[Change], bool]:
    """Reads on to the call's result, and also says whether that was found."""
    calls, changes, bytes_read = UnsettledCalls(), [], 0
    start = transcript.before(item.offset, NEIGHBOURS).start if call.steps and call.changes else item.offset
    for line in calls.read(transcript, start):
        for settled in line.settled:
            if settled.call and settled.call.key == item.key:
                changes += settled.changes
        if line.end > item.offset:
            bytes_read += line.size
            if call.id not in calls or bytes_read > LONGEST_STRETCH:
                break
    return changes, call.id not in calls


def _may_edit(transcript: Transcript, call: ToolCall) -> bool:
    """An agent may take a patch out of a command, and apply it itself."""
    if call.changes:
        return True
    spelling = f"{call.name} {call.input}".encode()
    return any(mark in spelling for mark in transcript.edit_marks)


def _tells_of(edited: Edited, asked: Change) -> bool:
    return any(may_be_same(each.path, asked.path) for each in edited.changes)
