"""The live agents, worked out once and with no service running."""

import contextlib
import time

from agentloft.core.errors import LedgerError
from agentloft.core.model import Agent
from agentloft.core.projects.catalog import ProjectCatalog
from agentloft.core.session_names import SessionNames
from agentloft.core.settings import Settings
from agentloft.core.system.paths import Paths
from agentloft.ingest.catch_up import catch_up, unread
from agentloft.ingest.listing import find_logs
from agentloft.ledger.ledger import open_ledger
from agentloft.ledger.projects import add_folders, load_catalog
from agentloft.live.agent_view import Extras, agent_view
from agentloft.live.liveness import live_sessions
from agentloft.live.log_index import LogIndex
from agentloft.live.observations import Observations
from agentloft.live.session_cost import SessionCost, session_costs, spenders_of
from agentloft.sources.processes import ProcessTable
from agentloft.sources.registry import load_sources
from agentloft.sources.signals import read_signals


def agents_now(paths: Paths, settings: Settings) -> list[Agent]:
    sources, now = load_sources(), time.time()
    # The signals come first, because a running agent can lead to a folder that is not known yet.
    signals = read_signals(sources, settings, ProcessTable())
    index, logs = LogIndex(sources), find_logs(sources.values())[0]
    index.take_listing(logs)
    sessions = live_sessions(index, signals, Observations(now), now)
    costs: dict[str, SessionCost] = {}
    folders, projects = [session.folder for session in sessions], ProjectCatalog()
    if sessions:
        # Who is waiting matters even when the ledger cannot say what it cost.
        with contextlib.suppress(LedgerError), open_ledger(paths, settings) as ledger:
            projects = load_catalog(ledger.database)  # in case it cannot be written to
            catch_up(ledger, sources, unread(ledger, sources, logs))
            add_folders(ledger.database, folders)
            projects = load_catalog(ledger.database)
            costs = session_costs(ledger, spenders_of(sessions), now)
    names, projects = SessionNames(paths), projects.including(folders)
    return [
        agent_view(each, sources[each.source], Extras(names.get(each.id), costs.get(each.id), None, projects), now)
        for each in sessions
    ]
