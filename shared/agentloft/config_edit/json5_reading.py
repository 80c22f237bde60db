"""JSON5, and so JSON, read into values that remember where they stand in the text."""

import json
import math
import re
from dataclasses import dataclass, field
from typing import Any

_GAP = re.compile(r"(?:[\s\ufeff]+|//[^\r\n\u2028\u2029]*|/\*.*?\*/)*+", re.DOTALL)
_STRING = re.compile(r""""(?:[^"\\\r\n]+|\\\r\n|\\.)*+"|'(?:[^'\\\r\n]+|\\\r\n|\\.)*+'""", re.DOTALL)
_NAME = re.compile(r"(?!\d)(?:[\w$\u0300-\u036f\u200c\u200d]|\\u[0-9a-fA-F]{4})+")
_NUMBER = re.compile(
    r"[+-]?(?:Infinity|NaN|0[xX][0-9a-fA-F]+|(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
)
_WORD = re.compile("true|false|null")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|\r\n|[\r\n\u2028\u2029]|(.))", re.DOTALL)
_ESCAPED = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True))


@dataclass(slots=True)
class Node:
    value: Any
    start: int
    end: int
    # Of an object.
    members: list["Member"] = field(default_factory=list)


@dataclass(slots=True)
class Member:
    key: str
    start: int
    node: Node
    # Where the comma after it stands.
    comma: int | None


def read(text: str) -> Node | None:
    """None for a text of nothing but space and comments."""
    reader = _Reader(text)
    if not reader.peek():
        return None
    node = reader.value()
    if reader.peek():
        raise reader.expected("the end of the file")
    return node


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def peek(self) -> str:
        """Move to the next character that matters, and give it."""
        self._match(_GAP)
        return self._text[self._at : self._at + 1]

    def expected(self, what: str) -> ValueError:
        line, column = self._text.count("\n", 0, self._at) + 1, self._at - self._text.rfind("\n", 0, self._at)
        return ValueError(f"expected {what} at line {line}, column {column}")

    def value(self) -> Node:
        first, start = self.peek(), self._at
        if first == "{":
            members = self._members()
            return Node({member.key: member.node.value for member in members}, start, self._at, members)
        return Node(self._items() if first == "[" else self._scalar(), start, self._at)

    def _members(self) -> list[Member]:
        members = []
        self._at += 1
        while self.peek() != "}":
            start = self._at
            key = self._key()
            if self.peek() != ":":
                raise self.expected("a colon")
            self._at += 1
            members.append(Member(key, start, self.value(), self._comma("}")))
        self._at += 1
        return members

    def _items(self) -> list[Any]:
        items = []
        self._at += 1
        while self.peek() != "]":
            items.append(self.value().value)
            self._comma("]")
        self._at += 1
        return items

    def _comma(self, closer: str) -> int | None:
        if (found := self.peek()) == closer:
            return None
        if found != ",":
            raise self.expected(f"a comma or {closer}")
        self._at += 1
        return self._at - 1

    def _key(self) -> str:
        if quoted := self._match(_STRING):
            return _unescaped(quoted[1:-1])
        if name := self._match(_NAME):
            return _unescaped(name)
        raise self.expected("a name or }")

    def _scalar(self) -> object:
        if quoted := self._match(_STRING):
            return _unescaped(quoted[1:-1])
        if word := self._match(_WORD):
            return json.loads(word)
        if number := self._match(_NUMBER):
            return _number(number)
        raise self.expected("a value")

    def _match(self, pattern: re.Pattern[str]) -> str:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match[0] if match else ""


def _number(text: str) -> float:
    try:
        return int(text, 0)
    except ValueError:
        # Always the same NaN, so that two readings of a text are equal.
        return math.nan if "NaN" in text else float(text)


def _unescaped(text: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        code, letter = escape[1] or escape[2], escape[3] or ""
        return chr(int(code, 16)) if code else _ESCAPED.get(letter, letter)

    if "\\" not in text:
        return text
    # The detour joins the halves of a surrogate pair.
    return _ESCAPE.sub(meaning, text).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
