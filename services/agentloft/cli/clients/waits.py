"""Waits for a command: as the parser says if it runs, and otherwise from their file."""

import contextlib
import time

import msgspec

from agentloft.cli.clients.services import is_started
from agentloft.core.config import load_config
from agentloft.core.errors import AgentloftError, UnavailableError
from agentloft.core.projects.catalog import ProjectCatalog
from agentloft.core.queries import ask_parser
from agentloft.core.system.paths import Paths
from agentloft.core.waits import ReportWaits, WaitReport
from agentloft.ledger.ledger import open_ledger
from agentloft.ledger.projects import load_catalog
from agentloft.waits.reports import wait_report
from agentloft.waits.selection import find_selection
from agentloft.waits.spell_file import SpellFile
from agentloft.waits.spell_log import SpellLog

PARSER_PATIENCE = 5.0


def report_waits(paths: Paths, query: ReportWaits) -> WaitReport:
    if is_started(paths, "parser"):
        with contextlib.suppress(UnavailableError):
            return msgspec.convert(ask_parser(paths, query, PARSER_PATIENCE), WaitReport)
    selection = find_selection(paths, _catalog(paths), query.projects, query.sources)
    return wait_report(SpellLog(SpellFile(paths)), query, selection, time.time())


def _catalog(paths: Paths) -> ProjectCatalog:
    """Without the ledger, projects have the names that they had at the time."""
    if paths.ledger.exists():
        with contextlib.suppress(AgentloftError), open_ledger(paths, load_config(paths).settings) as ledger:
            return load_catalog(ledger.database)
    return ProjectCatalog()
