"""Every table with headings. It is laid out here, because Rich takes seconds over a few thousand rows."""

import itertools
import shutil
import sys
import textwrap
from collections.abc import Collection, Iterable, Sequence

from rich.cells import cell_len, chop_cells, set_cell_size

from agentloft.core.text import one_line

GAP = INDENT = "  "
NARROWEST = 7
LONGEST_CELL = 500


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: Collection[str] = (), cut: Collection[str] = ()
) -> None:
    """A pipe gets every cell whole."""
    import typer

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    first, *others = table_lines(headings, rows, numbers=numbers, cut=cut, width=width)
    typer.secho(first, bold=True)
    sys.stdout.writelines(f"{line}\n" for line in others)


def table_width(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> int:
    """With every cell whole."""
    return _line_width(_column_widths([headings, *rows]))


def table_lines(
    headings: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    numbers: Collection[str] = (),
    cut: Collection[str] = (),
    width: int | None = None,
    narrowest: int = NARROWEST,
    indented: Collection[int] = (),
) -> list[str]:
    """The headings, then the rows. The columns in `numbers` are right-aligned, and always whole.

    To fit `width`, the columns in `cut` are shortened, the widest first, and each row stays one line.
    With no `cut`, long texts are wrapped instead. `indented` has the numbers of the rows that are parts of another.
    """
    grid = [[one_line(cell, LONGEST_CELL) for cell in row] for row in (headings, *rows)]
    for number in indented:
        grid[number + 1][0] = INDENT + grid[number + 1][0]
    widths = _column_widths(grid)
    elastic = [index for index, name in enumerate(headings) if (name in cut if cut else name not in numbers)]
    for _ in range(_line_width(widths) - width if width and elastic else 0):
        widest = max(elastic, key=widths.__getitem__)
        widths[widest] -= widths[widest] > narrowest
    fit, is_number = _cut if cut else _wrapped, [name in numbers for name in headings]
    return [
        GAP.join(map(_padded, line, widths, is_number)).rstrip()
        for row in grid
        for line in itertools.zip_longest(*map(fit, row, widths), fillvalue="")
    ]


def _column_widths(grid: Iterable[Sequence[str]]) -> list[int]:
    return [max(map(cell_len, column)) for column in zip(*grid, strict=True)]


def _line_width(widths: Sequence[int]) -> int:
    return sum(widths) + len(GAP) * (len(widths) - 1)


def _cut(cell: str, width: int) -> list[str]:
    return [cell if cell_len(cell) <= width else set_cell_size(cell, width - 1) + "…"]


def _wrapped(cell: str, width: int) -> list[str]:
    if cell_len(cell) <= width:
        return [cell]
    # textwrap counts characters, and some take two cells.
    return [part for line in textwrap.wrap(cell, width, break_on_hyphens=False) for part in chop_cells(line, width)]


def _padded(cell: str, width: int, is_number: bool) -> str:
    padding = " " * (width - cell_len(cell))
    return padding + cell if is_number else cell + padding
