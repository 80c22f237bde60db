"""`agentloft sessions`: the history, newest first."""

import itertools
from typing import Annotated

import typer

from agentloft.cli.clients.ledger import fresh_ledger
from agentloft.cli.output.tables import print_table
from agentloft.cli.output.terminal import print_json, warn
from agentloft.cli.report_options import AsJson, Projects, Sources
from agentloft.core.clock import moment
from agentloft.core.cost_text import cost_text
from agentloft.core.spending import Filters
from agentloft.core.transcripts import ListSessions, Session
from agentloft.ledger.filters import check_names, find_scope
from agentloft.sources.registry import load_sources
from agentloft.transcripts.session_finder import SessionFinder

LONGEST_LIST = 1_000_000
HEADINGS = ("Session", "Started", "Source", "Project", "Title", "Cost")


def command(
    source: Sources = None,
    project: Projects = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=LONGEST_LIST, help="How many.")] = 20,
    as_json: AsJson = False,
) -> None:
    """List the latest sessions, to find one by its title or id."""
    sources = load_sources()
    with fresh_ledger() as ledger:
        scope = find_scope(ledger.database, sources, Filters(source=source or [], project=project or []))
        finder = SessionFinder(sources, lambda: ledger, lambda _: None)
        choices = itertools.product(scope.sources or [""], scope.projects or [""])
        lists = [finder.listing(ListSessions(*each, limit=limit)) for each in choices]
        found = {session.id: session for each in lists for session in each.sessions}
        sessions = sorted(found.values(), key=lambda each: each.started_at or moment(0), reverse=True)[:limit]
        for doubt in () if all(each.sessions for each in lists) else check_names(ledger.database, scope):
            warn(doubt)
    if as_json:
        print_json({"sessions": sessions})
    elif sessions:
        print_table(HEADINGS, map(_row, sessions), numbers={"Cost"}, cut={"Project", "Title"})
        if len(found) > limit or any(each.cursor for each in lists):
            warn("There are older ones. --limit shows more.")
    else:
        print("No session matches." if source or project else "No session has been logged yet.")


def _row(session: Session) -> list[str]:
    started = f"{session.started_at.astimezone():%Y-%m-%d %H:%M}" if session.started_at else ""
    cost = cost_text(session.cost, session.unpriced_tokens, session.output_is_floor)
    return [session.short_id, started, session.source, session.project or "", session.title or "", cost]
