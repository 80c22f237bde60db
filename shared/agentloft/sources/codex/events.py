"""What a Codex rollout's records mean."""

import re
from collections.abc import Callable, Iterator

from agentloft.core.text import base_name, one_line
from agentloft.sources.codex.edits import edited
from agentloft.sources.codex.limits import plan_limits
from agentloft.sources.codex.prompts import user_message
from agentloft.sources.codex.results import readable_output
from agentloft.sources.codex.steps import OpenSteps
from agentloft.sources.codex.tools import Policy, tool_call, web_call
from agentloft.sources.events import (
    Compaction,
    Event,
    EventReader,
    Facts,
    Fork,
    Note,
    PlanOffered,
    Reply,
    StepEnded,
    SubagentEnded,
    SubagentStarted,
    Thought,
    ToolResult,
    TurnEnded,
    TurnStarted,
)
from agentloft.sources.logs import Log
from agentloft.sources.records import Record, child, content_text, count, parse_record, text
from agentloft.sources.usage import LONGEST_TITLE

FAILED_OUTPUT = re.compile(
    r"^(?:Script failed|apply_patch verification failed|approval request failed|patch rejected|aborted(?: by user|$))"
    r'|(?:exited with code|Exit code:|"exit_code":) ?-?[1-9]'
)
# Not one of Codex's: we put it between a fork's inherited records and its own.
FORK_RECORD = "agentloft_fork"


def parent_of(header: Record) -> str | None:
    spawn = child(header, "source", "subagent", "thread_spawn")
    return text(header, "parent_thread_id") or text(spawn, "parent_thread_id") or None


class CodexEvents(EventReader):
    landmarks = (b'"SubAgentActivity"', b'"task_started"', b'"task_complete"', b'"turn_aborted"', b'"turn_context"')
    edit_marks = (b"apply_patch", b'"FileChange"', b'"patch_apply_end"', b'"turn_context"', FORK_RECORD.encode())

    def __init__(self, log: Log, beginning: Callable[[Log], Facts | None] = lambda _: None) -> None:
        super().__init__(log)
        self._beginning = beginning
        self._has_header = False
        self._first_own_ordinal = 0
        self._marks_turns = False
        self._limit_resets_at: float | None = None
        self._policy = Policy()
        self._steps = OpenSteps()

    def events(self, record: Record) -> Iterator[Event]:
        payload = child(record, "payload")
        # A subagent's rollout begins with a copy of its parent's history, down to a false `turn_aborted`.
        if "ordinal" in record and count(record, "ordinal") < self._first_own_ordinal:
            return
        match record.get("type"):
            case "session_meta" if not self._has_header:
                self._has_header = True
                self._first_own_ordinal = count(payload, "subagent_history_start_ordinal")
                yield _header_facts(payload)
            case "turn_context":
                self._policy = Policy.of(payload)
                yield Facts(text(payload, "cwd") or None, model=text(payload, "model") or None)
            case "token_usage_record":
                yield Facts(context_tokens=count(child(payload, "usage"), "input_tokens") or None)
            case "compacted":
                yield Compaction()
            case "response_item":
                yield from self._item(payload)
            case "event_msg":
                yield from self._message(payload)
            case kind if kind == FORK_RECORD:
                yield Fork(f"{self.log.source}:{text(payload, 'origin')}", payload.get("is_missing") is True)

    def facts_beside(self) -> Facts | None:
        return self._beginning(self.log)

    def _item(self, item: Record) -> Iterator[Event]:
        match item.get("type"):
            case "message" if item.get("role") == "assistant":
                yield Reply(content_text(item), maybe_last=not self._marks_turns)
            case "message" if item.get("role") == "user":
                yield from user_message(item)
            case "message" | "agent_message":
                yield Note(content_text(item))
            case "reasoning":
                yield Thought(content_text(item, "summary") or content_text(item))
            case "function_call" | "custom_tool_call" | "local_shell_call":
                self._steps.note_call(call := tool_call(item, self._policy))
                yield call
            case "web_search_call":
                # The server runs it, so it is logged when it is over, and without what it found.
                yield (call := web_call(item, self.at))
                yield ToolResult(call.id, "", failed=item.get("status") == "failed")
            case "function_call_output" | "custom_tool_call_output":
                output = content_text(item, "output") or content_text(child(item, "output"))
                self._steps.note_result(text(item, "call_id"), output)
                failed = bool(FAILED_OUTPUT.search(output[:300]))
                yield ToolResult(text(item, "call_id"), readable_output(output), failed)

    def _message(self, message: Record) -> Iterator[Event]:
        match message.get("type"):
            case "task_started" | "turn_started":
                self._marks_turns = True
                yield Facts(context_window=count(message, "model_context_window") or None)
                yield TurnStarted()
            case "user_message":
                yield TurnStarted()
            case "task_complete" | "turn_complete":
                yield self._failure(error) if (error := child(message, "error")) else TurnEnded(only_if_open=True)
            case "error":
                yield self._failure(message)
            case "turn_aborted":
                yield TurnEnded("interrupted")
            case "token_count":
                yield self._gauges(message)
            case "item_completed":
                yield from self._completed(child(message, "item"))
            case "patch_apply_end":
                yield edited(message)
            case "thread_settings_applied":
                # The user has changed the mode or the model, or resumed the thread. So no plan is on their screen.
                yield PlanOffered(None)

    def _completed(self, item: Record) -> Iterator[Event]:
        thread = text(item, "agent_thread_id")
        if item.get("type") == "FileChange":
            yield edited(item)
        match item.get("type"), item.get("kind"):
            case "SubAgentActivity", "started" | "interacted":
                label = base_name(text(item, "agent_path")) or None
                yield SubagentStarted(text(item, "id") or thread, label, child=thread, background=True)
            case "SubAgentActivity", "completed" | "interrupted" | "failed" | "closed":
                yield SubagentEnded(child=thread)
            case "Plan", _:
                yield PlanOffered(text(item, "text"))
            case _ if step_id := self._steps.take_ended(item):
                yield StepEnded(step_id)

    def _gauges(self, message: Record) -> Facts:
        if self.at and (limits := plan_limits(child(message, "rate_limits"), self.at)):
            spent = [
                each.resets_at.timestamp() for each in limits.windows if each.used_percent >= 100 and each.resets_at
            ]
            self._limit_resets_at = max(spent, default=None)
        info = child(message, "info")
        last = child(info, "last_token_usage")
        return Facts(
            # After a compaction there is only an estimate, in the total.
            context_tokens=count(last, "input_tokens") or count(last, "total_tokens") or None,
            context_window=count(info, "model_context_window") or None,
        )

    def _failure(self, error: Record) -> TurnEnded:
        cause = str(error.get("codex_error_info"))
        if "usage_limit" in cause or "rate_limit" in cause or "429" in cause:
            resets_at = self._limit_resets_at if (self._limit_resets_at or 0) > (self.at or 0) else None
            return TurnEnded("rate_limited", text(error, "message"), resets_at)
        # A refused request's message is the server's whole answer.
        said = text(error, "message")
        return TurnEnded("error", text(child(parse_record(said) or {}, "error"), "message") or said)


def _header_facts(header: Record) -> Facts:
    parent = parent_of(header)
    return Facts(
        folder=text(header, "cwd") or None,
        branch=text(child(header, "git"), "branch") or None,
        title=one_line(base_name(text(header, "agent_path")), LONGEST_TITLE) or None if parent else None,
        parent=parent,
        unannounced=parent is not None,
        remote=text(child(header, "git"), "repository_url") or None,
    )
