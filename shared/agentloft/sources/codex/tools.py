"""Codex's tool calls, whether made directly or from inside one JavaScript `exec` call."""

import re
import shlex

from agentloft.sources.actions import ToolTable, action, describe, describe_patch
from agentloft.sources.events import Action, Change, ToolCall
from agentloft.sources.records import Record, child, parse_record, text

TOOLS: ToolTable = {
    "exec_command": ("run", ("cmd",)),
    "shell": ("run", ("command",)),
    "shell_command": ("run", ("command",)),
    "write_stdin": ("wait", ()),
    "wait": ("wait", ()),
    "wait_agent": ("wait", ()),
    "spawn_agent": ("delegate", ("task_name", "message")),
    "followup_task": ("delegate", ("message",)),
    "request_user_input": ("ask", ()),
    "request_user_input_async": ("ask", ()),
    "update_plan": ("plan", ()),
    "view_image": ("read", ("path",)),
    "read_file": ("read", ("file_path", "path")),
    "list_dir": ("search", ("dir_path",)),
    "grep_files": ("search", ("pattern",)),
    "web_search": ("web", ("query",)),
}

_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
_SCRIPTED_CALL = re.compile(r"\btools\.(\w+)\s*\(")
_PROPERTY = re.compile(rf"""\b(\w{{1,40}})["']?\s*:\s*({_STRING})""", re.DOTALL)
_PATCH = re.compile(rf"(?=.\*\*\* Begin Patch){_STRING}", re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-cA-Ce-fE-F][0-9a-fA-F]{3}|.)", re.DOTALL)
MOST_SCRIPTED_CALLS = 20


def tool_call(item: Record) -> ToolCall:
    """From a `function_call`, `custom_tool_call` or `local_shell_call`."""
    name, script = text(item, "name") or "shell", text(item, "input")
    if (namespace := text(item, "namespace")).startswith("mcp__"):
        name = f"{namespace.removesuffix('__')}__{name}"
    arguments = parse_record(text(item, "arguments")) or child(item, "action")
    if isinstance(command := arguments.get("command"), list):
        words = [str(word) for word in command]
        arguments["command"] = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
    if name == "exec":
        described, changes = _describe_script(script)
    elif name == "apply_patch":
        described, changes = describe_patch(script or text(arguments, "input"))
    else:
        described, changes = describe(TOOLS, name, arguments), []
    calls = len(_SCRIPTED_CALL.findall(script)) if name == "exec" else 0
    return ToolCall(
        text(item, "call_id", "id"),
        name,
        described,
        script or arguments,
        changes,
        asks_user=name == "request_user_input",
        language="javascript" if calls else "",
        does_more=calls > 1,
    )


def _describe_script(script: str) -> tuple[Action, list[Change]]:
    """A script is named for its first call, and its detail holds them all. It is read, never run."""
    parts = _SCRIPTED_CALL.split(script, MOST_SCRIPTED_CALLS)[1:]
    actions, changes = [], []
    for name, rest in zip(parts[::2], parts[1::2], strict=True):
        if name == "apply_patch":
            patch = _PATCH.search(rest) or _PATCH.search(script)
            described, patched = describe_patch(_unquote(patch[0]) if patch else "")
            changes += patched
        else:
            arguments = {key: _unquote(value) for key, value in reversed(_PROPERTY.findall(rest))}
            described = describe(TOOLS, name, arguments)
        actions.append(described)
    if not actions:
        return action("run", None, script), []
    detail = "\n".join(each.detail for each in actions if each.detail)
    return action(actions[0].kind, actions[0].target, detail or script), changes


def _unquote(literal: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "t": "\t", "r": ""}.get(code, code)

    return _ESCAPE.sub(unescape, literal[1:-1])
