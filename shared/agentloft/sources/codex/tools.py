"""Codex's tool calls, whether made directly or from inside one JavaScript `exec` call."""

import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from agentloft.core.calls import short_hash
from agentloft.sources.actions import ToolTable, action, describe, describe_patch, questions_in
from agentloft.sources.codex.scripts import (
    Script,
    constants_in,
    is_lone_patch,
    only_calls,
    patch_in,
    read_script,
    unescaped,
)
from agentloft.sources.codex.web import WEB_TOOL, web_action, web_terms
from agentloft.sources.events import ToolCall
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
    "web_search": ("web", ("query", "url")),
}
# The permission that a command asks for when it stays in the sandbox.
SANDBOXED = ("", "use_default")
# Codex asks about this even there. The user's own rules can add more, which we do not know.
FORCED_REMOVAL = re.compile(r"(?:^|[;&|\n]|\bsudo) *rm +(?:-\w*f|--force)")


class Policy(NamedTuple):
    """Of a turn: which calls the user is asked about."""

    asks: bool = True
    asks_in_sandbox: bool = False
    # Where it may write unasked. Empty if that is nowhere, and None if it is not known.
    folder: str | None = None

    @classmethod
    def of(cls, context: Record) -> "Policy":
        policy = context.get("approval_policy")
        # Under another reviewer, a model decides. It takes its time, and the call has no process meanwhile.
        asks = policy != "never" and text(context, "approvals_reviewer") in ("", "user")
        is_read_only = text(child(context, "sandbox_policy"), "type") == "read-only" or policy == "untrusted"
        return cls(asks, asks and policy == "untrusted", "" if is_read_only else text(context, "cwd") or None)

    def asks_to_write(self, path: str) -> bool:
        if not self.asks or self.folder is None:
            return False
        return not (self.folder and Path(os.path.normpath(Path(self.folder, path))).is_relative_to(self.folder))


def tool_call(item: Record, policy: Policy) -> ToolCall:
    """From a `function_call`, `custom_tool_call` or `local_shell_call`."""
    call_id, name, script = text(item, "call_id", "id"), text(item, "name") or "shell", text(item, "input")
    if (namespace := text(item, "namespace")).startswith("mcp__") or namespace == "web":
        name = f"{namespace.removesuffix('__')}__{name}"
    if name == "exec":
        return _script_call(call_id, script, policy)
    arguments = parse_record(text(item, "arguments")) or child(item, "action")
    if isinstance(command := arguments.get("command"), list):
        arguments["command"] = command_line(command)
    call = _call(call_id, name, arguments, script or text(arguments, "input"), policy)
    call.input, call.asks_user = script or arguments, name == "request_user_input"
    call.questions = questions_in(arguments) if call.asks_user else []
    call.unordered = call.action.kind == "run"
    return call


def web_call(item: Record, at: float | None) -> ToolCall:
    """From a `web_search_call`, which may also open a page or look through one. Most have no id."""
    arguments = child(item, "action")
    described = web_action(arguments)
    return ToolCall(text(item, "id") or f"web {at} {short_hash(str(arguments)):x}", "web_search", described, arguments)


def command_line(command: list[object]) -> str:
    words = [str(word) for word in command]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)


def _call(call_id: str, name: str, arguments: Record, patch: str, policy: Policy) -> ToolCall:
    described, changes = describe_patch(patch) if name == "apply_patch" else (describe(TOOLS, name, arguments), [])
    call = ToolCall(call_id, name, web_action(arguments) if name == WEB_TOOL else described, arguments, changes)
    if described.kind == "run":
        leaves = text(arguments, "sandbox_permissions") not in SANDBOXED or arguments.get("with_escalated_permissions")
        is_dangerous = policy.folder is not None and FORCED_REMOVAL.search(described.detail or "")
        call.may_prompt = bool(policy.asks and (leaves or is_dangerous or policy.asks_in_sandbox)) or None
    elif described.kind == "edit":
        call.may_prompt = any(policy.asks_to_write(change.path) for change in changes) or None
    return call


def _script_call(call_id: str, source: str, policy: Policy) -> ToolCall:
    """A script is named for its first call, and its detail holds them all."""
    script = read_script(source)
    steps = []
    for number, each in enumerate(script.calls):
        patch = patch_in(each.source, source) if each.tool == "apply_patch" else ""
        arguments = web_terms(each.literals()) if each.tool == WEB_TOOL else each.literal_arguments()
        steps.append(step := _call(f"{call_id}:{number}", each.tool, arguments, patch, policy))
        step.is_verbatim = bool(patch) and len(script.calls) == 1 and is_lone_patch(source)
        step.input, step.unordered, step.conditional = (
            each.source,
            script.is_parallel or script.branches,
            script.branches,
        )
    if not steps:
        return ToolCall(call_id, "exec", action("run", None, source), source, may_prompt=False)
    call = _as_shown(call_id, source, script, steps)
    if not script.is_whole or any(step.action.kind in ("run", "edit") and not step.action.subject for step in steps):
        # It computes what it runs, so only the script itself says what that may be.
        whole = ToolCall(f"{call_id}:script", "exec", action("run", None, source), source, call.changes)
        whole.conditional, whole.may_prompt = True, any(step.may_prompt for step in steps) or None
        call.steps = [whole]
    if script.pauses or (call.steps[0].conditional and any(step.action.kind not in ("run", "edit") for step in steps)):
        # Time can then pass with no process, so a step that stands still need not be waiting for the user.
        for step in call.steps:
            step.may_prompt = None
    return call


def _as_shown(call_id: str, source: str, script: Script, steps: list[ToolCall]) -> ToolCall:
    """A reader is also shown a command that is kept in a constant. That is too unsure for the `steps`."""
    constants, actions, parts = constants_in(source), [], []
    for each, step in zip(script.calls, steps, strict=True):
        described, arguments = step.action, {}
        if described.kind == "run":
            arguments = each.named_arguments(constants) | each.literal_arguments()
            described = describe(TOOLS, each.tool, arguments)
        elif each.tool == WEB_TOOL:
            arguments = web_terms(each.literals())
        actions.append(described)
        parts += [arguments] if arguments and described.subject else []
    subjects = "\n".join(each.subject for each in actions if each.subject)
    call = ToolCall(
        call_id, "exec", action(actions[0].kind, actions[0].target, subjects or source), source, steps=steps
    )
    call.changes = [change for step in steps for change in step.changes]
    is_all_shown = script.is_whole and len(parts) + sum(bool(step.changes) for step in steps) == len(steps)
    call.language, call.parts, call.does_more = "javascript", parts, not (is_all_shown and only_calls(source))
    commands = [each.subject for each in actions if each.kind == "run"]
    is_computed = (
        not script.is_whole or None in commands or (call.does_more and any(each.kind == "web" for each in actions))
    )
    call.commands = "\n".join(filter(None, [*commands, unescaped(source) if is_computed else None]))
    return call
