"""What came of each tool call. Calls that run side by side are logged first, and their results after them all."""

from collections.abc import Iterator

from agentloft.sources.events import SubagentStarted, ToolCall, ToolResult
from agentloft.transcripts.transcript import Item, Transcript

# Some calls never get a result, so the search for one must end.
ITEMS_AHEAD, STRETCHES_AHEAD = 200, 10


class Outcomes:
    """The results and subagents of the calls among some items."""

    def __init__(self, items: list[Item]) -> None:
        self._by_call: dict[str, list[Item]] = {}
        # The key of the latest call with each id. Some model servers use an id again.
        self._calls: dict[str, str] = {}
        self._unanswered: set[str] = set()
        for item in items:
            if isinstance(call := item.event, ToolCall):
                self._calls[call.id] = item.key
                self._unanswered.add(call.id)
            else:
                self._take(item)

    def read_on(self, transcript: Transcript, start: int) -> None:
        """Look beyond the items for the results that they lack."""
        for _ in range(STRETCHES_AHEAD):
            if not self._unanswered:
                return
            items, _, start = transcript.after(start, ITEMS_AHEAD)
            for item in items:
                if isinstance(call := item.event, ToolCall):
                    self._calls.pop(call.id, None)
                    self._unanswered.discard(call.id)
                else:
                    self._take(item)

    def of(self, call: Item) -> list[Item]:
        return self._by_call.get(call.key, [])

    def keys(self) -> Iterator[str]:
        return (item.key for items in self._by_call.values() for item in items)

    def _take(self, item: Item) -> None:
        match item.event:
            case ToolResult(id=call_id):
                self._unanswered.discard(call_id)
            case SubagentStarted(tool_id=call_id):
                pass
            case _:
                return
        if call_id in self._calls:
            self._by_call.setdefault(self._calls[call_id], []).append(item)
