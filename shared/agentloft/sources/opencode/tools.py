"""OpenCode's tools."""

from msgspec.structs import replace

from agentloft.sources.actions import ToolTable, action, describe, describe_patch, questions_in
from agentloft.sources.diffs import hunks_of
from agentloft.sources.events import Change, ToolCall
from agentloft.sources.records import Record, children, text

TOOLS: ToolTable = {
    "read": ("read", ("filePath",)),
    "list": ("read", ("path",)),
    "edit": ("edit", ("filePath",)),
    "multiedit": ("edit", ("filePath",)),
    "write": ("edit", ("filePath",)),
    "bash": ("run", ("command",)),
    "glob": ("search", ("pattern",)),
    "grep": ("search", ("pattern",)),
    "codesearch": ("web", ("query",)),
    "websearch": ("web", ("query",)),
    "webfetch": ("web", ("url",)),
    "task": ("delegate", ("description", "prompt")),
    "question": ("ask", ()),
    "todowrite": ("plan", ()),
    "todoread": ("plan", ()),
}
PATCHING_TOOLS = "apply_patch", "patch"
PLAN_QUESTION = "Switch to the build agent and carry out the plan?"


def tool_call(tool_id: str, name: str, arguments: Record) -> ToolCall:
    # The calls of one response run side by side.
    call = ToolCall(tool_id, name, action("ask", None, PLAN_QUESTION), arguments, unordered=True)
    if name in PATCHING_TOOLS:
        call.action, call.changes = describe_patch(text(arguments, "patchText"))
    elif name != "plan_exit":
        # An MCP tool's name follows its server's after a single underscore.
        call.action = describe(TOOLS, name.replace("agentloft_", "agentloft__", 1), arguments)
        call.changes = _asked_changes(name, call.action.subject or "", arguments) if call.action.kind == "edit" else []
    call.asks_user = call.action.kind == "ask"
    if call.asks_user:
        questions = zip(questions_in(arguments), children(arguments, "questions"), strict=True)
        call.questions = [replace(question, multiple=logged.get("multiple") is True) for question, logged in questions]
    return call


def logged_changes(call: ToolCall, metadata: Record) -> list[Change]:
    """Of a call that has completed. `write` logs none."""
    if files := children(metadata, "files") if call.name in PATCHING_TOOLS else []:
        return [_patched_file(each) for each in files]
    diffs = [text(each, "diff") for each in children(metadata, "results") or [metadata]]
    if call.name in PATCHING_TOOLS or len(diffs) != len(call.changes) or not all(diffs):
        return []
    return [replace(asked, patch=hunks_of(diff)) for asked, diff in zip(call.changes, diffs, strict=True)]


def _asked_changes(name: str, path: str, arguments: Record) -> list[Change]:
    if name == "write":
        return [Change.writing(path, text(arguments, "content"))]
    return [
        Change.replacing(path, text(edit, "oldString"), text(edit, "newString"), edit.get("replaceAll"))
        for edit in children(arguments, "edits") or [arguments]
    ]


def _patched_file(file: Record) -> Change:
    patch, moved_to = hunks_of(text(file, "patch", "diff")), text(file, "movePath") or None
    change = Change(text(file, "filePath"), patch=patch, moved_to=moved_to)
    if file.get("type") == "delete":
        change.kind = "delete"
    elif file.get("type") == "add":  # it does not look whether the file is there
        change.kind, change.lacks_old = "write", True
    return change
