"""Copilot CLI's tool calls, as it logs them and as it asks about them."""

from agentloft.core.model import Option, Question
from agentloft.sources.actions import ToolTable, action, describe, describe_patch
from agentloft.sources.copilot.edits import asked_change
from agentloft.sources.events import Change, ToolCall
from agentloft.sources.records import Record, child, children, text

TOOLS: ToolTable = {
    "view": ("read", ("path",)),
    "create": ("edit", ("path",)),
    "edit": ("edit", ("path",)),
    "str_replace_editor": ("edit", ("path",)),
    "bash": ("run", ("command",)),
    "powershell": ("run", ("command",)),
    "read_bash": ("wait", ()),
    "read_powershell": ("wait", ()),
    "read_agent": ("wait", ()),
    "grep": ("search", ("pattern",)),
    "rg": ("search", ("pattern",)),
    "glob": ("search", ("pattern",)),
    "web_fetch": ("web", ("url",)),
    "web_search": ("web", ("query",)),
    "task": ("delegate", ("description", "name")),
    "write_agent": ("delegate", ("message",)),
    "update_todo": ("plan", ()),
    "report_intent": ("plan", ("intent",)),
    "ask_user": ("ask", ("message", "question")),
    "exit_plan_mode": ("ask", ("summary",)),
}
# What a request says about itself, and not about what is to be approved.
_BOOKKEEPING = "kind", "toolCallId", "approvalKey", "canPersistApproval", "managedApprovalRequired"


def tool_call(request: Record) -> ToolCall:
    """From one of a message's `toolRequests`, or from the record of its start."""
    tool_id, name, arguments = (
        text(request, "toolCallId"),
        text(request, "name", "toolName"),
        child(request, "arguments"),
    )
    if server := text(request, "mcpServerName"):
        return ToolCall(tool_id, name, describe({}, f"{server}__{text(request, 'mcpToolName')}", {}), arguments)
    if name == "apply_patch":
        patch = text(request, "arguments") or text(arguments, "input", "patch")
        patching, changes = describe_patch(patch)
        return ToolCall(tool_id, name, patching, patch, changes)
    only_views = name == "str_replace_editor" and arguments.get("command") == "view"
    doing = describe(TOOLS, "view" if only_views else name, arguments)
    call = ToolCall(tool_id, name, doing, text(request, "arguments") or arguments, unordered=True)
    if doing.kind == "edit":
        before, after = text(arguments, "old_str"), text(arguments, "new_str", "file_text")
        # It refuses to create a file that is there.
        call.changes = [
            Change(doing.subject or "", before, after, kind="create" if "file_text" in arguments else "edit")
        ]
    call.asks_user, call.is_plan = doing.kind == "ask", name == "exit_plan_mode"
    if name == "ask_user":
        call.questions = _questions(doing.subject or "", arguments)
    return call


def asked_call(request: Record, name: str) -> ToolCall:
    """From a `permissionRequest`. `name` is the call's, if that has been logged yet."""
    tool_id, kind = text(request, "toolCallId"), text(request, "kind")
    # One command can be asked about for an address or a file, and then for itself.
    command = text(request, "fullCommandText")

    def about(tool: str, field: str, subject: str) -> ToolCall:
        doing = describe(TOOLS, tool, {field: subject})
        if command and command != subject:
            doing = action(doing.kind, doing.target, f"{subject}\n{command}")
        return ToolCall(tool_id, name or ("bash" if command else tool), doing, request)

    match kind:
        case "shell":
            return about("bash", "command", command)
        case "read":
            return about("view", "path", text(request, "path"))
        case "url":
            return about("web_fetch", "url", text(request, "url"))
        case "write":
            call = about("edit", "path", path := text(request, "fileName"))
            if diff := text(request, "diff"):
                call.changes = [asked_change(path, diff)]
            return call
    tool = text(request, "toolName")
    doing = describe({}, f"{text(request, 'serverName')}__{tool or kind}", {})
    details = {key: value for key, value in request.items() if key not in _BOOKKEEPING}
    arguments = child(request, "args") if kind in ("mcp", "custom-tool") else details
    return ToolCall(tool_id, name or tool or kind, doing, text(request, "args") or arguments)


def _questions(message: str, arguments: Record) -> list[Question]:
    """It asks with a form in JSON Schema. Older versions had one question, with `choices`."""
    form = child(arguments, "requestedSchema", "properties")
    fields = {name: child(form, name) for name in form} or {"": {"enum": arguments.get("choices")}}
    return [
        Question(
            message if len(fields) == 1 else text(field, "title", "description") or name,
            _options(child(field, "items") or field),
            multiple=field.get("type") == "array",
        )
        for name, field in fields.items()
    ]


def _options(field: Record) -> list[Option]:
    listed = field.get("enumNames") or field.get("enum")
    titled = [text(each, "title", "const") for each in children(field, "oneOf") + children(field, "anyOf")]
    return [Option(each) for each in (listed if isinstance(listed, list) else titled) if isinstance(each, str)]
