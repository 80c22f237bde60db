"""`agentloft sessions`: the history, newest first."""

from typing import Annotated

import typer

from agentloft.cli.clients.ledger import fresh_ledger
from agentloft.cli.output.tables import print_table
from agentloft.cli.output.terminal import print_json, warn
from agentloft.core.cost_text import cost_text
from agentloft.core.transcripts import ListSessions, Session
from agentloft.ledger.scope import check_names, find_scope
from agentloft.sources.registry import load_sources
from agentloft.transcripts.session_finder import SessionFinder

LONGEST_LIST = 1_000_000
HEADINGS = ("Session", "Started", "Source", "Project", "Title", "Cost")


def command(
    source: Annotated[str, typer.Option(metavar="NAME", help=f"Only one of {', '.join(load_sources())}.")] = "",
    project: Annotated[str, typer.Option(metavar="NAME", help="Only this project.")] = "",
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=LONGEST_LIST, help="How many.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List sessions, newest first, with what each cost."""
    sources = load_sources()
    with fresh_ledger() as ledger:
        scope = find_scope(ledger.database, sources, source=source, project=project)
        finder = SessionFinder(sources, lambda: ledger, lambda _: None)
        listed = finder.listing(ListSessions(scope.source, scope.project, limit=limit))
        for doubt in () if listed.sessions else check_names(ledger.database, scope):
            warn(doubt)
    if as_json:
        print_json({"sessions": listed.sessions})
    elif listed.sessions:
        print_table(HEADINGS, map(_row, listed.sessions), numbers={"Cost"}, cut={"Project", "Title"})
        if listed.cursor:
            warn("There are older ones. --limit shows more.")
    else:
        print("No session matches." if source or project else "No session has been logged yet.")


def _row(session: Session) -> list[str]:
    started = f"{session.started_at.astimezone():%Y-%m-%d %H:%M}" if session.started_at else ""
    cost = cost_text(session.cost, session.unpriced_tokens, session.output_is_floor)
    return [session.short_id, started, session.source, session.project or "", session.title or "", cost]
