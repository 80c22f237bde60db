"""Which session the page shows unasked. The newest file is often the wrong one; the process knows the right one."""

from collections.abc import Iterable, Iterator, Sequence

from agentloft.core.model import Follow
from agentloft.core.presence import Presence
from agentloft.core.settings import Settings
from agentloft.core.text import encodable
from agentloft.live.liveness import LiveSession
from agentloft.live.log_index import LogIndex
from agentloft.sources.logs import Log
from agentloft.sources.processes import START_TIME_SLACK

PAUSED = Follow("idle", "Following is paused.", "paused", paused=True)


def session_to_follow(
    index: LogIndex, signals: Sequence[Presence], sessions: Sequence[LiveSession], settings: Settings
) -> Follow:
    if not (settings.follow_process and settings.process_signals):
        if log := _newest(index, index.logs.values()):
            return Follow("fallback", "This is the newest log.", "newest", encodable(log.path), id=log.id)
        return Follow("idle", "There is no log yet.", "no_logs")
    # A session with something to read comes before one that has only just started.
    choices = [each for presence in signals for each in _untied(index, presence)]
    if best := max((each for each in sessions if each.claim), key=_rank, default=None):
        choices.insert(0, (_rank(best)[1], _held(index, best)))
    if choices:
        return max(choices, key=lambda choice: (choice[1].file is not None, choice[0]))[1]
    for presence in signals:
        for daemon in presence.processes:
            reason = f"Only {index.sources[presence.source].title}'s daemon runs, and it holds no session."
            return Follow("idle", reason, "holds_nothing", pid=daemon.pid)
    return Follow("idle", "No agent is running.", "no_agent")


def _rank(session: LiveSession) -> tuple[bool, float]:
    started_at = session.claim and session.claim.started_at
    return (True, session.state.prompted_at) if session.log else (False, started_at or 0)


def _held(index: LogIndex, session: LiveSession) -> Follow:
    title, pid = index.sources[session.source].title, session.claim.pid if session.claim else None
    if session.log is None:
        return Follow("process", f"{title} is running, and writes its log at the first prompt.", "no_log_yet", pid=pid)
    file = encodable(session.log.path)
    if pid is None:
        reason = f"{title} runs more than once in this folder. This is the session that was prompted last."
        return Follow("fallback", reason, "untied", file, id=session.id)
    return Follow("process", f"{title} has this session open.", "held", file, pid, session.id)


def _untied(index: LogIndex, presence: Presence) -> Iterator[tuple[float, Follow]]:
    agents = [process for process in presence.processes if not process.daemon]
    if presence.claims or not agents:
        return
    process, title = min(agents, key=lambda each: each.started_at), index.sources[presence.source].title
    since = process.started_at - START_TIME_SLACK
    if log := _newest(index, (log for log in index.logs.values() if log.source == presence.source), since):
        reason = f"{title} is running, but no log can be tied to it. This is the newest since it started."
        follow = Follow("fallback", reason, "untied", encodable(log.path), process.pid, log.id)
        yield index.state(log).prompted_at, follow
    else:
        reason = f"{title} is running, but has written no log since it started."
        yield process.started_at, Follow("fallback", reason, "no_log_yet", pid=process.pid)


def _newest(index: LogIndex, logs: Iterable[Log], since: float = 0) -> Log | None:
    newest_first = sorted((log for log in logs if log.modified >= since), key=lambda log: -log.modified)
    return next((log for log in newest_first if not index.parent_of(log)), None)
