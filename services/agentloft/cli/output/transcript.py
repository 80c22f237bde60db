"""A transcript in a terminal. Nothing in a log is taken as markup, and no escape in it gets through."""

from collections.abc import Iterable

from agentloft.core.clock import moment
from agentloft.core.text import counted, one_line, printable
from agentloft.sources.events import Compaction, Prompt, Reply, SubagentStarted, ToolCall, ToolResult, TurnEnded
from agentloft.transcripts.export import STOPS
from agentloft.transcripts.passages import gist_of
from agentloft.transcripts.transcript import Item

LONGEST_TEXT = 16_000
RESULT_LINES = 3


class TranscriptPrinter:
    """Reasoning and injected context are left out, and of a tool's result only the first lines are shown."""

    def __init__(self) -> None:
        from rich.console import Console

        self._console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._children: set[str | None] = set()

    def heading(self, session_id: str) -> None:
        self._print(f"==> {one_line(session_id)} <==", "dim")

    def items(self, items: Iterable[Item]) -> None:
        for item in items:
            match event := item.event:
                case Prompt():
                    self._print(f"\n{moment(item.at).astimezone():%Y-%m-%d %H:%M}" if item.at else "", "dim")
                    self._print("\n".join(f"> {line}" for line in _cut(event.text).split("\n")) + "\n", "bold")
                case Reply():
                    self._print(_cut(event.text))
                case ToolCall():
                    self._print(f"  * {one_line(event.name)} {gist_of(event)}".rstrip(), "cyan")
                case ToolResult():
                    self._result(event)
                case SubagentStarted() if event.child not in self._children:
                    self._children.add(event.child)
                    self._print(f"    subagent {one_line(event.child or '')}", "dim")
                case TurnEnded():
                    self._print(f"{STOPS[event.outcome]}. {one_line(event.message or '', 600)}".rstrip(), "red")
                case Compaction():
                    self._print("--- context compacted ---", "dim")

    def _result(self, result: ToolResult) -> None:
        lines = [line for line in result.text.split("\n") if line.strip()]
        shown = ["failed"] * result.failed + [one_line(line, 160) for line in lines[:RESULT_LINES]]
        if len(lines) > RESULT_LINES:
            shown.append(f"… {counted(len(lines) - RESULT_LINES, 'more line')}")
        for line in shown:
            self._print(f"    {line}", "red" if result.failed else "dim")

    def _print(self, text: str, style: str | None = None) -> None:
        self._console.print(printable(text), style=style)


def _cut(text: str) -> str:
    shown, more = printable(text[:LONGEST_TEXT]).strip(), len(text) - LONGEST_TEXT
    return f"{shown}\n… {counted(more, 'more character')}" if more > 0 else shown
