"""Decoding one line of a log, and taking fields from it whatever their type turns out to be."""

import re
from collections.abc import Callable
from itertools import islice
from typing import Annotated, Any, TypeVar

import msgspec

from agentloft.core.calls import LARGEST_COUNT
from agentloft.core.patterns import lazy_pattern
from agentloft.core.text import encodable

T = TypeVar("T")
Record = dict[str, Any]
Count = Annotated[int, msgspec.Meta(ge=0, le=LARGEST_COUNT)] | None

# Deeper values are cut off, so that no code that walks a record runs out of stack.
DEEPEST_NESTING = 100
TOO_DEEP = f"(nested over {DEEPEST_NESTING} levels deep)"
# Decoded, each value takes some 80 bytes, so a line of `{},` would grow to 25 times its size.
MOST_VALUES = 1_000_000

# All up to and including the next mark that a value follows. Marks inside strings do not count.
_TO_NEXT_VALUE = lazy_pattern(rb'(?:"(?:[^"\\]++|\\.)*+"?|[^",\[{]++)*+.?', re.DOTALL)
_decode = msgspec.json.Decoder(Record).decode


def parse_record(line: bytes | str) -> Record | None:
    """The JSON object on a line, or None if it is broken."""
    line = line.encode(errors="replace") if isinstance(line, str) else line
    if _is_crowded(line):
        return None
    try:
        record = _decode(line)
    except (ValueError, RecursionError):
        return _parse_leniently(line)
    return _cleaned(record) if line.count(b"{") + line.count(b"[") > DEEPEST_NESTING else record


def decoder_of(shape: type[T]) -> Callable[[bytes], T | None]:
    """It decodes just the fields of a struct, which is several times faster than building a dict."""
    decode_strictly = msgspec.json.Decoder(shape, strict=False).decode

    def decode(line: bytes) -> T | None:
        if len(line) > MOST_VALUES and _is_crowded(line):
            return None
        try:
            return decode_strictly(line)
        except (ValueError, RecursionError):
            pass
        try:
            return decode_strictly(msgspec.json.encode(_parse_leniently(line)))
        except (ValueError, RecursionError):
            return None

    return decode


def lines_decoder_of(shape: type[T]) -> Callable[[bytes], list[T] | None]:
    """It decodes many lines in one go, and gives None if any of them needs a closer look."""
    decode_strictly = msgspec.json.Decoder(shape, strict=False).decode_lines

    def decode(lines: bytes) -> list[T] | None:
        try:
            return decode_strictly(lines) if len(lines) <= MOST_VALUES else None
        except (ValueError, RecursionError):
            return None

    return decode


def _is_crowded(line: bytes) -> bool:
    if len(line) <= MOST_VALUES or sum(map(line.count, (b",", b"[", b"{"))) <= MOST_VALUES:
        return False
    return next(islice(_TO_NEXT_VALUE.finditer(line), MOST_VALUES, None), None) is not None


def _parse_leniently(line: bytes) -> Record | None:
    """msgspec refuses a lone surrogate, a BOM, NaN and bad UTF-8, none of which should cost a record."""
    import json

    try:
        record = _cleaned(json.loads(line.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _cleaned(value: Any, depth: int = 1) -> Any:
    if isinstance(value, str):
        return encodable(value)
    if depth > DEEPEST_NESTING and isinstance(value, list | dict):
        return TOO_DEEP
    if isinstance(value, list):
        return [_cleaned(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {encodable(key): _cleaned(item, depth + 1) for key, item in value.items()}
    return value


def text(record: Record, *names: str) -> str:
    """The first of these fields that holds text, or the empty string."""
    for name in names:  # a generator would take three times as long, and this runs several times for each line
        if (value := record.get(name)) and isinstance(value, str):
            return value
    return ""


def count(record: Record, name: str) -> int:
    return as_count(record.get(name))


def as_count(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 <= value <= LARGEST_COUNT else 0


def child(record: Record, *path: str) -> Record:
    """The object at a path of fields, or an empty one."""
    for name in path:
        value = record.get(name)
        record = value if isinstance(value, dict) else {}
    return record


def children(record: Record, name: str) -> list[Record]:
    value = record.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def content_text(record: Record, name: str = "content") -> str:
    """A field that holds either text or a list of blocks, as text."""
    parts = ("[image]" if "image" in text(block, "type") else text(block, "text") for block in children(record, name))
    return text(record, name) or "\n".join(filter(None, parts))
