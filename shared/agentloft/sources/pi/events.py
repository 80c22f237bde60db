"""What pi's entries mean."""

import re
from collections.abc import Iterator

from agentloft.sources.events import (
    CommandOutput,
    Compaction,
    Event,
    EventReader,
    Facts,
    Note,
    Prompt,
    SubagentEnded,
    SubagentStarted,
    TurnEnded,
    TurnStarted,
)
from agentloft.sources.logs import Log
from agentloft.sources.message_entries import (
    EDIT_MARKS,
    edits_of,
    failure,
    response_content,
    response_facts,
    tool_result,
)
from agentloft.sources.pi.subagents import runs_in
from agentloft.sources.pi.tools import launches_of, tool_call
from agentloft.sources.records import Record, child, children, content_text, parse_record, text

SILENT_ENTRIES = "thinking_level_change", "usage", "custom", "label"
# `/skill:NAME words` is logged as the skill's whole text, and then the words.
SKILL = re.compile(r'(<skill name="([^"]+)" location="[^"]*">\n.*?\n</skill>)(?:\n\n(.*))?', re.DOTALL)
# What a plan's limit says of its end.
RESET = re.compile(r"Try again in ~(\d{1,6}) min")


class PiEvents(EventReader):
    landmarks = (b'"subagent"', b'"role":"user"', b'"stopReason":"stop"', b'"type":"session_info"')
    edit_marks = EDIT_MARKS
    copies_predate_header = True

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        # By the id of an open call: those that its subagents were given.
        self._launches: dict[str, list[str]] = {}

    def events(self, record: Record) -> Iterator[Event]:
        match kind := record.get("type"):
            case "message":
                yield from self._message(child(record, "message"))
            case "session":
                yield Facts(text(record, "cwd") or None)
            case "model_change":
                yield Facts(model=text(record, "modelId") or None)
            case "session_info":
                yield Facts(chosen_title=text(record, "name"))
            case "compaction":
                yield from (Compaction(), Facts(context_tokens=0))
            case "branch_summary":
                yield Note(text(record, "summary"))
            case "custom_message":
                yield Note(content_text(record))
            case "context_edit":
                yield from [TurnStarted()] if is_retry(record) else []
            case _ if kind not in SILENT_ENTRIES:
                self.note_unknown(kind)

    def _message(self, message: Record) -> Iterator[Event]:
        match role := message.get("role"):
            case "user":
                yield from _user(content_text(message))
            case "assistant":
                yield response_facts(message)
                yield from response_content(message, lambda block: self._call(block, message))
                yield self._ending(message)
            case "toolResult":
                yield from self._result(message)
            case "bashExecution":
                yield Prompt(("!!" if message.get("excludeFromContext") else "!") + text(message, "command"), "command")
                yield CommandOutput("", text(message, "output"), failed=bool(message.get("exitCode")))
            case "custom" | "hookMessage" | "branchSummary" | "compactionSummary":
                yield Note(content_text(message) or text(message, "summary"))
            case _ if role != "system":
                self.note_unknown(f"message/{role}")

    def _call(self, block: Record, response: Record) -> Iterator[Event]:
        yield (call := tool_call(block, response))
        if launches := launches_of(call):
            self._launches[call.id] = [each.tool_id for each in launches]
            yield from launches

    def _result(self, message: Record) -> Iterator[Event]:
        result = tool_result(message)
        for run in runs_in(message, self.log.name):
            yield SubagentStarted(result.id, text(run.result, "task") or None, child=run.name)
        yield from edits_of(result, child(message, "details"))
        yield result
        yield from map(SubagentEnded, self._launches.pop(result.id, []))

    def _ending(self, message: Record) -> TurnStarted | TurnEnded:
        match message.get("stopReason"):
            case "aborted":
                return TurnEnded("interrupted")
            case "error":
                error = text(message, "errorMessage")
                ending = failure(error)
                ending.message = _readable(error)
                if self.at and ending.outcome == "rate_limited" and (reset := RESET.search(error)):
                    ending.resets_at = self.at + int(reset[1]) * 60
                return ending
            case "stop" | "length" if all(each.get("type") != "toolCall" for each in children(message, "content")):
                return TurnEnded()
        return TurnStarted()


def is_retry(record: Record) -> bool:
    """Before it asks again, pi drops the response that has just failed from the context."""
    drops = record.get("type") == "context_edit" and record.get("replacement") is None
    return drops and record.get("targetId") == record.get("parentId")


def _user(content: str) -> Iterator[Event]:
    if skill := SKILL.fullmatch(content):
        yield from (Note(skill[1]), Prompt(f"/skill:{skill[2]} {skill[3] or ''}".rstrip()))
    else:
        yield Prompt(content)


def _readable(error: str) -> str:
    """An HTTP error is logged as its status and its whole body."""
    status, _, body = error.partition(" ")
    words = text(child(parse_record(body) or {}, "error"), "message")
    return f"{status} {words}" if words else error
