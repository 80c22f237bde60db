"""What the user typed, apart from what Claude Code and its front ends add to a `user` row."""

import html
import re

from agentloft.sources.events import CommandOutput, Prompt
from agentloft.sources.records import Record, child, text

# Text that the user did not write. It decides only where a row does not say who wrote it.
HARNESS_TEXT = re.compile(
    r"\s*(<(command-(name|message)>|local-command-|bash-(input|stdout|stderr|notification)>|system-reminder|ide_"
    r"|user-prompt-|fork-)|Caveat: The messages below)"
)
# An editor or the desktop app puts these before what was typed, in blocks of their own or in the same text.
CONTEXT = re.compile(r"\s*<(system-reminder|ide_\w+|uploaded_files)>.*?</\1>\s*", re.DOTALL)
SLASH_COMMAND = re.compile(
    r"\s*(?P<message><command-message>[^<]*</command-message>\s*)?<command-name>/?(?P<name>[^<]+)<"
)
SHELL_COMMAND = re.compile(r"\s*<bash-input>(.*)</bash-input>\s*", re.DOTALL)
OUTPUT = re.compile(r"<((?:bash|local-command)-std(?:out|err))>(.*?)(?:</\1>|\Z)", re.DOTALL)
# For the rows of older versions, which do not say that Claude Code ran a command itself.
BUILT_IN = re.compile(
    "add-dir|agents|clear|compact|config|context|cost|doctor|effort|exit|export|fast|help|hooks|ide|login|logout|mcp"
    "|memory|model|permissions|plugin|rename|resume|rewind|status|theme|usage"
)


def split_typed(row: Record, parts: list[str]) -> tuple[list[str], str]:
    """From the texts of a row's blocks: those that were added, and the rest."""
    added: list[str] = []
    typed: list[str] = []
    for part in parts:
        start = 0
        while context := CONTEXT.match(part, start):
            start = context.end()
        added += [part[:start]] if start else []
        rest = part[start:]
        is_added = HARNESS_TEXT.match(rest) and not _is_human(row) and not command_in(row, rest)
        (added if is_added else typed).append(rest)
    return added, "\n".join(filter(None, typed))


def command_in(row: Record, content: str) -> Prompt | CommandOutput | None:
    """A `/` or `!` command as it was typed, or what one printed."""
    if text(row, "promptSource") == "typed":
        return None
    if slash := SLASH_COMMAND.match(content):
        arguments = content.partition("<command-args>")[2].rpartition("</command-args>")[0]
        typed = f"/{slash['name']} {arguments.strip()}".strip()
        # One that the model answers has its message first.
        if slash["message"] or _is_human(row):
            return Prompt(typed)
        if row.get("rowSource") == "local" or row.get("type") == "system" or BUILT_IN.fullmatch(slash["name"]):
            return Prompt(typed, "control")
        # The rows of built-in commands are indented. Should the model answer after all, its rows start the turn.
        return Prompt(typed, "command" if "</command-name>\n " in content else "request")
    if shell := SHELL_COMMAND.fullmatch(content):
        return Prompt(f"!{shell[1]}", "command")
    if OUTPUT.match(content):
        streams = (html.unescape(each) if tag.startswith("bash") else each for tag, each in OUTPUT.findall(content))
        return CommandOutput("", "\n".join(filter(None, streams)))
    return None


def _is_human(row: Record) -> bool:
    return child(row, "origin").get("kind") == "human"
