"""What OpenClaw's events mean. They are the same in its database and in its old files."""

import re
from collections.abc import Iterator

from agentloft.sources.actions import ToolTable, describe, describe_patch, questions_in
from agentloft.sources.events import (
    Compaction,
    Event,
    EventReader,
    Facts,
    Note,
    Prompt,
    SubagentStarted,
    ToolCall,
    TurnEnded,
    TurnStarted,
)
from agentloft.sources.logs import Log
from agentloft.sources.message_entries import (
    EDIT_MARKS,
    changes_of,
    edits_of,
    failure,
    response_content,
    response_facts,
    tool_result,
)
from agentloft.sources.openclaw.backends import backend_of, bound_sessions
from agentloft.sources.records import Record, child, content_text, parse_record, text

# Assistant messages that no model wrote.
LOCAL_MODELS = ("delivery-mirror", "gateway-injected")

TOOLS: ToolTable = {
    "read": ("read", ("path", "file_path")),
    "edit": ("edit", ("path", "file_path")),
    "write": ("edit", ("path", "file_path")),
    "exec": ("run", ("command",)),
    "bash": ("run", ("command",)),
    "process": ("wait", ()),
    "sessions_yield": ("wait", ()),
    "memory_search": ("search", ("query",)),
    "tool_search": ("search", ("query",)),
    "web_search": ("web", ("query",)),
    "web_fetch": ("web", ("url",)),
    "sessions_spawn": ("delegate", ("label", "task")),
    "ask_user": ("ask", ("question",)),
}
# What a chat channel puts before a message: who sent it and where, and the time.
CHAT_CONTEXT = re.compile(
    r"(?:[^\n]{1,80}(?:\(untrusted[^)\n]*\):|⟦openclaw:ctx⟧)\n```json\n.*?\n```\s*)*"
    r"(?:\[\w{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\] *)?",
    re.DOTALL,
)
# What a backend says along the way is copied with the stop reason of a last reply.
REMARK = re.compile(r"-app-server:[^:]+:[^:]+:(commentary|reasoning|async)\b")


class OpenClawEvents(EventReader):
    landmarks = (b"sessions_spawn", b'"role":"user"', b'"stopReason":"stop"')
    edit_marks = EDIT_MARKS

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._forked_at = 0.0
        self._named_session: str | None = None

    def events(self, record: Record) -> Iterator[Event]:
        if (self.at or 0) < self._forked_at:
            return  # copied from the session that this one was forked from
        message = child(record, "message")
        match record.get("type"), message.get("role"):
            case "session", _:
                self._forked_at = self.at or 0 if record.get("parentSession") else 0
                yield Facts(text(record, "cwd") or None)
            case "model_change", _:
                yield Facts(model=text(record, "modelId") or None)
            case "compaction", _:
                yield Compaction()
            case "reset", _:
                yield from (Note("The session was reset."), TurnEnded(), Facts(context_tokens=0))
            case "custom_message", _:
                yield Note(content_text(record))
                if record.get("customType") == "run-failed-before-reply":
                    yield failure(content_text(record), only_if_open=True)
            case "message", "user":
                yield from _user(content_text(message))
            case "message", "toolResult":
                yield from _result(message)
            case "message", "assistant":
                backend = backend_of(None, None, text(message, "idempotencyKey"))
                self._named_session = f"{backend[0]}:{backend[1]}" if backend else self._named_session
                yield from _assistant(message)

    def facts_beside(self) -> Facts | None:
        if self.at is None:
            return None  # the usage pass asks before it reads, and has no use for these
        return Facts(inner_sessions=[*bound_sessions(self.log), *filter(None, [self._named_session])])


def typed_in(content: str) -> str:
    match = CHAT_CONTEXT.match(content)
    return (match and content[match.end() :]) or content


def _user(content: str) -> Iterator[Event]:
    """OpenClaw wraps a subagent's task in words of its own, and wakes its parent with more of them."""
    if not content.startswith("[Subagent Context]"):
        typed = typed_in(content)
        yield from [Note(content.removesuffix(typed))] if typed != content else []
        yield Prompt(typed)
        return
    context, _, task = content.partition("\n[Subagent Task]\n")
    yield Note(context)
    yield Prompt(task.strip()) if task else TurnStarted()


def _assistant(message: Record) -> Iterator[Event]:
    if message.get("model") in LOCAL_MODELS:
        yield Note(content_text(message))
        return
    yield response_facts(message)
    yield from response_content(message, _call_events)
    match message.get("stopReason"):
        case "stop" if REMARK.search(text(message, "idempotencyKey")):
            yield TurnStarted()
        case "stop" | "length":
            yield TurnEnded()
        case "aborted":
            yield TurnEnded("interrupted")
        case "error":
            yield failure(text(message, "errorMessage"), message.get("errorCode"))
        case _:
            yield TurnStarted()


def _call_events(block: Record) -> Iterator[Event]:
    yield (call := _tool_call(block))
    if call.action.kind == "delegate":
        yield SubagentStarted(call.id, call.action.detail)


def _tool_call(block: Record) -> ToolCall:
    tool_id, name, arguments = text(block, "id"), text(block, "name"), child(block, "arguments")
    if name == "tool_call":
        name, arguments = text(arguments, "id").rpartition(":")[2] or name, child(arguments, "args")
    if name == "apply_patch":
        action, changes = describe_patch(text(arguments, "input"))
    else:
        action = describe(TOOLS, name, arguments)
        changes = changes_of(action, arguments)
    asks = action.kind == "ask"
    return ToolCall(tool_id, name, action, arguments, changes, asks, questions_in(arguments) if asks else [])


def _result(message: Record) -> Iterator[Event]:
    result = tool_result(message)
    details = child(message, "details", "result", "details") or child(message, "details")
    if not details and message.get("toolName") == "sessions_spawn":
        details = parse_record(result.text) or {}
    if details.get("status") == "accepted" and (key := text(details, "childSessionKey")):
        yield SubagentStarted(result.id, child=key, background=True)
    yield from edits_of(result, details)
    yield result
