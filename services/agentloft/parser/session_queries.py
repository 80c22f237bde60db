"""The parser's answers about sessions.

They run on the query thread, apart from live status. Each is brief: a search or an export is many queries.
"""

import logging
from collections.abc import Callable
from typing import TypeVar

from agentloft.core.errors import AgentloftError, UnavailableError
from agentloft.core.model import Shape
from agentloft.core.queries import QueryServer
from agentloft.core.service import Service
from agentloft.core.transcripts import (
    DescribeSession,
    Export,
    Findings,
    ListChanges,
    ListSessions,
    PriceTurns,
    ReadChanges,
    ReadEntry,
    ReadEntryText,
    ReadPage,
    Search,
)
from agentloft.core.user_messages import message
from agentloft.ledger.ledger import Ledger, open_ledger
from agentloft.ledger.sessions import turn_costs
from agentloft.parser.indexer_process import IndexerProcess
from agentloft.parser.log_tracker import LogTracker
from agentloft.search.query import Searcher
from agentloft.transcripts.changed_files import ChangeLists
from agentloft.transcripts.export import export
from agentloft.transcripts.pages import read_entry, read_entry_text, read_page
from agentloft.transcripts.session_finder import SessionFinder

Q = TypeVar("Q", bound=Shape)

log = logging.getLogger(__name__)


def answer_session_queries(service: Service, server: QueryServer, logs: LogTracker, indexer: IndexerProcess) -> None:
    finder = SessionFinder(logs.index.sources, lambda: _open_ledger(service), logs.index.logs.get)
    service.on_stop(finder.close)

    def on(shape: type[Q], answer: Callable[[SessionFinder, Q], object]) -> None:
        def handle(query: Q) -> object:
            try:
                return answer(finder, query)
            except (AgentloftError, OSError):
                raise
            except Exception as error:
                # One odd log must not take live status down with it.
                log.exception("Could not answer %s", shape.__name__)
                raise UnavailableError(
                    message("parser.failed", "The parser failed on this session. Its log says why; please report it.")
                ) from error

        server.on(shape, handle)

    def search(finder: SessionFinder, query: Search) -> Findings:
        logs.has_listing.wait()
        findings = Searcher(finder, logs.index.logs, indexer.file).search(query)
        indexer.note_search()
        return findings

    on(ListSessions, SessionFinder.listing)
    on(DescribeSession, lambda finder, query: finder.describe(query.id))
    on(PriceTurns, lambda finder, query: turn_costs(finder.database, query.id, query.starts))
    on(ReadPage, read_page)
    on(ReadEntry, read_entry)
    on(ReadEntryText, read_entry_text)
    on(Search, search)
    on(Export, export)
    changes = ChangeLists()
    on(ListChanges, changes.list_files)
    on(ReadChanges, changes.read_file)


def _open_ledger(service: Service) -> Ledger:
    ledger = open_ledger(service.paths, service.settings)
    # In KiB. It stays open all day, for a question now and then.
    ledger.database.execute("PRAGMA cache_size = -256")
    return ledger
