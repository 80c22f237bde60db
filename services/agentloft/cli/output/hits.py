"""Search results in a terminal: a line for each session, and one for each of its hits."""

import shutil
import sys

import typer
from rich.cells import cell_len, set_cell_size

from agentloft.core.text import one_line
from agentloft.core.transcripts import Hit, SessionHits

NARROWEST_WITH_LABELS = 60


def print_hits(found: list[SessionHits]) -> None:
    """A pipe gets every line whole."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for number, each in enumerate(found):
        session = each.session
        facts = session.source, session.project, "(subagent)" if session.parent else None, session.title
        name, about = one_line(session.short_id), "  ".join(one_line(fact) for fact in facts if fact)
        typer.echo("\n" * bool(number) + f"{typer.style(name, bold=True)}  {_cut(about, width - cell_len(name) - 2)}")
        for hit in each.hits:
            typer.echo(_line(hit, width))
        if each.more:
            typer.secho("  and more", dim=True)


def _line(hit: Hit, width: int) -> str:
    when = f"{hit.at.astimezone():%Y-%m-%d %H:%M}" if hit.at else ""
    label = f"  {when:<16}  {hit.kind:<6}  " if width >= NARROWEST_WITH_LABELS else "  "
    room, before = width - len(label) - cell_len(hit.match), hit.before
    # The text before the match may fill what the text after it leaves, or else half.
    while len(before) > 1 and cell_len(before) > max(room // 2, room - cell_len(hit.after)):
        before = f"…{before[2:]}"
    match = typer.style(hit.match, bold=True, underline=True)
    return typer.style(label, dim=True) + before + match + _cut(hit.after, room - cell_len(before))


def _cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)).rstrip() + "…"
