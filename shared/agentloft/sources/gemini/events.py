"""What Gemini CLI's records mean.

A message is written again, whole, whenever it changes. Status can take that as it is. For a transcript, `transcript.py`
adds to each line which of its parts are new there.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from agentloft.core.clock import parse_time
from agentloft.sources.events import (
    CommandOutput,
    Compaction,
    Event,
    EventReader,
    Facts,
    Note,
    Prompt,
    Reply,
    SubagentStarted,
    Thought,
    ToolCall,
    TurnEnded,
    TurnResumed,
)
from agentloft.sources.gemini.chats import has_lost_header, project_directory
from agentloft.sources.gemini.messages import (
    CONTEXT,
    HistoryCopies,
    is_response,
    is_summary,
    messages_in,
    typed_in,
    words_of,
)
from agentloft.sources.gemini.tools import COMPLETING, LAUNCHING, calls_of, has_ended, result_of
from agentloft.sources.gemini.transcript import NEW_PARTS, part_name
from agentloft.sources.logs import Log
from agentloft.sources.records import Record, child, children, count, parse_record, text

OPERATIONS = "$set", "$patch", "$rewindTo"
CANCELLED = "Request cancelled.", "User cancelled the request."
HALTED = (
    "Agent execution stopped",
    "A potential loop was detected",
    "The session has reached the maximum number of turns",
)
API_ERROR = "[API Error: "
# It follows a failure of any kind, while an `error` may as well be about a slash command or an MCP server.
FAILED = "This request failed."
# What the harness says in the user's name.
INJECTED = (
    "I ran the following shell command:",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "- **Workspace Directories:**",
    "System: ",
    "[System: ",
)
# The price list gives none for the models whose rates depend on the context.
CONTEXT_WINDOW = 1_048_576

_HOOK_CONTEXT = re.compile(r"<hook_context>.*?(?:</hook_context>|\Z)", re.DOTALL)
_SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|\Z)")
_SHELL_COMMAND = re.compile(
    r"I ran the following shell command:\n```sh\n(.*?)\n```"
    r"(?:\n\nThis produced the following result:\n```\n(.*)\n```)?",
    re.DOTALL,
)
_LIMIT = re.compile(
    r'RESOURCE_EXHAUSTED|"code": ?429|request a quota increase|quota limitations|exhausted your|quota exceeded',
    re.IGNORECASE,
)
_RESET = re.compile(r"(?:reset after|retry in) (?:(\d{1,4})h)?(?:(\d{1,4})m(?!s))?(?:(\d{1,6})(?:\.\d+)?s)?")


class GeminiEvents(EventReader):
    landmarks = b'"type":"user","content":[{"text"', LAUNCHING.encode(), b'{"summary"'

    def __init__(self, log: Log, folder_of: Callable[[Log], str | None], call_of: Callable[[Log], str | None]) -> None:
        super().__init__(log)
        self._folder_of, self._call_of = folder_of, call_of
        self._copies = HistoryCopies()
        self._plans = project_directory(log) / (log.root or log.name) / "plans"
        # Of the line that is being read, if it is a transcript's.
        self._new_parts: list[object] | None = None

    def facts_beside(self) -> Facts | None:
        if self.log.parent:
            return Facts(tool_id=call) if (call := self._call_of(self.log)) else None
        return self._in_place_of_header

    @cached_property
    def _in_place_of_header(self) -> Facts | None:
        return Facts(folder=self._folder_of(self.log)) if has_lost_header(self.log) else None

    def events(self, record: Record) -> Iterator[Event]:
        self._new_parts = parts if isinstance(parts := record.get(NEW_PARTS), list) else None
        if "sessionId" in record and "type" not in record:
            self.at = parse_time(record.get("startTime")) or self.at
            yield Facts(folder=self._folder_of(self.log))
        elif "type" not in record and record.keys().isdisjoint(OPERATIONS):
            self.note_unknown(next((name for name in record if name.startswith("$")), None))
        # A subagent's summary is its answer.
        if not self.log.parent and (summary := text(child(record, "$set") or record, "summary")):
            yield Facts(title=summary)
        known_until = self.at or 0
        for message in messages_in(record):
            at = parse_time(message.get("timestamp"))
            is_copy = not self._is_transcript and self._copies.is_copy(message)
            if message is record or self._is_transcript or (at or 0) > known_until:
                self.at = at or self.at
                if not is_copy or is_summary(message):
                    yield from self._message(message)
        self._copies.note(record)

    @property
    def _is_transcript(self) -> bool:
        return self._new_parts is not None

    def _is_new(self, message: Record, part: str, call: Record | None = None) -> bool:
        return self._new_parts is None or part_name(message, part, call) in self._new_parts

    def _message(self, message: Record) -> Iterator[Event]:
        kind = message.get("type")
        if is_response(message):
            yield from self._response(message)
        elif kind not in ("user", "gemini", "info", "warning", "error"):
            self.note_unknown(kind)
        elif kind != "gemini" and self._is_new(message, "text"):
            yield from _user_events(message) if kind == "user" else self._notice(message)

    def _response(self, message: Record) -> Iterator[Event]:
        model, calls, words = text(message, "model"), children(message, "toolCalls"), words_of(message)
        window = CONTEXT_WINDOW if model.startswith("gemini-") else None
        size = count(child(message, "tokens"), "input")
        yield Facts(model=model or None, context_tokens=size or None, context_window=window)
        # A message keeps the time at which it was first written.
        self.at = max(filter(None, (self.at, *(parse_time(each.get("timestamp")) for each in calls))), default=None)
        if not all(map(has_ended, calls)):
            yield TurnResumed()
        if self._is_new(message, "thoughts"):
            for thought in children(message, "thoughts"):
                subject = text(thought, "subject")
                yield Thought(f"**{subject}**\n" * bool(subject) + text(thought, "description"))
        if words and self._is_new(message, "text"):
            yield Reply(words)
        for logged, call in zip(calls, calls_of(calls, self._plans), strict=True):
            yield from self._call(message, logged, call)
        if words and not calls:
            yield TurnEnded()
        # This may be written after the notice that a transcript shows. A subagent goes on after a denial.
        elif {text(each, "status") for each in calls} == {"cancelled"} and not (self.log.parent or self._is_transcript):
            yield TurnEnded("interrupted", only_if_open=True)

    def _call(self, message: Record, logged: Record, call: ToolCall) -> Iterator[Event]:
        label, kind = call.action.subject, text(child(logged, "args"), "agent_name") or call.name
        # One that is first logged as ended opens no turn: a slash command adds its call to the last reply.
        if self._is_new(message, "call", logged) and (self._is_transcript or not has_ended(logged)):
            yield call
            if call.action.kind == "delegate":
                yield SubagentStarted(call.id, label, kind)
        if has_ended(logged) and self._is_new(message, "result", logged):
            if subagent := text(logged, "agentId"):
                yield SubagentStarted(call.id, label, kind, subagent)
            yield (result := result_of(logged))
            if call.name == COMPLETING and not result.failed:
                yield TurnEnded()

    def _notice(self, message: Record) -> Iterator[Event]:
        words = text(message, "content")
        if words.startswith(API_ERROR):
            yield _failure(words, self.at)
        elif words in CANCELLED:
            yield TurnEnded("interrupted", only_if_open=not self._is_transcript)
        elif words.startswith(HALTED):
            yield TurnEnded("interrupted", words, only_if_open=not self._is_transcript)
        elif words.startswith(FAILED):
            yield from () if self._is_transcript else [TurnEnded("error", FAILED, only_if_open=True)]
        elif words:
            yield Note(words)
        elif is_compress_notice(message) and not self._is_transcript:
            yield Compaction(by_user=True)


def is_compress_notice(message: Record) -> bool:
    """What /compress shows has no text, even if it found nothing to gain."""
    return message.get("type") == "info" and message.get("content") == ""


def _user_events(message: Record) -> Iterator[Event]:
    words = _HOOK_CONTEXT.sub("", typed_in(message)).strip()
    if is_summary(message):
        yield Compaction()
        yield Note(words)
    elif shell := _SHELL_COMMAND.fullmatch(words):
        command, output = (re.sub(r"\\([\\`])", r"\1", each or "") for each in shell.groups())
        yield Prompt(f"!{command}", "command")
        yield CommandOutput("", output, failed=output.startswith("Command exited with code"))
    # Older versions logged slash commands, and wrote no parts.
    elif _SLASH_COMMAND.match(text(message, "content")):
        yield Prompt(words, "control")
    elif words.startswith(INJECTED):
        yield Note(words)
    elif words and not words.startswith(CONTEXT):
        yield Prompt(words)


def _failure(words: str, at: float | None) -> TurnEnded:
    inner = words.removeprefix(API_ERROR).rpartition("]")[0] or words
    message = text(child(parse_record(inner) or {}, "error"), "message") or inner
    if not _LIMIT.search(words):
        return TurnEnded("error", message)
    reset = _RESET.search(words)
    hours, minutes, seconds = map(int, reset.groups("0")) if reset else (0, 0, 0)
    wait = hours * 3600 + minutes * 60 + seconds
    return TurnEnded("rate_limited", message, at + wait if at and wait else None)
