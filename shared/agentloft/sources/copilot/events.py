"""What Copilot CLI's records mean, for one thread of a file: the session, or the subagent that an `agentId` names.

What the reader remembers decides only statuses. All that a transcript shows comes from one line alone.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from agentloft.sources.copilot.edits import logged_changes
from agentloft.sources.copilot.tools import asked_call, tool_call
from agentloft.sources.copilot.workspace import workspace_of
from agentloft.sources.events import (
    ApprovalAsked,
    ApprovalEnded,
    CommandOutput,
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
from agentloft.sources.logs import Log
from agentloft.sources.records import Record, child, children, count, text

# Kinds that say nothing that another record does not, or nothing about the conversation.
SILENT = re.compile(
    r"(?:model|hook|skill|mcp|permission|external_tool|tool_search|human_response|session\.canvas)\..+"
    r"|(?:session|assistant)\.fusion_\w+|session\.schedule_\w+|subagent\.(?:configured|selected|deselected)"
    r"|system\.message|assistant\.reasoning"
    r"|session\.(?:usage_checkpoint|auto_mode_resolved|autopilot_objective_changed|binary_asset|handoff"
    r"|completion_receipt|context_cleared|model_deselected|mode_notice_delivered|permission_recovery|plan_changed"
    r"|permissions_changed|remote_steerable_changed|request_body_compression_disabled|session_limits_changed"
    r"|truncation|workspace_file_changed|title_changed|import_legacy)"
)
# A message from any other source is one that Copilot adds itself, such as a skill's text.
PROMPTERS = re.compile(r"|user|(?:agent|command|schedule)-.*")
LIMITS = "rate_limit", "quota"
# The errors that stop a prompt, also before its turn has begun.
FAILURES = *LIMITS, "authentication", "authorization", "policy", "context_limit", "query"
SUBAGENT_ENDINGS = "subagent.completed", "subagent.failed"


class CopilotEvents(EventReader):
    landmarks = (
        *(b'"user.message"', b'"toolRequests":[]', b'"assistant.turn_end"', b'"session.task_complete"', b'"abort"'),
        *(b'"session.error"', b'"session.resume"', b'"session.mode_changed"', b'"subagent.'),
    )
    edit_marks = (b'"create"', b'"edit"', b"str_replace_editor", b"apply_patch", b'"cwd"')
    copies_predate_header = True

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._thread = log.name if log.parent else ""
        # True if the last response leaves nothing to do. `assistant.turn_end` follows every response.
        self._is_done = False
        self._is_autopilot = False
        self._is_compacting = False
        # Of the last response's calls, by id.
        self._tool_names: dict[str, str] = {}
        # The calls whose subagents have not ended, and whether each is of a version that Esc does not stop.
        self._launches: dict[str, bool] = {}

    def events(self, record: Record) -> Iterator[Event]:
        kind, agent, data = text(record, "type"), text(record, "agentId"), child(record, "data")
        if kind == "subagent.started":
            yield from self._launch(agent, data)
        elif kind in SUBAGENT_ENDINGS:
            yield from self._ending(agent, data)
        # Older versions marked a subagent's lines only with the call that launched it.
        elif (agent or text(data, "parentToolCallId")) == self._thread:
            yield from (self._session if kind.startswith("session.") else self._conversation)(kind, data)

    def facts_beside(self) -> Facts:
        workspace = workspace_of(self.log.path)
        if self._thread:
            return Facts(workspace.get("cwd"), workspace.get("branch"))
        return Facts(title=workspace.get("name") or workspace.get("summary"))

    def _conversation(self, kind: str, data: Record) -> Iterator[Event]:
        match kind:
            case "user.message":
                self._is_done, self._is_autopilot = False, data.get("agentMode") == "autopilot" and not self._thread
                is_prompt = PROMPTERS.fullmatch(text(data, "source")) and not data.get("isAutopilotContinuation")
                yield Prompt(_with_attachments(data)) if is_prompt else Note(text(data, "content"))
            case "assistant.turn_start":
                self._is_done = False
                # Another process may have closed it.
                yield from (TurnStarted(), Facts(closed=False))
            case "assistant.message":
                yield from self._response(data)
            case "assistant.turn_end":
                yield from [TurnEnded()] if self._is_done else []
                self._is_done = False
            case "abort":
                yield from (SubagentStarted(each, background=True) for each, lasts in self._launches.items() if lasts)
                yield TurnEnded("interrupted")
            case "tool.execution_start":
                call = replace(tool_call(data), started=True)
                # A question that has started is still waiting.
                yield from [] if call.asks_user else [call]
            case "tool.execution_complete":
                yield from self._result(data)
            case "tool.user_requested":
                yield Prompt(f"!{text(child(data, 'arguments'), 'command') or text(data, 'toolName')}", "command")
            case "permission.requested" if not data.get("resolvedByHook"):
                request = child(data, "permissionRequest")
                name = self._tool_names.get(text(request, "toolCallId"), "")
                yield ApprovalAsked(text(data, "requestId"), asked_call(request, name))
            case "permission.completed":
                yield ApprovalEnded(text(data, "requestId"))
            case "system.notification":
                yield Note(re.sub(r"</?system_notification>", "", text(data, "content")).strip())
            case _ if not SILENT.fullmatch(kind):
                self.note_unknown(kind)

    def _session(self, kind: str, data: Record) -> Iterator[Event]:
        match kind.removeprefix("session."):
            case "start":
                yield _place(child(data, "context"), text(data, "selectedModel"))
            case "resume":
                yield from self._resume(data)
            case "shutdown":
                yield Facts(closed=True)
            case "context_changed":
                yield _place(data)
            case "model_change":
                yield Facts(model=text(data, "newModel") or None)
            case "mode_changed":
                self._is_autopilot = data.get("newMode") == "autopilot" and not self._thread
            case "usage_record":
                yield from _context(child(data, "usage"))
            case "task_complete":
                self._is_done = data.get("success") is not False or data.get("outcome") == "blocked"
                yield Reply(text(data, "summary"))
            case "compaction_start":
                self._is_compacting = data.get("trigger") == "manual"
                yield from [TurnStarted()] if self._is_compacting else []
            case "compaction_complete":
                yield from self._compaction(data)
            case "error":
                cause = text(data, "errorType")
                is_limit = cause in LIMITS or data.get("statusCode") == 429
                message = text(data, "message")
                yield TurnEnded("rate_limited" if is_limit else "error", message, only_if_open=cause not in FAILURES)
            case "info" | "warning":
                yield Note(text(data, "message"))
            case _ if not SILENT.fullmatch(kind):
                self.note_unknown(kind)

    def _resume(self, data: Record) -> Iterator[Event]:
        yield from (_place(child(data, "context"), text(data, "selectedModel")), Facts(closed=False))
        if not any(map(data.get, ("sessionWasActive", "continuePendingWork", "alreadyInUse"))):
            # What was under way has died with the last process.
            yield from map(SubagentEnded, self._launches)
            yield TurnEnded("interrupted", only_if_open=True)
            self._launches = {}

    def _compaction(self, data: Record) -> Iterator[Event]:
        if data.get("success") is not False:
            yield from (Compaction(), Facts(context_tokens=count(data, "postCompactionTokens")))
        if self._is_compacting:
            self._is_compacting = False
            yield TurnEnded()

    def _response(self, data: Record) -> Iterator[Event]:
        calls = [tool_call(each) for each in children(data, "toolRequests")]
        self._tool_names = {call.id: call.name for call in calls}
        # Autopilot prompts itself again, unless it has reached its limit. It does not log that.
        self._is_done = not calls and not self._is_autopilot
        yield Facts(model=text(data, "model") or None)
        if thought := text(data, "reasoningText"):
            yield Thought(thought)
        yield Reply(text(data, "content"), maybe_last=not calls and self._is_autopilot)
        for call in calls:
            yield call
            if call.name == "task":
                yield SubagentStarted(call.id, call.action.detail)

    def _result(self, data: Record) -> Iterator[Event]:
        tool_id = text(data, "toolCallId")
        output = text(child(data, "result"), "content") or text(child(data, "error"), "message")
        failed = data.get("success") is False or count(child(data, "shellExecution"), "exitCode") > 0
        if data.get("isUserRequested") is True:
            yield CommandOutput("", output, failed)
            return
        if tool_id in self._launches and not failed:
            yield SubagentStarted(tool_id, background=True)  # the user may have sent it there
        if not failed and (changes := logged_changes(data)):
            yield Edited(tool_id, changes)
        yield ToolResult(tool_id, output, failed)

    def _launch(self, agent: str, data: Record) -> Iterator[Event]:
        tool_id, kind = text(data, "toolCallId"), text(data, "agentType")
        # Older versions describe the kind of agent, and not its task.
        label = text(data, "agentDescription" if kind else "agentDisplayName") or None
        if agent and agent == self._thread:
            yield Facts(model=text(data, "model") or None, title=label, tool_id=tool_id)
            yield TurnStarted()
        elif text(data, "parentId") == self._thread:
            self._launches[tool_id] = "executionMode" in data
            yield SubagentStarted(
                tool_id,
                label,
                kind or text(data, "agentName") or None,
                agent or None,
                data.get("executionMode") == "background",
            )

    def _ending(self, agent: str, data: Record) -> Iterator[Event]:
        if agent and agent == self._thread:
            yield TurnEnded("interrupted" if data.get("cancelled") else "done", only_if_open=not data.get("cancelled"))
        else:
            self._launches.pop(tool_id := text(data, "toolCallId"), None)
            yield SubagentEnded(tool_id, agent or None)


def _place(context: Record, model: str = "") -> Facts:
    host, repository = text(context, "repositoryHost"), text(context, "repository")
    remote = f"https://{host}/{repository}" if host and repository else None
    return Facts(text(context, "cwd") or None, text(context, "branch") or None, model or None, remote=remote)


def _context(usage: Record) -> Iterator[Facts]:
    """A request on the side, such as an MCP server's, has another context."""
    if text(usage, "interactionType") in ("", "conversation-agent", "conversation-subagent"):
        tokens, window = count(usage, "inputTokens"), count(usage, "maxPromptTokens")
        yield Facts(context_tokens=tokens or None, context_window=window or None)


def _with_attachments(data: Record) -> str:
    """A prompt may be nothing but a picture."""
    names = (text(each, "displayName", "path", "type") for each in children(data, "attachments"))
    return text(data, "content") or " ".join(f"[{name}]" for name in names)
