"""Printing for people and for programs. Whatever came from a log or a peer stays text."""

import sys
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

import msgspec

from agentloft.core.text import one_line, printable

if TYPE_CHECKING:
    from rich.table import Table


def print_json(value: object) -> None:
    """In UTF-8, whatever the terminal's encoding."""
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
    sys.stdout.flush()


def warn(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def dollars(amount: float) -> str:
    return "<$0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: Collection[str] = ()) -> "Table":
    """Columns named in `numbers` are right-aligned and never cut."""
    from rich.table import Table
    from rich.text import Text

    built = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        is_number = heading in numbers
        built.add_column(heading, justify="right" if is_number else "left", no_wrap=is_number, overflow="fold")
    for row in rows:
        built.add_row(*(Text(one_line(cell, 500)) for cell in row))
    return built


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: Collection[str] = ()) -> None:
    from rich.console import Console

    Console(highlight=False).print(table(headings, rows, numbers=numbers))
