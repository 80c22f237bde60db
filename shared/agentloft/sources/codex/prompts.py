"""What the user typed, apart from what Codex and its editors add to a `user` message."""

import re
from collections.abc import Iterator

from agentloft.sources.events import Note, Prompt
from agentloft.sources.records import Record, content_text

# `user` messages that Codex wrote itself.
HARNESS_TEXT = re.compile(r"\s*(<(\w+_\w+|skill|permissions instructions)[ >]|# AGENTS\.md instructions)")
# An editor or the desktop app puts open files, selections and attachments before this.
REQUEST_HEADING = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
# A chat gateway that runs Codex says who wrote.
SENDER = re.compile(r"\[\w+ conversation info: .*\]\n")
IMAGE_TAGS = re.compile(r"<image[^>\n]*>\n\[image\]\n</image>")


def user_message(item: Record) -> Iterator[Note | Prompt]:
    content = IMAGE_TAGS.sub("[image]", content_text(item))
    # A selection can hold the heading too, so the last one counts.
    if headings := list(REQUEST_HEADING.finditer(content)):
        yield Note(content[: headings[-1].start()].strip())
        yield Prompt(content[headings[-1].end() :].strip())
    elif sender := SENDER.match(content):
        yield from (Note(sender[0]), Prompt(content[sender.end() :]))
    else:
        yield Note(content) if HARNESS_TEXT.match(content) else Prompt(content)
