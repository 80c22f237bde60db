"""The line of costs and limits that an agent shows as its status line. It never waits long, and never fails."""

import contextlib
from collections.abc import Callable, Iterator, Mapping

from agentloft.core.config import load_config
from agentloft.core.cost_text import cost_of, dollars, percent_used, window_name
from agentloft.core.errors import AgentloftError
from agentloft.core.plan_limits import remember_limits
from agentloft.core.system.paths import Paths
from agentloft.core.text import one_line
from agentloft.ingest.catch_up import catch_up
from agentloft.ingest.workers import Job
from agentloft.ledger.budgets import Asker, tightest_budget
from agentloft.ledger.folder_projects import project_at
from agentloft.ledger.ledger import Ledger, open_ledger
from agentloft.ledger.periods import span_of_period
from agentloft.ledger.reports import total
from agentloft.ledger.scope import Scope
from agentloft.sources.source import Source
from agentloft.sources.status_line import StatusLineInput

LOCK_PATIENCE_MILLISECONDS = 300
FAILURE = "agentloft: "

# The logs to read first, or None if there is more to read than a status line can wait for.
FindJobs = Callable[[Ledger], list[Job] | None]


def read_input(sources: Mapping[str, Source], payload: bytes, now: float) -> tuple[Source, StatusLineInput]:
    return next((source, line.read(payload, now)) for source in sources.values() if (line := source.status_line()))


def cost_line(paths: Paths, source: Source, given: StatusLineInput, find_jobs: FindJobs, now: float) -> bytes:
    parts: list[str] = []
    try:
        if given.limits:
            remember_limits(paths, given.limits)
        with open_ledger(paths, load_config(paths).settings) as ledger:
            is_whole = _catch_up_briefly(ledger, source, find_jobs(ledger))
            parts += _costs(ledger, source.name, given, now)
        parts += [] if is_whole else ["still reading logs"]
    except (AgentloftError, OSError) as error:
        parts.append(f"{FAILURE}{one_line(str(error), 160)}")
    windows = given.limits.windows if given.limits else []
    parts += (f"{window_name(window)} limit {window.used_percent:.0f}%" for window in windows)
    return f"{' · '.join(parts)}\n".encode()


def _catch_up_briefly(ledger: Ledger, source: Source, jobs: list[Job] | None) -> bool:
    if jobs is not None:
        ledger.database.execute(f"PRAGMA busy_timeout = {LOCK_PATIENCE_MILLISECONDS}")
        with contextlib.suppress(AgentloftError):  # another writer has the ledger, which can still be read
            catch_up(ledger, source.peers, jobs)
            return True
    return False


def _costs(ledger: Ledger, source: str, given: StatusLineInput, now: float) -> Iterator[str]:
    database = ledger.database
    if given.session:
        yield f"Session {cost_of(total(database, Scope(sessions=(given.session,))).usage())}"
    yield f"Today {cost_of(total(database, Scope(span=span_of_period('today', now, None))).usage())}"
    projects = (project_at(database, given.folder),) if given.folder else ()
    if budget := tightest_budget(database, Asker(ledger.machine, source, "", projects, given.session), now):
        doubt = " (matches no call yet)" * budget.matches_nothing
        yield f"Budget {percent_used(budget)} of {dollars(budget.limit)}/{budget.period}{doubt}"
