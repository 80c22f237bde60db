"""A tool call in plain words: "Editing cart.py", "Running pytest"."""

import json
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from agentloft.core.calls import short_hash
from agentloft.core.model import ActivityKind, Option, Question
from agentloft.core.text import base_name, one_line, printable, shorten
from agentloft.sources.events import Action, Change, ToolCall
from agentloft.sources.records import Record, children, text

# A tool's kind, and the arguments that may say what it acts on.
ToolTable = Mapping[str, tuple[ActivityKind, tuple[str, ...]]]

LONGEST_DETAIL = 600
LONGEST_TARGET = 48

# With a target, and without.
PHRASES: dict[ActivityKind, tuple[str, str]] = {
    "think": ("Thinking", "Thinking"),
    "read": ("Reading {}", "Reading"),
    "edit": ("Editing {}", "Editing"),
    "run": ("Running {}", "Running a command"),
    "search": ("Searching", "Searching"),
    "web": ("Fetching {}", "Searching the web"),
    "delegate": ("Delegating", "Delegating"),
    "wait": ("Waiting on a task", "Waiting on a task"),
    "ask": ("Asking a question", "Asking a question"),
    "plan": ("Planning", "Planning"),
    "cost": ("Checked its {}", "Checked its cost"),
    "tool": ("Using {}", "Using a tool"),
}
# Neither a log nor the process table shows that such a call has begun.
TRACELESS_KINDS = "web", "tool", "cost"
OWN_TOOLS = {
    "get_token_usage": "token usage",
    "get_cost": "cost",
    "get_budget_status": "budget",
    "estimate_cost": "cost estimate",
    "whoami": "identity",
}

_SETUP = {"cd", "export", "source", ".", "set", "pushd", "unset", "for", "#"}
_WRAPPERS = {"sudo", "env", "time", "timeout", "nice", "nohup", "exec", "npx", "uvx", "bash", "sh", "zsh", "do"}
_RUNNERS = {("uv", "run"), ("poetry", "run"), ("bundle", "exec"), ("pnpm", "exec"), ("python", "-m"), ("python3", "-m")}
_WITH_SUBCOMMANDS = {
    "git",
    "npm",
    "pnpm",
    "yarn",
    "cargo",
    "go",
    "docker",
    "kubectl",
    "gh",
    "pip",
    "uv",
    "make",
    "just",
}
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Update|Add|Delete) File: (.+)$", re.MULTILINE)


def action(kind: ActivityKind, target: str | None = None, subject: str | None = None) -> Action:
    target = one_line(target, LONGEST_TARGET) if target else None
    with_target, without = PHRASES[kind]
    detail = shorten(printable(subject[: LONGEST_DETAIL * 2]).strip(), LONGEST_DETAIL) if subject else None
    return Action(kind, target, with_target.format(target) if target else without, detail, subject or None)


def describe(tools: ToolTable, name: str, arguments: Record) -> Action:
    if name not in tools:
        return _describe_other(name)
    kind, fields = tools[name]
    subject = text(arguments, *fields)
    if kind == "ask":
        subject = "\n".join(each.text for each in questions_in(arguments)) or subject
    targets = {"read": base_name, "edit": base_name, "run": program_of, "web": host_of}
    return action(kind, targets[kind](subject) if kind in targets else None, subject)


def questions_in(arguments: Record) -> list[Question]:
    """The agents' tools for asking all have this shape."""
    return [
        Question(
            text(each, "question", "title"),
            [
                Option(text(option, "label"), text(option, "description") or None)
                for option in children(each, "options")
            ],
            multiple=each.get("multiSelect") is True,
        )
        for each in children(arguments, "questions")
    ]


def signature(call: ToolCall) -> str:
    """Equal for a call as it is logged and as it is asked about, with its defaults or its plan filled in."""
    subject = "" if call.is_plan else call.action.subject or f"{call.name} {json.dumps(call.input, sort_keys=True)}"
    return f"{short_hash(f'{call.action.kind} {subject}'):x}"


def describe_patch(patch: str) -> tuple[Action, list[Change]]:
    """For the `*** Begin Patch` format."""
    parts = _PATCHED_FILE.split(patch.removesuffix("\n").removesuffix("*** End Patch"))[1:]
    changes = [Change(path, patch=body.strip("\n")) for path, body in zip(parts[::2], parts[1::2], strict=True)]
    paths = [change.path for change in changes]
    return action("edit", base_name(paths[0]) if paths else None, "\n".join(paths)), changes


def program_of(command: str) -> str | None:
    """The program that a shell command is about: `pytest` in `cd api && CI=1 uv run pytest -x`."""
    for part in re.split(r"&&|\|\||[;|\n]", command[:LONGEST_DETAIL]):
        words = [word.strip("'\"()") for word in re.sub(r"""\w+=("[^"]*"|'[^']*'|\S*)""", "", part).split()]
        while words:
            if (base_name(words[0]), *words[1:2]) in _RUNNERS:
                del words[:2]
            elif base_name(words[0]) in _WRAPPERS or re.fullmatch(r"-.*|[\d.]*[smh]?", words[0]):
                del words[0]
            else:
                break
        if words and words[0] not in _SETUP and re.fullmatch(r"[\w.+-]+", program := base_name(words[0])):
            has_subcommand = program in _WITH_SUBCOMMANDS and words[1:] and re.fullmatch(r"[a-z][a-z-]*", words[1])
            return f"{program} {words[1]}" if has_subcommand else program
    return None


def host_of(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None


def _describe_other(name: str) -> Action:
    """MCP tools are named `mcp__server__tool` or `server__tool`."""
    server, _, tool = name.rpartition("__")
    if server.endswith("agentloft") and tool in OWN_TOOLS:
        return action("cost", OWN_TOOLS[tool])
    return action("tool", tool)
