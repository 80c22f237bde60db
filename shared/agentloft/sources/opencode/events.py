"""What the entries of a session's outline mean."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from agentloft.core.clock import parse_time
from agentloft.sources.events import (
    Compaction,
    Edited,
    Event,
    EventReader,
    Facts,
    Note,
    Prompt,
    Reply,
    SubagentEnded,
    SubagentStarted,
    Thought,
    ToolResult,
    TurnEnded,
    TurnStarted,
)
from agentloft.sources.opencode.database import title_of
from agentloft.sources.opencode.outline import has_started
from agentloft.sources.opencode.tools import logged_changes, tool_call
from agentloft.sources.records import Record, child, count, text

ABORTED = "MessageAbortedError"
# After these, the model is asked again.
UNFINISHED = "tool-calls", "unknown"
RATE_LIMIT = re.compile(r"\b429\b|rate.?limit|usage.?limit|too many requests", re.IGNORECASE)
# How a parent hears that a subagent in the background has ended.
TASK_END = re.compile(r'<task id="([^"]+)" state="(?:completed|error)">')


class OpenCodeEvents(EventReader):
    landmarks = (b'"role":"user"', b'"tool":"task"', b'"finish":"stop"', b'"error":{', b'"type":"title"')
    edit_marks = (b'edit"', b'"write"', b'patch"')
    copies_predate_header = True

    def events(self, record: Record) -> Iterator[Event]:
        info = child(record, "change", "info")
        match record.get("type"):
            case "session":
                self.at = parse_time(info.get("created")) or self.at
                yield Facts(text(info, "directory") or None)
            case "title":
                yield Facts(title=title_of(text(info, "title")))
            case "message" if info.get("role") == "assistant":
                yield from self._response(record, info)
            case "message":
                self.note_unknown(f"message of {info.get('role')}")
            case "part":
                yield from self._part(record, child(record, "change", "part"))
            case _:
                self.note_unknown(record.get("kind"))

    def _response(self, hints: Record, info: Record) -> Iterator[Event]:
        tokens, is_completed = child(info, "tokens"), bool(child(info, "time").get("completed"))
        context = count(tokens, "input") + sum(count(child(tokens, "cache"), each) for each in ("read", "write"))
        if info.get("summary") is True:
            yield Facts(context_tokens=count(tokens, "output") or None)
        else:
            yield Facts(model=text(info, "modelID") or None, context_tokens=context or None)
        if hints.get("isNew"):
            yield TurnStarted()
        if not is_completed:
            return
        finish, has_tools = info.get("finish"), hints.get("hasTools")
        # Some providers say "stop" after calling tools. With no reason and nothing else, the context has overflowed.
        is_last = finish not in UNFINISHED and not has_tools if finish else context or has_tools
        if error := child(info, "error"):
            yield _failure(error, self.at)
        elif hints.get("wasRefused"):
            yield TurnEnded("interrupted")
        elif "structured" in info or (is_last and not hints.get("goesOn")):
            yield TurnEnded()

    def _part(self, hints: Record, part: Record) -> Iterator[Event]:
        words, role = text(part, "text"), hints.get("role")
        match part.get("type"):
            case "text" if role == "summary" or part.get("synthetic") or part.get("ignored"):
                yield Note(words)
                if role == "user" and (ended := TASK_END.match(words)):
                    yield from (TurnStarted(), SubagentEnded(child=ended[1]))
            case "text":
                yield Prompt(words) if role == "user" else Reply(words)
            case "reasoning":
                yield Note(words) if role == "summary" else Thought(words)
            case "subtask":
                yield Prompt(text(part, "prompt", "description"))
            case "file":
                yield Note(f"Attached {text(part, 'filename', 'mime') or 'a file'}")
            case "compaction":
                yield Compaction(by_user=part.get("auto") is not True)
            case "tool":
                yield from _tool(hints, part)
            case kind:
                self.note_unknown(f"part {kind}")


def _tool(hints: Record, part: Record) -> Iterator[Event]:
    # Some providers number their calls anew in each response, so a call goes by its part's id.
    name, state = text(part, "id") or text(hints, "key"), child(part, "state")
    metadata, call = child(state, "metadata"), tool_call(name, text(part, "tool"), child(state, "input"))
    if hints.get("called"):
        yield call
    if hints.get("started") and has_started(part):
        yield replace(call, started=True)
        if subagent := call.name == "task" and text(metadata, "sessionId"):
            yield SubagentStarted(name, call.action.detail, text(child(state, "input"), "subagent_type"), subagent)
    if hints.get("ended"):
        if metadata.get("background") is True and state.get("status") == "completed":
            yield SubagentStarted(name, background=True)
        failed = state.get("status") == "error" or bool(metadata.get("exit"))
        if not failed and (changes := logged_changes(call, metadata)):
            yield Edited(name, changes)
        yield ToolResult(name, text(state, "output", "error"), failed, created=metadata.get("exists") is False)
        if hints.get("isLate"):
            # A fork copies a message before its parts, so nothing else may follow to end the turn.
            yield TurnEnded(only_if_open=True)


def _failure(error: Record, at: float | None) -> TurnEnded:
    if error.get("name") == ABORTED:
        return TurnEnded("interrupted")
    data = child(error, "data")
    message = text(data, "message") or text(error, "name")
    if not RATE_LIMIT.search(f"{data.get('statusCode')} {message[:500]}"):
        return TurnEnded("error", message)
    wait = text(child(data, "responseHeaders"), "retry-after")
    return TurnEnded("rate_limited", message, at + int(wait) if at and re.fullmatch(r"[0-9]{1,8}", wait) else None)
