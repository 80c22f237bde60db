"""Which texts of a transcript are searched, and what counts as a match."""

import re
from collections.abc import Iterator

from msgspec import Struct

from agentloft.core.clock import moment_or_none
from agentloft.core.text import printable
from agentloft.core.transcripts import EntryKind, Hit
from agentloft.sources.events import Prompt, Reply, ToolCall
from agentloft.transcripts.passages import command_of
from agentloft.transcripts.transcript import Item

CONTEXT_BEFORE, CONTEXT_AFTER = 40, 120
# Phones and models curl their quotes. `lower` makes two letters of İ, and knows two sigmas. SQLite stops at a NUL.
_ALIKE = {"\n": " ", "\t": " ", "\0": " ", "\u2018": "'", "\u2019": "'", "“": '"', "”": '"', "İ": "i"}


class Searchable(Struct, array_like=True):
    """An entry, with only what a search needs of it."""

    offset: int
    number: int
    kind: EntryKind
    at: float | None
    texts: list[str]

    def hit(self, wanted: str) -> Hit | None:
        """Its first match of a text that is `folded`."""
        for text in self.texts:
            if (start := folded(text).find(wanted)) >= 0:
                end = start + len(wanted)
                before = "…" * (start > CONTEXT_BEFORE) + text[max(0, start - CONTEXT_BEFORE) : start]
                after = text[end : end + CONTEXT_AFTER] + "…" * (len(text) > end + CONTEXT_AFTER)
                pieces = (re.sub(r"\s+", " ", printable(each)) for each in (before, text[start:end], after))
                return Hit(f"{self.offset}.{self.number}", self.kind, moment_or_none(self.at), *pieces)
        return None


def searchables(items: list[Item]) -> Iterator[Searchable]:
    for offset, number, at, event in items:
        match event:
            case Prompt():
                yield Searchable(offset, number, "prompt", at, [event.text])
            case Reply():
                yield Searchable(offset, number, "reply", at, [event.text])
            case ToolCall() if texts := _texts_of(event):
                yield Searchable(offset, number, "tool", at, texts)


def folded(text: str) -> str:
    """Without the differences that a search ignores. Each character keeps its place."""
    for old, new in _ALIKE.items():
        text = text.replace(old, new)
    return text.lower().replace("ς", "\u03c3")


def _texts_of(call: ToolCall) -> list[str]:
    command = command_of(call) if call.action.kind == "run" or call.commands else ""
    texts: list[str] = []
    for text in command, call.action.subject, *(change.path for change in call.changes):
        if text and not any(text in earlier for earlier in texts):
            texts.append(text)
    return texts
