"""The parser: turns logs into live agents, calls in the ledger, and transcripts."""

from agentloft.core.queries import QueryServer, Rename, SetFollowing
from agentloft.core.service import Service
from agentloft.core.topics import LOG_CHANGED, MCP_CALLED, PRESENCE
from agentloft.ingest.rescan import Rescan
from agentloft.ledger.ledger import open_ledger
from agentloft.parser.live import Live
from agentloft.parser.session_queries import answer_session_queries
from agentloft.sources.registry import load_sources
from agentloft.transcripts.session_finder import SessionFinder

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
    rescan = Rescan(service, sources, live.take_listing, live.take_subagents)
    service.in_background(rescan.run)
    service.in_background(lambda: live.bookkeeper.run(rescan.nudge))

    queries = QueryServer(service.paths)
    queries.on(Rename, lambda query: service.call(lambda: live.rename(query)))
    queries.on(SetFollowing, lambda query: service.call(lambda: live.set_following(query)))
    finder = SessionFinder(sources, lambda: open_ledger(service.paths, service.settings), live.index.logs.get)
    service.on_stop(finder.close)
    answer_session_queries(queries, finder)
    service.in_background(queries.serve)
