"""One log as a conversation, read in stretches from any place and in either direction."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from agentloft.core.errors import NotFoundError
from agentloft.core.user_messages import message
from agentloft.sources.events import (
    CommandOutput,
    Compaction,
    Edited,
    Event,
    Facts,
    Fork,
    Note,
    Prompt,
    Reply,
    SubagentStarted,
    Thought,
    ToolCall,
    ToolResult,
    TurnEnded,
)
from agentloft.sources.logs import Log, UnreadableLogError
from agentloft.sources.source import Source

# A stretch ends here however little it holds, so that no query keeps the next one waiting.
LONGEST_STRETCH = 8_000_000
FURTHEST_PROMPT = 2_000_000


class Item(NamedTuple):
    """An event that a reader would want to see."""

    offset: int
    number: int
    at: float | None
    event: Event

    @property
    def key(self) -> str:
        return f"{self.offset}.{self.number}"


class Stretch(NamedTuple):
    items: list[Item]
    start: int
    end: int


class Transcript:
    def __init__(self, source: Source, log: Log) -> None:
        self.log = log
        self.store = source.open_whole(log)
        self._reader = source.event_reader(log)
        self.edit_marks = self._reader.edit_marks
        # Where the agent was, by the last line read that says so.
        self.folder: str | None = None
        try:
            # The first line says how to read the rest, such as how much was copied from a parent.
            self.items_on(0, self.store.line_at(0))
        except UnreadableLogError:
            self.store.close()
            raise
        self._began_at = self._reader.at if self._reader.copies_predate_header else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    def end(self) -> int:
        """Where the last whole line ends. The agent may be halfway through another."""
        end = self.store.end()
        start, line = next(self.store.backward(end), (0, b"\n"))
        return end if line.endswith(b"\n") else next(self.store.forward(start), (start, b""))[0]

    def before(self, end: int, count: int) -> Stretch:
        lines: list[list[Item]] = []
        start = end = min(end, self.store.end())
        size = 0
        for start, line in self.store.backward(end):
            lines.append(self.items_on(start, line))
            count -= _rows(lines[-1])
            size += len(line)
            if count <= 0 or size > LONGEST_STRETCH:
                break
        else:
            start = 0
        return Stretch([item for items in reversed(lines) for item in items], start, end)

    def after(self, start: int, count: int) -> Stretch:
        items: list[Item] = []
        end, size = start, 0
        for following, line in self.store.forward(start):
            found = self.items_on(end, line)
            items += found
            count -= _rows(found)
            end, size = following, size + len(line)
            if count <= 0 or size > LONGEST_STRETCH:
                break
        return Stretch(items, start, end)

    def start_of_last(self, count: int) -> int:
        start = self.end()
        while count > 0 and start > 0:
            stretch = self.before(start, count)
            start, count = stretch.start, count - _rows(stretch.items)
        return start

    def item(self, key: str) -> Item:
        offset = key.partition(".")[0]
        if offset.isascii() and offset.isdigit() and len(offset) < 18 and int(offset) < self.store.end():
            for item in self.items_on(int(offset), self.store.line_at(int(offset))):
                if item.key == key:
                    return item
        raise NotFoundError(message("session.entryGone", "The log no longer holds that entry. Open the session again."))

    def is_copy(self, item: Item) -> bool:
        """Whether a fork copied it from the session that it was forked from."""
        if isinstance(item.event, ToolCall) and item.event.is_copy:
            return True
        # A log that began after it was last written has seen the clock set back, and its times say nothing.
        return bool(item.at and self._began_at and item.at < self._began_at <= self.log.modified)

    def prompted_before(self, end: int) -> float | None:
        size = 0
        for start, line in self.store.backward(end):
            if prompts := [item for item in self.items_on(start, line) if isinstance(item.event, Prompt)]:
                return prompts[-1].at
            if (size := size + len(line)) > FURTHEST_PROMPT:
                break
        return None

    def items_on(self, offset: int, line: bytes) -> list[Item]:
        events = self._reader.read(line)
        self.folder = next((each.folder for each in events if isinstance(each, Facts) and each.folder), self.folder)
        return [Item(offset, number, self._reader.at, event) for number, event in enumerate(filter(_is_shown, events))]


def _is_shown(event: Event) -> bool:
    match event:
        case Prompt() | Reply() | Thought() | Note() | CommandOutput():
            return bool(event.text) and not event.text.isspace()
        case ToolCall():
            return not event.started
        case TurnEnded():
            # A marker that only closes what a dead process has left open says nothing of the turn before it.
            return event.outcome != "done" and not (event.only_if_open and event.outcome == "interrupted")
        case SubagentStarted():
            return event.child is not None
    return isinstance(event, ToolResult | Edited | Compaction | Fork)


def _rows(items: Iterable[Item]) -> int:
    """What tells how a call ended takes no row of its own."""
    return sum(not isinstance(item.event, ToolResult | Edited) for item in items)
