"""Where Claude Code keeps a user's MCP servers and status line."""

import re
import shlex
from pathlib import Path
from typing import Any

from agentloft.config_edit import json5
from agentloft.config_edit.config_file import ConfigEntry, FileChange
from agentloft.config_edit.syntax import Table
from agentloft.sources.claude.source import Claude
from agentloft.sources.registration import ENTRY_NAME, Registration, ServerCommand

_VARIABLE = re.compile(r"\w+=")
_OUR_COMMAND = re.compile(
    r"(?:(?:[^\0]*/)?agentloft|[^\0]+\0-P\0-m\0agentloft\.cli)\0statusline(?:\0--wrap\0([^\0]*))?"
)


def registration() -> Registration:
    file = (Claude.path_in("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    return Registration(Claude.name, ConfigEntry(file, json5, ("mcpServers", ENTRY_NAME)), {"type": "stdio"})


def install_status_line(server: ServerCommand) -> FileChange:
    """The user's own command becomes the argument of `--wrap`, and so is never lost."""

    def revised(present: Any) -> Table:
        line = _without_ours(present) or {"type": "command"}
        if not isinstance(line, dict) or line.get("type") != "command" or not isinstance(line.get("command", ""), str):
            raise ValueError("its statusLine is not a command, so we cannot wrap it")
        variables = "".join(f"{name}={shlex.quote(value)} " for name, value in server.variables.items())
        wrapping = ["--wrap", line["command"]] if line.get("command") else []
        return line | {"command": variables + shlex.join([*server.program, "statusline", *wrapping])}

    return _status_line().plan(revised)


def uninstall_status_line() -> FileChange:
    return _status_line().plan(_without_ours)


def _status_line() -> ConfigEntry:
    return ConfigEntry(Claude.main_root() / "settings.json", json5, ("statusLine",))


def _without_ours(line: Any) -> Any:
    command = line.get("command") if isinstance(line, dict) else None
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return line
    while words and _VARIABLE.match(words[0]):
        del words[0]
    if ours := _OUR_COMMAND.fullmatch("\0".join(words)):
        return line | {"command": ours[1]} if ours[1] else None
    return line
