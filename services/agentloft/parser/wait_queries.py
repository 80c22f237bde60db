"""The parser's answers about waits. Only it knows of the spells that are open."""

import time
from collections.abc import Collection

from agentloft.core.queries import QueryServer
from agentloft.core.waits import ReadTimeline, ReportWaits
from agentloft.parser.ledger_reader import LedgerReader
from agentloft.waits.reports import timeline, wait_report
from agentloft.waits.spell_log import SpellLog


def answer_wait_queries(server: QueryServer, log: SpellLog, sources: Collection[str], ledger: LedgerReader) -> None:
    server.on(ReportWaits, lambda query: wait_report(log, query, sources, ledger.projects, time.time()))
    server.on(ReadTimeline, lambda query: timeline(log, query, sources, ledger.projects, time.time()))
