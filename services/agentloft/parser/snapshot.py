"""The live agents, worked out once and with no service running."""

import contextlib
import time

from agentloft.core.errors import LedgerError
from agentloft.core.model import Agent
from agentloft.core.paths import Paths
from agentloft.core.settings import Settings
from agentloft.ledger.ledger import open_ledger
from agentloft.parser.catch_up import catch_up, find_logs, unread
from agentloft.parser.figures import Figures, figures_of
from agentloft.parser.names import Names
from agentloft.parser.portrait import Extras, portray
from agentloft.parser.roster import take_roll
from agentloft.parser.shelf import Shelf
from agentloft.parser.sightings import Sightings
from agentloft.sources.processes import ProcessTable
from agentloft.sources.registry import load_sources
from agentloft.sources.signals import read_signals


def agents_now(paths: Paths, settings: Settings) -> list[Agent]:
    sources, now = load_sources(), time.time()
    shelf, logs = Shelf(sources), find_logs(sources.values())[0]
    shelf.take_listing(logs)
    sessions = take_roll(shelf, read_signals(sources, settings, ProcessTable()), Sightings(now), now)
    figures: dict[str, Figures] = {}
    if sessions:
        # Who is waiting matters even when the ledger cannot say what it cost.
        with contextlib.suppress(LedgerError), open_ledger(paths, settings) as ledger:
            catch_up(ledger, sources, unread(ledger, logs))
            figures = figures_of(ledger, {session.id: session.story.facts.model for session in sessions}, now)
    names = Names(paths)
    return [
        portray(each, sources[each.source], Extras(names.get(each.id), figures.get(each.id)), now) for each in sessions
    ]
