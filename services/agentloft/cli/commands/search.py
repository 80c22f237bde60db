"""`agentloft search`: the sessions that hold some text, the last active first."""

import itertools
from typing import Annotated

import typer

from agentloft.cli.clients.ledger import fresh_ledger
from agentloft.cli.clients.logs import log_named
from agentloft.cli.clients.search_index import tended_index
from agentloft.cli.output.hits import print_hits
from agentloft.cli.output.terminal import print_json, warn
from agentloft.cli.report_options import AsJson, Projects, Sources
from agentloft.core.spending import Filters
from agentloft.core.transcripts import Search, SessionHits
from agentloft.ledger.filters import check_names, find_scope
from agentloft.ledger.sessions import Place, latest_active
from agentloft.live.log_index import LogIndex
from agentloft.search.query import Searcher, check_text
from agentloft.sources.registry import load_sources
from agentloft.transcripts.session_finder import SessionFinder


def command(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="TEXT", help="Any part of a prompt, reply, command or path. Put -- before one that starts with -."
        ),
    ],
    source: Sources = None,
    project: Projects = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Every hit in this one session.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many sessions.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Search this machine's transcripts."""
    check_text(text := " ".join(words))
    logs = LogIndex(load_sources())
    with fresh_ledger(logs.take_listing) as ledger:
        database = ledger.database
        scope = find_scope(database, logs.sources, Filters(source=source or [], project=project or []))
        choices = itertools.product(scope.sources or [""], scope.projects or [""])
        lists = [latest_active(database, *each) for each in choices]
        for doubt in () if all(lists) else check_names(database, scope):
            warn(doubt)
        query = Search(text, session="" if session is None else log_named(logs, session).id)
        finder = SessionFinder(logs.sources, lambda: ledger, logs.logs.get)
        searcher = Searcher(finder, logs.logs, tended_index(ledger.paths, logs))
        found = _first_sessions(searcher, query, sorted({*itertools.chain(*lists)}, reverse=True), limit + 1)
    shown, has_more = found[:limit], len(found) > limit
    if as_json:
        print_json({"found": shown, "more": has_more})
        return
    print_hits(shown)
    if not shown:
        print("Nothing matches. Reasoning and the results of tools are not searched.")
    if any(each.more for each in shown):
        warn("--session ID shows every hit of one session.")
    if has_more:
        warn("Older sessions match too. --limit shows more.")


def _first_sessions(searcher: Searcher, query: Search, places: list[Place], count: int) -> list[SessionHits]:
    found: dict[str, SessionHits] = {}
    while len(found) < count:
        findings = searcher.search(query, places)
        for each in findings.found:
            if earlier := found.get(each.session.id):
                each.hits[:0] = earlier.hits
            found[each.session.id] = each
        if findings.cursor is None:
            break
        query.cursor = findings.cursor
    return list(found.values())
