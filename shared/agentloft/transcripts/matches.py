"""An entry as parts that show a searched text, however far in it is, and whatever the formatting would hide of it."""

import re
from collections.abc import Iterator

from agentloft.core.text import printable
from agentloft.core.transcripts import Node, Part
from agentloft.sources.events import Event, ToolCall
from agentloft.transcripts.entries import part_of
from agentloft.transcripts.markup import LONGEST_MARKDOWN, markdown_with_source
from agentloft.transcripts.passages import Passage, command_of, passages

# As in the page's `match.js`, which must find what is found here.
INLINE_TAGS = frozenset({"a", "code", "em", "s", "span", "strong"})


def parts_showing(event: Event, text: str, limit: int) -> list[Part]:
    """Case is ignored, and any white space stands for any other."""
    pattern = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
    parts = [_part_around(passage, pattern, limit) for passage in passages(event)]
    if isinstance(event, ToolCall) and not any(_shows(part, pattern) for part in parts):
        # JSON escapes some characters, and a diff stands in for the input that it was made from.
        action, paths = event.action, [change.path for change in event.changes]
        spellings = [*paths, action.subject or "", action.detail or "", command_of(event)]
        if spelling := next(filter(pattern.search, map(printable, spellings)), None):
            parts.insert(0, _part_around(Passage("code", spelling), pattern, limit))
    return parts


def _part_around(passage: Passage, pattern: re.Pattern[str], limit: int) -> Part:
    text = printable(passage.text)
    match = pattern.search(text)
    # Of a diff, only the title is searched.
    if match is None or passage.kind == "diff":
        return part_of(passage, limit)
    # A higher limit moves only the end, so that showing more leaves what is being read in its place.
    start = _start_of_stretch(text, match, min(limit, LONGEST_MARKDOWN))
    # Markdown cannot be read from its middle, which may be that of a code block.
    kind = "text" if start and passage.kind == "markdown" else passage.kind
    part = part_of(passage._replace(kind=kind, text=text[start:]), limit)
    part.skipped = start
    if kind == "markdown" and not _shows(part, pattern):
        part.body = markdown_with_source(text[:limit], *match.span())
    return part


def _start_of_stretch(text: str, match: re.Match[str], length: int) -> int:
    """At the start of a line, if one is near."""
    if match.end() <= length:
        return 0
    start = max(0, match.start() - length // 2)
    return text.find("\n", start, min(match.start(), start + length // 4)) + 1 or start


def _shows(part: Part, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(part.title or "") or pattern.search("".join(_texts(part.body))))


def _texts(nodes: list[Node]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, str):
            yield node
        else:
            yield "" if node[0] in INLINE_TAGS else "\n"
            yield from _texts(node[2:])
