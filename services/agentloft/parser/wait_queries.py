"""The parser's answers about waits. Only it knows of the spells that are open."""

import time

from agentloft.core.queries import QueryServer
from agentloft.core.system.paths import Paths
from agentloft.core.waits import ReadTimeline, ReportWaits
from agentloft.parser.ledger_reader import LedgerReader
from agentloft.waits.reports import timeline, wait_report
from agentloft.waits.selection import Selection, find_selection
from agentloft.waits.spell_log import SpellLog


def answer_wait_queries(server: QueryServer, paths: Paths, log: SpellLog, ledger: LedgerReader) -> None:
    def selected(query: ReportWaits | ReadTimeline) -> Selection:
        return find_selection(paths, ledger.projects, query.projects, query.sources)

    server.on(ReportWaits, lambda query: wait_report(log, query, selected(query), time.time()))
    server.on(ReadTimeline, lambda query: timeline(log, query, selected(query), time.time()))
