"""Editing TOML in place, a statement at a time.

tomlkit is handed single statements only. Given a document, it regroups tables that stand apart, and it removes the
comments above a table together with the table before them.
"""

import math
import re
import tomllib
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import tomlkit

from agentloft.config_edit.syntax import Keys, Table, nested, newline_of

_KEY = re.compile(r"""(?:[^="']|"(?:[^"\\]|\\.)*"|'[^']*')+""")


class Statement(NamedTuple):
    kind: Literal["header", "pair", "other"]
    text: str
    # The table that it stands in or opens, and its own full name.
    table: Keys
    keys: Keys


def parse(text: str) -> Table:
    # Always the same NaN, so that two readings of a text are equal.
    return tomllib.loads(text, parse_float=lambda number: math.nan if "nan" in number else float(number))


def put(text: str, keys: Keys, value: object) -> str:
    statements, newline = list(_statements(text)), newline_of(text)
    pieces = [statement.text for statement in statements]
    if (index := _pair_holding(statements, keys)) is not None:
        pieces[index] = _changed(statements[index], keys, value)
        return "".join(pieces)
    if any(_starts(statement.keys, keys) for statement in statements):
        return put(drop(text, keys), keys, value)
    parent = keys[:-1]
    siblings = [
        index for index, each in enumerate(statements) if _starts(each.keys, parent) and _starts(parent, each.table)
    ]
    if isinstance(value, dict) or not siblings:
        tables = _tables(keys, value) if isinstance(value, dict) else _tables(parent, {keys[-1]: value})
        lines = [line for table in tables for line in ("", *table)]
        return _followed(text, lines if text else lines[1:], newline)
    last = siblings[-1]
    pieces[last] = _followed(pieces[last], [_pair(keys[len(statements[last].table) :], value)], newline)
    return "".join(pieces)


def drop(text: str, keys: Keys) -> str:
    statements = list(_statements(text))
    index = _pair_holding(statements, keys)
    pieces: list[str] = []
    for number, statement in enumerate(statements):
        if not _starts(statement.keys, keys):
            pieces.append(_changed(statement, keys, None) if number == index else statement.text)
        elif statement.kind == "header" and pieces and pieces[-1].isspace():
            pieces.pop()
    kept = "".join(pieces)
    return kept if text.endswith("\n") else kept.removesuffix(newline_of(text))


def _statements(text: str) -> Iterator[Statement]:
    table: Keys = ()
    pending = ""
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        pending += line
        try:
            parsed = tomllib.loads(pending)
        except tomllib.TOMLDecodeError:
            continue  # a value that goes on in the next line
        if pending.lstrip().startswith("["):
            table = _only_keys(parsed)
            yield Statement("header", pending, table, table)
        elif parsed and (key := _KEY.match(pending)):
            yield Statement("pair", pending, table, table + _only_keys(tomllib.loads(f"{key[0]}= 0")))
        else:
            yield Statement("other", pending, table, ())
        pending = ""


def _only_keys(value: object) -> Keys:
    return next(((key, *_only_keys(inner)) for key, inner in value.items()), ()) if isinstance(value, dict) else ()


def _starts(keys: Keys, prefix: Keys) -> bool:
    return keys[: len(prefix)] == prefix


def _pair_holding(statements: list[Statement], keys: Keys) -> int | None:
    """The pair that is this value, or that has it in an inline table."""
    pairs = (index for index, each in enumerate(statements) if each.kind == "pair" and _starts(keys, each.keys))
    return next(pairs, None)


def _changed(pair: Statement, keys: Keys, value: object) -> str:
    """None removes the value."""
    document = tomlkit.parse(pair.text)
    holder: Any = document
    rest = keys[len(pair.table) :]
    while len(rest) > 1 and isinstance(holder.get(rest[0]), dict):
        holder, rest = holder[rest[0]], rest[1:]
    if value is None:
        del holder[rest[0]]
    else:
        holder[rest[0]] = tomlkit.value(_inline(nested(rest[1:], value)))
    return tomlkit.dumps(document)


def _tables(keys: Keys, table: Table) -> Iterator[list[str]]:
    pairs = [_pair((key,), value) for key, value in table.items() if not isinstance(value, dict)]
    yield [f"[{_dotted(keys)}]", *pairs]
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _tables((*keys, key), value)


def _followed(text: str, lines: list[str], newline: str) -> str:
    """A text that lacked its last line break still does."""
    added = newline.join(lines)
    return text + added + newline if text.endswith("\n") or not text else text + newline + added


def _pair(keys: Keys, value: object) -> str:
    return f"{_dotted(keys)} = {_inline(value)}"


def _dotted(keys: Keys) -> str:
    return ".".join(tomlkit.key(key).as_string() for key in keys)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pair((key,), inner) for key, inner in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return str(tomlkit.item(value).as_string())
