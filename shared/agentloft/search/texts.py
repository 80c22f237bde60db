"""Which texts of a transcript are searched, and what counts as a match."""

import functools
import re
from collections.abc import Iterator
from unicodedata import normalize

from msgspec import Struct

from agentloft.core.clock import moment_or_none
from agentloft.core.text import encodable, printable
from agentloft.core.transcripts import EntryKind, Hit
from agentloft.sources.events import Prompt, Reply, ToolCall
from agentloft.transcripts.passages import command_of
from agentloft.transcripts.transcript import Item

CONTEXT_BEFORE, CONTEXT_AFTER = 40, 120
# Phones and models curl quotes and vary dashes. `lower` makes two letters of İ, and knows two sigmas.
_ALIKE = {"\u2018": "'", "\u2019": "'", "“": '"', "”": '"', "İ": "i"}
_ALIKE |= dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")
# A keyboard for Chinese or Japanese types ASCII at full width.
_ALIKE |= {chr(code): normalize("NFKC", chr(code)) for code in range(0xFF01, 0xFF5F)}
_UNUSUAL = re.compile(f"[{''.join(_ALIKE)}]")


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
            if wanted in folded(text):
                return self._hit_in(text, wanted)
        return None

    def _hit_in(self, text: str, wanted: str) -> Hit:
        if not (match := _spellings(wanted).search(_evened(text))):
            return self._hit_in(normalize("NFC", text), wanted)
        start, end = match.span()
        before = "…" * (start > CONTEXT_BEFORE) + text[max(0, start - CONTEXT_BEFORE) : start]
        after = text[end : end + CONTEXT_AFTER] + "…" * (len(text) > end + CONTEXT_AFTER)
        pieces = (re.sub(r"\s+", " ", printable(each)) for each in (before, text[start:end], after))
        return Hit(f"{self.offset}.{self.number}", self.kind, moment_or_none(self.at), *pieces)


def searchables(items: list[Item]) -> Iterator[Searchable]:
    for offset, number, at, event in items:
        match event:
            case Prompt():
                yield Searchable(offset, number, "prompt", at, [event.text])
            case Reply():
                yield Searchable(offset, number, "reply", at, [event.text])
            case ToolCall() if texts := _texts_of(event):
                yield Searchable(offset, number, "tool", at, texts)


def phrase_of(typed: str) -> str:
    """What to look for. People put quotes around a phrase, as for a search engine."""
    text = folded(encodable(typed))
    return quoted[1] if (quoted := re.fullmatch(r'" ?([^" ][^"]*?) ?"', text)) else text


def folded(text: str) -> str:
    """Without the differences that a search ignores."""
    return " ".join(_evened(normalize("NFC", text)).split())


def _evened(text: str) -> str:
    """Each character keeps its place. SQLite would stop at a NUL."""
    text = text.replace("\0", " ")
    if text.isascii():
        return text.lower()
    return _UNUSUAL.sub(lambda match: _ALIKE[match[0]], text).lower().replace("ς", "\u03c3")


@functools.lru_cache(maxsize=1)
def _spellings(wanted: str) -> re.Pattern[str]:
    """A `folded` text as it may stand in one that is only `_evened`."""

    def either(letter: str) -> str:
        parts = normalize("NFD", letter)
        return re.escape(letter) if parts == letter else f"(?:{re.escape(letter)}|{re.escape(parts)})"

    return re.compile(r"\s+".join("".join(map(either, word)) for word in wanted.split()))


def _texts_of(call: ToolCall) -> list[str]:
    command = command_of(call) if call.action.kind == "run" or call.commands else ""
    texts: list[str] = []
    for text in command, call.action.subject, *(change.path for change in call.changes):
        if text and not any(text in earlier for earlier in texts):
            texts.append(text)
    return texts
