"""Gemini CLI's tools: what a call does, whether it may be asked about, and how it ended."""

import re
from pathlib import Path

from agentloft.sources.actions import ToolTable, action, describe, questions_in
from agentloft.sources.diffs import hunks_of
from agentloft.sources.events import Action, Change, Edited, ToolCall, ToolResult
from agentloft.sources.gemini.project_folders import start_of
from agentloft.sources.records import Record, child, children, count, text

SHELL = "run_shell_command"
LAUNCHING = "invoke_agent"
# A subagent ends with it.
COMPLETING = "complete_task"
# Each asks a model of its own.
WEB_TOOLS = "google_web_search", "web_fetch"
ENDED = "success", "error", "cancelled"
LONGEST_PLAN = 200_000

TOOLS: ToolTable = {
    SHELL: ("run", ("command",)),
    "read_file": ("read", ("file_path", "absolute_path")),
    "read_many_files": ("read", ()),
    "list_directory": ("search", ("dir_path", "path")),
    "glob": ("search", ("pattern",)),
    "grep_search": ("search", ("pattern",)),
    "search_file_content": ("search", ("pattern",)),
    "replace": ("edit", ("file_path",)),
    "write_file": ("edit", ("file_path",)),
    "google_web_search": ("web", ("query",)),
    "web_fetch": ("web", ("url", "prompt")),
    "ask_user": ("ask", ()),
    "write_todos": ("plan", ()),
    "update_topic": ("plan", ("title",)),
    "enter_plan_mode": ("plan", ("reason",)),
    LAUNCHING: ("delegate", ("prompt",)),
    "delegate_to_agent": ("delegate", ("objective", "request", "question")),
    "codebase_investigator": ("delegate", ("objective",)),
    "generalist": ("delegate", ("request",)),
    "cli_help": ("delegate", ("question",)),
}
# A call of another kind may take long with nothing to show for it, while a command beside it is over or queued.
QUICK_KINDS = "run", "read", "search", "edit", "plan"
UNASKED_KINDS = "read", "search", "plan"

_MCP_NAME = re.compile(r"mcp_([^_]+)_(.+)")
_ADDRESS = re.compile(r"https?://\S+")
_WRAPPING = re.compile(r"\A<untrusted_context>\n|(?:\nProcess Group PGID: \S+)?(?:\n</untrusted_context>)?\Z")
_FAILURE = re.compile(r"^Exit Code: [1-9]\d*$", re.MULTILINE)
# The lines about a command follow its output.
ENDING_LENGTH = 200


def has_ended(call: Record) -> bool:
    return call.get("status") in ENDED


def calls_of(logged: list[Record], plans: Path) -> list[ToolCall]:
    """Those of one response. They run side by side, and no result is logged until all have ended."""
    calls = [_call(each, plans) for each in logged]
    are_quick = all(call.action.kind in QUICK_KINDS for call in calls)
    for call in calls:
        if call.action.kind in UNASKED_KINDS and not call.asks_user:
            call.may_prompt = False
        elif call.name == SHELL and are_quick:
            call.may_prompt = True
    return calls


def result_of(call: Record) -> ToolResult:
    responses = [child(part, "functionResponse", "response") for part in children(call, "result")]
    said = "\n".join(filter(None, (text(each, "output", "error") for each in responses)))
    said = _WRAPPING.sub("", said or text(call, "result", "resultDisplay"))
    has_failed = call.get("name") == SHELL and _FAILURE.search(said[-ENDING_LENGTH:]) is not None
    return ToolResult(text(call, "id"), said, has_failed or call.get("status") != "success")


def edits_of(call: Record) -> list[Edited]:
    shown = child(call, "resultDisplay")
    if call.get("status") != "success" or "fileDiff" not in shown:
        return []
    path = text(shown, "filePath") or text(child(call, "args"), "file_path")
    change = Change(path, patch=hunks_of(text(shown, "fileDiff")))
    if shown.get("isNewFile", not shown.get("originalContent")):
        change.kind = "create"
    elif call.get("name") == "write_file":
        change.kind = "write"
    return [Edited(text(call, "id"), [change])]


def _asked_change(name: str, arguments: Record) -> Change:
    path = text(arguments, "file_path")
    if name == "write_file":
        return Change.writing(path, text(arguments, "content"))
    everywhere = arguments.get("allow_multiple") or count(arguments, "expected_replacements") > 1
    return Change.replacing(path, text(arguments, "old_string"), text(arguments, "new_string"), everywhere)


def _call(logged: Record, plans: Path) -> ToolCall:
    name, arguments = text(logged, "name"), child(logged, "args")
    call = ToolCall(text(logged, "id"), name, _action(name, arguments), arguments, unordered=True)
    if call.action.kind == "edit":
        call.changes = [_asked_change(name, arguments)]
    elif call.action.kind == "ask":
        call.asks_user, call.questions = True, questions_in(arguments)
    elif name == "exit_plan_mode":
        file = text(arguments, "plan_filename", "plan_path")
        # Later, the file may hold another plan.
        plan = "" if has_ended(logged) else start_of(plans / file.rpartition("/")[2], LONGEST_PLAN)
        call.action, call.asks_user, call.is_plan = action("plan", None, plan or file), True, True
    return call


def _action(name: str, arguments: Record) -> Action:
    if name == "web_fetch" and (address := _ADDRESS.search(prompt := text(arguments, "url", "prompt"))):
        return action("web", describe(TOOLS, name, {"url": address[0]}).target, prompt)
    mcp = _MCP_NAME.fullmatch(name)
    return describe(TOOLS, f"{mcp[1]}__{mcp[2]}" if mcp else name, arguments)
