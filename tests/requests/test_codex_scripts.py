"""The commands inside Codex's scripts, and the signs by which it is seen to ask about one."""

import json
import subprocess

import pytest

from agentloft.core.presence import Terminal
from agentloft.sources.codex.tools import Policy, tool_call
from agentloft.sources.panes import pane_title
from tests.support.waiting import eventually

ESCALATED = 'sandbox_permissions: "require_escalated"'
ASKING = {"approval_policy": "on-request", "cwd": "/shop"}


def steps(script, context=ASKING):
    return tool_call({"name": "exec", "call_id": "c", "input": script}, Policy.of(context)).steps


@pytest.mark.parametrize(
    "command",
    ["echo 'tools.rm(x)' \\\n\t\"cmd: 'no',\"", "printf '\x1b \U0001f600 小明 \\n'", "grep ')' a && b"],
)
def test_a_command_is_read_exactly(command):
    [step] = steps(f"text(await tools.exec_command({json.dumps({'cmd': command})}));")
    assert (step.action.subject, step.unordered) == (command, False)


@pytest.mark.parametrize("argument", ['"rm " + name', "`rm ${name}`", "name"])
def test_a_computed_command_is_shown_as_its_script(argument):
    script = f"await tools.exec_command({{cmd: {argument}, {ESCALATED}}});"
    [step] = steps(script)
    assert (step.action.subject, step.may_prompt) == (script, None)


def test_a_script_that_is_misread_is_shown_whole():
    script = """await tools.exec_command({cmd: "ls"}); /'/.test(x); await tools.exec_command({cmd: "rm -r data"});"""
    assert [step.action.subject for step in steps(script)] == [script]


@pytest.mark.parametrize(
    ("arguments", "context", "may_prompt"),
    [
        ("", ASKING, False),
        (ESCALATED, ASKING, True),
        ("", {"approval_policy": "untrusted"}, True),
        (ESCALATED, {"approval_policy": "never"}, None),
        (ESCALATED, {**ASKING, "approvals_reviewer": "auto_review"}, None),
    ],
)
def test_the_policy_says_which_commands_are_asked_about(arguments, context, may_prompt):
    [step] = steps(f'await tools.exec_command({{cmd: "make", {arguments}}});', context)
    assert step.may_prompt is may_prompt


@pytest.mark.parametrize(
    ("path", "sandbox", "may_prompt"),
    [("a.py", "workspace-write", None), ("../a.py", "workspace-write", True), ("a.py", "read-only", True)],
)
def test_a_patch_is_asked_about_where_it_may_not_write(path, sandbox, may_prompt):
    patch = json.dumps(f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch")
    [step] = steps(f"await tools.apply_patch({patch});", {**ASKING, "sandbox_policy": {"type": sandbox}})
    assert step.may_prompt is may_prompt


def test_a_script_asks_step_by_step_also_after_it_has_yielded(timeline):
    agent = timeline.agent("codex").appear()
    agent.prompt("Go")

    def write(kind, **payload):
        agent._write((kind, payload))
        timeline.see(agent, after=3)
        return timeline.see(agent, after=3).request

    script = "".join(f'await tools.exec_command({{cmd: "{each}", {ESCALATED}}});' for each in ("one", "two"))
    first = write("response_item", type="custom_tool_call", name="exec", call_id="a", input=script)
    write("response_item", type="custom_tool_call_output", call_id="a", output="Script running with cell ID 1\n")
    write("event_msg", type="item_completed", item={"type": "CommandExecution", "command": ["bash", "-lc", "one"]})
    second = write("response_item", type="function_call", name="wait", call_id="b", arguments='{"cell_id": "1"}')
    assert [(each.text, each.certain) for each in (first, second)] == [("one", True), ("two", True)]


def test_a_title_is_read_from_tmux_only_for_the_panes_own_terminal(tmp_path_factory):
    socket = str(tmp_path_factory.mktemp("t") / "s")
    tmux = ["tmux", "-f", "/dev/null", "-S", socket]
    program = "printf '\\033]2;[ ! ] Action Required\\033\\\\'; cat"
    made = subprocess.check_output([*tmux, "new-session", "-dPF", "#{pane_tty} #{pane_id}", program], text=True)
    try:
        tty, pane = made.split()
        eventually(lambda: pane_title(Terminal(tty, pane, socket)) == "[ ! ] Action Required")
        assert pane_title(Terminal(f"{tty}0", pane, socket)) is None
    finally:
        subprocess.run([*tmux, "kill-server"], check=True)
    assert pane_title(Terminal(tty, pane, socket)) is None
