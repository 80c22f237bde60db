"""A transcript in a terminal. Nothing in a log is taken as markup, and no escape in it gets through."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from agentloft.cli.output.requests import DIFF_STYLES
from agentloft.core.clock import EARLIEST, LATEST, moment_or_none
from agentloft.core.text import counted, one_line, printable, shorten
from agentloft.core.transcripts import Entry
from agentloft.sources.events import Compaction, Fork, Prompt, Reply, SubagentStarted, ToolCall, ToolResult, TurnEnded
from agentloft.transcripts.edits import UnsettledCalls
from agentloft.transcripts.export import STOPS
from agentloft.transcripts.passages import Passage, diff_passage, fork_text, gist_of
from agentloft.transcripts.transcript import Item

LONGEST_TEXT = 16_000
RESULT_LINES = 3
DIFF_LINES = 12
COMPACTED = "--- context compacted ---"


class TranscriptPrinter:
    """Reasoning and injected context are left out, and of a result or a diff only the first lines are shown."""

    def __init__(self) -> None:
        from rich.console import Console

        self._console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._children: set[str | None] = set()
        # By id: the calls that await their results, as they were printed.
        self._calls: dict[str, str] = {}
        self._last_call = ""
        self._open = UnsettledCalls()
        # Of a remote, by id: the edits that await their results.
        self._edits: dict[str | None, Entry] = {}

    def heading(self, session_id: str) -> None:
        self._print(f"==> {one_line(session_id)} <==", "dim")

    def items(self, items: Iterable[Item]) -> None:
        for item in items:
            if settled := self._open.take(item):
                call = settled.call and settled.call.event
                self._diffs(call.id if isinstance(call, ToolCall) else "", map(diff_passage, settled.changes))
            match event := item.event:
                case Prompt():
                    self._prompt(event.text, moment_or_none(item.at))
                case Reply():
                    self._print(_cut(event.text))
                case ToolCall():
                    self._call(event.id, event.name, gist_of(event))
                case ToolResult():
                    self._result(event)
                case SubagentStarted():
                    self._subagent(event.child)
                case TurnEnded():
                    self._stop(event.outcome, event.message or "")
                case Fork():
                    self._print(f"--- {fork_text(event)} ---", "dim")
                case Compaction():
                    self._print(COMPACTED, "dim")

    def entries(
        self, entries: Iterable[Entry], text_of: Callable[[Entry], str], diffs_of: Callable[[Entry], list[Passage]]
    ) -> None:
        """The same, from a remote's page of entries."""
        for entry in entries:
            match entry.kind:
                case "prompt":
                    self._prompt(text_of(entry), entry.at)
                case "reply":
                    self._print(_cut(text_of(entry)))
                case "tool":
                    self._call(entry.tool_id or "", entry.tool or "", one_line(entry.text))
                    if entry.activity and entry.activity.kind == "edit":
                        self._edits[entry.tool_id] = entry
                case "result":
                    if edit := self._edits.get(entry.tool_id):
                        self._diffs(entry.tool_id or "", diffs_of(edit))
                        del self._edits[entry.tool_id]
                    self._result(ToolResult(entry.tool_id or "", text_of(entry), entry.failed))
                case "subagent":
                    self._subagent(entry.child)
                case "stop":
                    self._stop(entry.outcome or "", entry.text)
                case "fork":
                    self._print(f"--- {fork_text(Fork(entry.child or '', entry.failed))} ---", "dim")
                case "compaction":
                    self._print(COMPACTED, "dim")

    def _prompt(self, text: str, at: datetime | None) -> None:
        is_dated = at and EARLIEST <= at.replace(tzinfo=UTC).timestamp() < LATEST
        self._print(f"\n{at.astimezone():%Y-%m-%d %H:%M}" if at and is_dated else "", "dim")
        self._print("\n".join(f"> {line}" for line in _cut(text).split("\n")) + "\n", "bold")

    def _call(self, tool_id: str, name: str, gist: str) -> None:
        self._last_call, self._calls[tool_id] = tool_id, f"{one_line(name)} {gist}".rstrip()
        self._print(f"  * {self._calls[tool_id]}", "cyan")

    def _subagent(self, child: str | None) -> None:
        if child not in self._children:
            self._children.add(child)
            self._print(f"    subagent {one_line(child or '')}", "dim")

    def _stop(self, outcome: str, words: str) -> None:
        self._print(f"{STOPS.get(outcome, 'Stopped')}. {one_line(words, 600)}".rstrip(), "red")

    def _result(self, result: ToolResult) -> None:
        lines = [line for line in result.text.split("\n") if line.strip()]
        shown = ["failed"] * result.failed + [one_line(line, 160) for line in lines[:RESULT_LINES]]
        if len(lines) > RESULT_LINES:
            shown.append(f"… {counted(len(lines) - RESULT_LINES, 'more line')}")
        if shown:
            self._name_call(result.id)
        self._calls.pop(result.id, None)
        for line in shown:
            self._print(f"    {line}", "red" if result.failed else "dim")

    def _diffs(self, tool_id: str, diffs: Iterable[Passage]) -> None:
        for diff in diffs:
            self._name_call(tool_id)
            self._print(f"    {one_line(diff.heading, 600)}", "bold")
            lines = diff.text.split("\n") if diff.text and "failed" not in diff.remarks else []
            for line in lines[:DIFF_LINES]:
                self._print(f"    {shorten(line, 160)}", DIFF_STYLES.get(line[:1]))
            if len(lines) > DIFF_LINES:
                self._print(f"    … {counted(len(lines) - DIFF_LINES, 'more line')}", "dim")

    def _name_call(self, tool_id: str) -> None:
        """Calls that run side by side end in any order."""
        if (call := self._calls.get(tool_id)) and tool_id != self._last_call:
            self._last_call = tool_id
            self._print(f"  result of {call}", "dim")

    def _print(self, text: str, style: str | None = None) -> None:
        self._console.print(printable(text), style=style)


def _cut(text: str) -> str:
    shown, more = printable(text[:LONGEST_TEXT]).strip(), len(text) - LONGEST_TEXT
    return f"{shown}\n… {counted(more, 'more character')}" if more > 0 else shown
