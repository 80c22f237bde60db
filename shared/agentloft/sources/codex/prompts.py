"""What the user typed, apart from what Codex and its editors add to a `user` message."""

import re
from collections.abc import Iterator

from agentloft.sources.codex.results import with_exit_code
from agentloft.sources.events import CommandOutput, Note, Prompt
from agentloft.sources.records import Record, child, content_text

# `user` messages that Codex wrote itself, for the versions that do not say so.
HARNESS_TEXT = re.compile(
    r"\s*(?:# AGENTS\.md instructions|<(\w+_(?:context|instructions|notification|reminder)|skill|turn_aborted"
    r"|user_(?:action|shell_command)|hook_prompt|recommended_plugins|(?:codex|realtime)_delegation|model_switch"
    r"|collaboration_mode|external_\w+|permissions instructions)[ >](?=.*</\1>))",
    re.DOTALL,
)
SHELL_COMMAND = re.compile(
    r"<user_shell_command>\n<command>\n(?>(.*?)\n</command>\n<result>\n"
    r"Exit code: (-?\d+)\nDuration: [^\n]*\nOutput:\n)(.*)\n</result>\n</user_shell_command>",
    re.DOTALL,
)
# An editor or the desktop app puts open files, selections and attachments before this.
REQUEST_HEADING = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
# A chat gateway that runs Codex says who wrote.
SENDER = re.compile(r"\[\w+ conversation info: .*\]\n")
IMAGE_TAGS = re.compile(r"<image[^>\n]*>\n\[image\]\n</image>")


def user_message(item: Record) -> Iterator[Note | Prompt | CommandOutput]:
    content = IMAGE_TAGS.sub("[image]", content_text(item))
    is_typed = _is_typed(item)
    if not is_typed and (shell := SHELL_COMMAND.fullmatch(content)):
        command, code, output = shell.groups()
        yield Prompt(f"!{command}", "command")
        yield CommandOutput("", with_exit_code(output, code), failed=code != "0")
    elif is_typed is False:
        yield Note(content)
    # A selection can hold the heading too, so the last one counts.
    elif headings := list(REQUEST_HEADING.finditer(content)):
        yield Note(content[: headings[-1].start()].strip())
        yield Prompt(content[headings[-1].end() :].strip())
    elif sender := SENDER.match(content):
        yield from (Note(sender[0]), Prompt(content[sender.end() :]))
    else:
        yield Prompt(content) if is_typed or not HARNESS_TEXT.match(content) else Note(content)


def _is_typed(item: Record) -> bool | None:
    """None if the log does not say."""
    kinds = child(item, "internal_chat_message_metadata_passthrough").get("content_item_kinds")
    if not kinds or not isinstance(kinds, list) or "unknown" in kinds:
        return None
    return any(str(kind).startswith("user.") for kind in kinds)
