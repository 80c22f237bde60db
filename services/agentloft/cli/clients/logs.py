"""The log that a command is about: the one that the user named, or that of the running agent."""

import time
from collections.abc import Iterator

from agentloft.cli.clients.parser import live_view
from agentloft.cli.output.terminal import warn
from agentloft.core.config import load_config
from agentloft.core.errors import InputError, NotFoundError
from agentloft.core.model import Follow
from agentloft.core.system.paths import Paths
from agentloft.core.text import one_line
from agentloft.core.topics import FOLLOW
from agentloft.ingest.listing import find_logs
from agentloft.live.following import session_to_follow
from agentloft.live.liveness import live_sessions
from agentloft.live.log_index import LogIndex
from agentloft.live.observations import Observations
from agentloft.sources.logs import Log
from agentloft.sources.processes import ProcessTable
from agentloft.sources.signals import read_signals

MOST_CANDIDATES_NAMED = 5


def log_named(index: LogIndex, typed: str) -> Log:
    """By its id, or any part that tells it apart."""
    wanted = typed.strip().lower()
    holding = [log for log in index.logs.values() if wanted and wanted in log.id.lower()]
    matches = [log for log in holding if typed.strip() in (log.id, log.name)] or holding
    if not matches:
        raise NotFoundError(f"No session with a log matches {one_line(typed, 100)!r}. `agentloft sessions` lists them.")
    if len(matches) > 1:
        named = ", ".join(sorted(log.id for log in matches)[:MOST_CANDIDATES_NAMED])
        raise InputError(f"{len(matches):,} sessions match, such as {named}. Give more of the id.")
    return matches[0]


def followed_logs(index: LogIndex, waits: bool) -> Iterator[Log | None]:
    """The running agent's log, again and again. While there is none it gives None if it `waits`, and else fails."""
    paths, said = Paths.from_environment(), None
    for follow in live_view(paths, FOLLOW, lambda: _work_out(paths, index)):
        if follow.id and follow.file and follow.id not in index.logs:
            index.look(follow.id.partition(":")[0], follow.file)
        log = index.logs.get(follow.id or "")
        if log is None and not waits:
            raise NotFoundError(f"{follow.reason} Name a session; `agentloft sessions` lists them.")
        if log is None and follow.reason != said:
            warn(f"{follow.reason} Waiting; Ctrl-C stops.")
        said = follow.reason
        yield log


def _work_out(paths: Paths, index: LogIndex) -> Follow:
    settings, now = load_config(paths).settings, time.time()
    list_logs(index)
    index.drop_unused()
    signals = read_signals(index.sources, settings, ProcessTable())
    return session_to_follow(index, signals, live_sessions(index, signals, Observations(now), now), settings)


def list_logs(index: LogIndex) -> None:
    index.take_listing(find_logs(index.sources.values())[0])
