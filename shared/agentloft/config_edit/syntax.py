"""What the editors of each format have in common."""

from typing import Any, Protocol

Keys = tuple[str, ...]
Table = dict[str, Any]


class Syntax(Protocol):
    """Text in, text out. Each raises ValueError, with the reason, for a text that it cannot handle."""

    def parse(self, text: str) -> Table: ...

    def put(self, text: str, keys: Keys, value: object) -> str:
        """Set a value, with any tables that are missing on the way to it."""

    def drop(self, text: str, keys: Keys) -> str:
        """Remove a value that is there. Comments outside it stay."""


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def nested(keys: Keys, value: object) -> Any:
    return {keys[0]: nested(keys[1:], value)} if keys else value


def value_at(table: Table, keys: Keys) -> Any:
    """None if it is not there."""
    value: Any = table
    for depth, key in enumerate(keys):
        if not isinstance(value, dict):
            raise ValueError(f"{'.'.join(keys[:depth])} is not a table of names and values")
        if (value := value.get(key)) is None:
            break
    return value
