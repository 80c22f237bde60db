"""Editing JSON and JSON5 in place. What it writes is plain JSON, laid out like its neighbours."""

import functools
import json
import re

from agentloft.config_edit.json5_reading import Member, Node, read
from agentloft.config_edit.syntax import Keys, Table, nested, newline_of

DEFAULT_INDENT = "  "
_REST_OF_LINE = re.compile(r"[ \t]*\r?\n")


def parse(text: str) -> Table:
    root = _root(text)
    return root.value if root else {}


def put(text: str, keys: Keys, value: object) -> str:
    holder = _root(text)
    if holder is None:
        newline = newline_of(text)
        gap = newline if text and not text.endswith("\n") else ""
        return put(f"{text}{gap}{{}}{newline}", keys, value)
    for depth, key in enumerate(keys, 1):
        member, inner = _member(holder, key), nested(keys[depth:], value)
        if member is None:
            return _append(text, holder, key, inner)
        if depth == len(keys) or not isinstance(member.node.value, dict):
            return (
                text[: member.node.start] + _written(text, inner, _margin(text, member.start)) + text[member.node.end :]
            )
        holder = member.node
    return text


def drop(text: str, keys: Keys) -> str:
    holder = _root(text)
    for key in keys[:-1]:
        parent = _member(holder, key)
        holder = parent.node if parent else None
    member = _member(holder, keys[-1])
    if holder is None or member is None:
        return text
    start, end = member.start, member.node.end
    if member.comma is not None:
        text = text[: member.comma] + text[member.comma + 1 :]
    margin, rest = _margin(text, start), _REST_OF_LINE.match(text, end)
    if margin is not None and rest:
        start, end = start - len(margin), rest.end()
    elif margin is None and text[start - 1] == " ":
        start -= 1
    text = text[:start] + text[end:]
    if member.comma is None and len(holder.members) > 1 and (comma := holder.members[-2].comma):
        return text[:comma] + text[comma + 1 :]
    return text


# One edit reads the same text several times, and a config can be megabytes long.
@functools.lru_cache(maxsize=2)
def _root(text: str) -> Node | None:
    root = read(text)
    if root and not isinstance(root.value, dict):
        raise ValueError("it does not hold an object")
    return root


def _member(holder: Node | None, key: str) -> Member | None:
    found = [member for member in holder.members if member.key == key] if holder else []
    if len(found) > 1:
        raise ValueError(f"it has the key {key} twice")
    return found[0] if found else None


def _append(text: str, holder: Node, key: str, value: object) -> str:
    newline, closer = newline_of(text), holder.end - 1
    last = holder.members[-1] if holder.members else None
    trailing_comma = "," if last and last.comma else ""
    outer = _margin(text, closer)

    def member(margin: str | None) -> str:
        return f"{margin or ''}{json.dumps(key)}: {_written(text, value, margin)}{trailing_comma}"

    if outer is not None:
        margin = _margin(text, last.start) if last else None
        at, added = closer - len(outer), member(outer + _indent(text) if margin is None else margin) + newline
    elif last:
        at, added = last.comma + 1 if last.comma else last.node.end, f" {member(None)}"
    else:
        outer = _indentation(text, holder.start)
        at, added = closer, f"{newline}{member(outer + _indent(text))}{newline}{outer}"
    text = text[:at] + added + text[at:]
    return f"{text[: last.node.end]},{text[last.node.end :]}" if last and not trailing_comma else text


def _written(text: str, value: object, margin: str | None) -> str:
    """On one line where there is no margin to hang it from."""
    written = json.dumps(value, ensure_ascii=False, indent=None if margin is None else _indent(text))
    return written.replace("\n", newline_of(text) + (margin or ""))


def _indent(text: str) -> str:
    root = _root(text)
    return (_margin(text, root.members[0].start) if root and root.members else None) or DEFAULT_INDENT


def _indentation(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line.removesuffix(line.lstrip(" \t"))


def _margin(text: str, at: int) -> str | None:
    """The space before a place, or None if something else precedes it on its line."""
    space = _indentation(text, at)
    return space if text.endswith(f"\n{space}", 0, at) else None
