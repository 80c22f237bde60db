"""The parser: turns logs into live agents, calls in the ledger, and transcripts.

Data moves one way. Each stage is given the stages before it, and knows none of those after it:

    logs -> sessions -> names, cost questions, the ledger's costs -> agents -> source summaries
                                                                -> spells
                     -> following, the logs in use
    logs -> recorder -> the ledger -> status lines
    logs -> indexer -> the search index
"""

import sys
import threading

from agentloft.core.queries import QueryServer, Rename, SetFollowing
from agentloft.core.service import Service
from agentloft.parser.agent_publisher import AgentPublisher
from agentloft.parser.call_recorder import CallRecorder
from agentloft.parser.cost_questions import CostQuestions
from agentloft.parser.following import Following
from agentloft.parser.in_use_publisher import publish_in_use
from agentloft.parser.indexer_process import IndexerProcess
from agentloft.parser.ledger_reader import LedgerReader
from agentloft.parser.ledger_thread import LedgerThread
from agentloft.parser.log_tracker import LogTracker
from agentloft.parser.names import AgentNames
from agentloft.parser.session_tracker import SessionTracker
from agentloft.parser.source_summaries import SourceSummaries
from agentloft.parser.spell_recorder import SpellRecorder
from agentloft.parser.status_lines import StatusLines
from agentloft.sources.registry import load_sources

# The main thread waits this long for the interpreter after each of its system calls while another computes.
SWITCH_INTERVAL = 0.0005


def wire(service: Service) -> None:
    sys.setswitchinterval(SWITCH_INTERVAL)
    logs = LogTracker(service, load_sources())
    sessions = SessionTracker(service, logs)

    ledger_has_work = threading.Event()
    recorder = CallRecorder(service, logs, sessions, ledger_has_work)
    reader = LedgerReader(service, sessions, ledger_has_work)

    names = AgentNames(service, sessions)
    agents = AgentPublisher(service, sessions, reader, names, CostQuestions(service, sessions))
    publish_in_use(service, sessions)
    following = Following(service, sessions)
    SourceSummaries(service, logs, sessions, agents, reader, recorder.backfill)
    spells = SpellRecorder(service, sessions, agents)
    LedgerThread(service, recorder, reader, ledger_has_work)

    StatusLines(service, logs, recorder)
    queries = QueryServer("parser", service.paths)
    queries.on(Rename, lambda query: service.call(lambda: names.rename(query)))
    queries.on(SetFollowing, lambda query: service.call(lambda: following.switch(query)))
    indexer = IndexerProcess(service, logs)

    def answer_about_history() -> None:
        # This code takes a megabyte or two, and may never be asked for.
        from agentloft.parser.session_queries import answer_session_queries
        from agentloft.parser.wait_queries import answer_wait_queries

        answer_session_queries(service, queries, logs, indexer)
        answer_wait_queries(queries, service.paths, spells.log, reader)

    service.in_background(lambda: queries.serve(answer_about_history))
