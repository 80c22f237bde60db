"""Rows of one line each, however narrow the terminal. A pipe gets every cell whole."""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from agentloft.core.text import one_line

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

GAP = "  "
NARROWEST = 7


def lined_up(
    console: "Console",
    headings: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    numbers: Collection[str],
    elastic: Collection[str],
) -> list["Text"]:
    """The headings' line, then each row's. `numbers` are right-aligned, and the widest of `elastic` is cut first."""
    from rich.text import Text

    grid = [[Text(one_line(cell)) for cell in row] for row in (headings, *rows)]
    widths = {heading: max(row[index].cell_len for row in grid) for index, heading in enumerate(headings)}
    excess = sum(widths.values()) + len(GAP) * (len(headings) - 1) - console.width
    for _ in range(excess if console.is_terminal else 0):
        widest = max(elastic, key=widths.__getitem__)
        widths[widest] -= widths[widest] > NARROWEST
    for row in grid:
        for heading, cell in zip(headings, row, strict=True):
            cell.truncate(widths[heading], overflow="ellipsis")
            cell.align("right" if heading in numbers else "left", widths[heading])
    lines = [Text(GAP).join(row) for row in grid]
    lines[0].stylize("bold")
    return lines
