"""The parser: turns logs into live agents, calls in the ledger, and transcripts."""

from agentloft.core.queries import QueryServer, Rename, SetFollowing
from agentloft.core.service import Service
from agentloft.core.topics import LOG_CHANGED, MCP_CALLED, PRESENCE
from agentloft.ledger.ledger import open_ledger
from agentloft.parser.live import Live
from agentloft.parser.sessions.answers import answer_session_queries
from agentloft.parser.sessions.library import Library
from agentloft.parser.sweeper import Sweeper
from agentloft.sources.registry import load_sources

TICK_SECONDS = 1


def wire(service: Service) -> None:
    sources = load_sources()
    live = Live(service, sources)
    service.on(LOG_CHANGED, live.hear_hint)
    service.on(PRESENCE, live.hear_signals)
    service.on(MCP_CALLED, live.hear_mcp_call)
    service.on_settings(live.refresh)
    service.on_stop(live.stop)
    service.every(TICK_SECONDS, live.tick)
    sweeper = Sweeper(service, sources, live.take_listing, live.take_subagents)
    service.in_background(sweeper.run)
    service.in_background(lambda: live.bookkeeper.run(sweeper.nudge))

    queries = QueryServer(service.paths)
    queries.on(Rename, lambda query: service.call(lambda: live.rename(query)))
    queries.on(SetFollowing, lambda query: service.call(lambda: live.set_following(query)))
    library = Library(sources, lambda: open_ledger(service.paths, service.settings), live.shelf.logs.get)
    service.on_stop(library.close)
    answer_session_queries(queries, library)
    service.in_background(queries.serve)
