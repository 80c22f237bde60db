"""All that an event says, as pieces of plain text. The page, the terminal and the export each dress them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec

from agentloft.core.text import joined_lines, one_line
from agentloft.sources.diffs import diff_of
from agentloft.sources.events import Event, Fork, Note, Prompt, Reply, Thought, ToolCall, ToolResult, TurnEnded
from agentloft.sources.records import Record

COMMAND_FIELDS = ("command", "cmd")


class Passage(NamedTuple):
    kind: Literal["text", "markdown", "code", "diff"]
    text: str
    title: str | None = None
    language: str = ""


def passages(event: Event) -> list[Passage]:
    match event:
        case Reply() | Thought():
            return [Passage("markdown", event.text)]
        case Prompt() | Note():
            return [Passage("text", event.text)]
        case ToolResult():
            return [Passage("code", event.text)]
        case TurnEnded():
            return [Passage("text", event.message or "")]
        case Fork():
            return [Passage("text", fork_text(event))]
        case ToolCall():
            return list(_tool_input(event))
    return []


def command_of(call: ToolCall) -> str:
    """Unlike `Action.detail`, this is never cut. Of a script, it is the commands in it, as the shell gets them."""
    if call.commands is not None:
        return call.commands
    if isinstance(call.input, str):
        return call.input
    return next((value for name in COMMAND_FIELDS if isinstance(value := call.input.get(name), str)), "")


def gist_of(call: ToolCall) -> str:
    detail, target = call.action.detail or "", call.action.target
    # Of a script that only calls a tool, the tool's name says more.
    return joined_lines(target if target and detail == call.input else detail)


def fork_text(fork: Fork) -> str:
    if fork.is_missing:
        return "The earlier turns are missing: the log that held them is gone or cannot be read."
    return f"Forked here from {one_line(fork.origin)}. The cost of the turns above counts there."


def _tool_input(call: ToolCall) -> Iterator[Passage]:
    diffs = [Passage("diff", text, change.path) for change in call.changes if (text := diff_of(change))]
    yield from diffs
    if isinstance(call.input, str):
        for part in call.parts:
            yield from _arguments(part)
        if not (diffs or call.parts) or call.does_more:
            yield Passage("code", call.input, language=call.language)
    elif not diffs:
        yield from _arguments(call.input)


def _arguments(arguments: Record) -> Iterator[Passage]:
    rest = dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, str) and (name in COMMAND_FIELDS or "\n" in value):
            is_command = name in COMMAND_FIELDS
            yield Passage("code", rest.pop(name), None if is_command else name, "bash" if is_command else "")
    if rest:
        yield Passage("code", msgspec.json.format(msgspec.json.encode(rest)).decode(), language="json")
