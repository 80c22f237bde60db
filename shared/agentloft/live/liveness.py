"""Which sessions are alive, and the status of each.

A session is listed while its agent's signal claims it. One that is not claimed is listed, as inferred, for as long
as its log is neither quiet nor closed, if the signal is incomplete or if its conversation grew while we watched.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from agentloft.core.held_requests import HeldRequest
from agentloft.core.presence import Claim, Presence, Terminal
from agentloft.live.inner_sessions import without_inner
from agentloft.live.log_index import LogIndex, WarmLogs
from agentloft.live.observations import SAME_CHANGE_SECONDS, Observation, Observations
from agentloft.live.prompts import open_prompt
from agentloft.live.session_state import SessionState
from agentloft.live.status import QUIET_SECONDS, SessionStatus, status_of
from agentloft.live.subagents import Child, SubagentFinder
from agentloft.live.waiting_calls import Thread
from agentloft.sources.logs import Log


@dataclass
class LiveSession:
    source: str
    name: str
    claim: Claim | None
    # None before its first prompt.
    log: Log | None
    state: SessionState
    result: SessionStatus
    children: list[Child]
    observation: Observation
    terminal: Terminal
    id: str = field(init=False)

    def __post_init__(self) -> None:
        self.id = f"{self.source}:{self.name}"

    @property
    def folder(self) -> str | None:
        return self.state.facts.folder or (self.claim.folder if self.claim else None)


def live_sessions(
    index: LogIndex,
    signals: Sequence[Presence],
    observations: Observations,
    now: float,
    held: list[HeldRequest] | None = None,
    just_now: Sequence[LiveSession] = (),
) -> list[LiveSession]:
    """Also brings `observations` up to date. Of the sessions of `just_now`, those with no news stay as they are."""
    if not just_now:
        observations.rewind(now)
    unchanged = {each.log.id: each for each in just_now if each.log and index.logs.get(each.log.id) is each.log}
    index.keep(unchanged)
    sessions = []
    for presence in signals:
        warm = index.warm(presence.source, now)
        asked = held and [each for each in held if each.source == presence.source]
        sessions += _SourceSessions(index, presence, asked, observations, warm, now).sessions(unchanged)
    observations.forget_old({session.id for session in sessions}, now)
    index.drop_unused()
    return without_inner(sessions, signals, index.sources)


class _SourceSessions:
    def __init__(
        self,
        index: LogIndex,
        presence: Presence,
        held: list[HeldRequest] | None,
        observations: Observations,
        warm: WarmLogs,
        now: float,
    ) -> None:
        self._index, self._presence, self._observations = index, presence, observations
        self._held, self._warm, self._now = held, warm, now
        self._source = presence.source
        prefix = f"{self._source}:"
        self._observed = [each.removeprefix(prefix) for each in observations.sessions if each.startswith(prefix)]
        # Of two processes with one session, the one that has most to say speaks for it.
        ranked = sorted(presence.claims, key=lambda claim: (claim.state == "blocked", claim.state == "busy"))
        self._claims = {claim.session_id: claim for claim in ranked}

    def sessions(self, unchanged: Mapping[str, LiveSession]) -> list[LiveSession]:
        self._note_releases()
        logs = {name: self._index.find(self._source, name) for name in self._claims}
        earliest = self._earliest_alive_after() - SAME_CHANGE_SECONDS
        recent = takewhile(lambda log: log.modified >= earliest, self._warm.newest_first)
        logs |= {log.name: log for log in recent if log.name not in logs and self._may_be_alive(log)}
        child_logs = self._child_logs(filter(None, logs.values()))
        # A parent may be silent for as long as its subagent works.
        for name in child_logs.keys() - logs.keys() if logs.keys() - self._claims.keys() else ():
            if any(log.name in logs and log.name not in self._claims for log in child_logs[name]):
                logs |= {name: parent} if (parent := self._index.find(self._source, name)) else {}
        tops = [(name, log) for name, log in sorted(logs.items()) if not (log and self._index.parent_of(log))]
        found = (
            (log and self._if_unchanged(unchanged.get(log.id), name, child_logs))
            or self._session(name, log, child_logs)
            for name, log in tops
        )
        sessions = self._without_excess([*filter(None, found)])
        self._find_terminals(sessions)
        return sessions

    def _note_releases(self) -> None:
        for name in self._observed if self._presence.can_tell else ():
            if (
                name not in self._claims
                and (observation := self._observations.sessions[f"{self._source}:{name}"]).claimed
            ):
                observation.claimed, observation.released_at = False, self._now

    def _alive_after(self, name: str) -> float:
        """A session that is not claimed is alive if its conversation has moved since this time."""
        observation = self._observations.sessions.get(f"{self._source}:{name}") or Observation()
        if name in self._presence.finished and not observation.grew_unclaimed:
            after = self._now
        elif observation.released_at:
            after = observation.released_at + SAME_CHANGE_SECONDS
        elif self._should_be_claimed(name) and not observation.grew_unclaimed:
            after = self._observations.watching_since
        else:
            after = 0
        return max(after, self._now - QUIET_SECONDS)

    def _earliest_alive_after(self) -> float:
        """Of any name. One that is neither observed nor unverified has that of the empty name, or a later one."""
        names = "", *self._observed, *self._presence.unverified
        return min(map(self._alive_after, names))

    def _should_be_claimed(self, name: str) -> bool:
        return self._presence.complete and name not in self._presence.unverified

    def _may_be_alive(self, log: Log) -> bool:
        after = self._alive_after(log.root or log.name)
        return log.modified >= after - SAME_CHANGE_SECONDS and self._index.written_at(log) >= after

    def _child_logs(self, read: Iterable[Log]) -> dict[str, list[Log]]:
        """Some layouts say whose a subagent is. In others it is written in the log."""
        child_logs = dict(self._warm.by_parent)
        for log in read:
            if (parent := self._index.parent_of(log)) and log not in (siblings := child_logs.get(parent, [])):
                child_logs[parent] = [*siblings, log]
        return child_logs

    def _if_unchanged(self, last: LiveSession | None, name: str, child_logs: Container[str]) -> LiveSession | None:
        """Only a session that rests on nothing but its own log and claim."""
        if last is None or last.name != name or last.claim != self._claims.get(name):
            return None
        return None if last.result.prompt or last.children or last.state.launches or name in child_logs else last

    def _session(self, name: str, log: Log | None, child_logs: dict[str, list[Log]]) -> LiveSession | None:
        claim, now = self._claims.get(name), self._now
        state = self._index.state(log) if log else SessionState()
        state.rewind(now)
        observation = self._observations.sessions.get(f"{self._source}:{name}") or Observation()
        if claim:
            observation.note_claim(claim, now)
        dead_before = observation.dead_before(claim)
        over_before = max(dead_before, observation.idle_at)
        children = SubagentFinder(self._index, self._source, self._claims, name, child_logs, now, over_before).live(
            state
        )
        moved_at = max([state.active_at, *(child.state.active_at for child in children)])
        if claim is None and (state.facts.closed or moved_at < self._alive_after(name)):
            return None
        is_unclaimed = claim is None and self._should_be_claimed(name)
        if is_unclaimed and observation.released_at and not (observation.grew_unclaimed or state.in_turn or children):
            return None  # a short run took it up again, and came and went between two looks
        observation.grew_unclaimed = is_unclaimed
        threads = [Thread(state, claim, name), *map(self._thread, children)]
        prompt = open_prompt(threads, self._held, observation.prompt, now, over_before)
        result = status_of(state, claim, prompt, [child.launch.at for child in children], now, dead_before)
        observation.note_status(result, state, now, has_signal=claim is not None)
        terminal = claim.terminal if claim else Terminal()
        session = LiveSession(self._source, name, claim, log, state, result, children, observation, terminal)
        self._observations.sessions[session.id] = observation
        return session

    def _thread(self, child: Child) -> Thread:
        name = child.log.name if child.log else child.launch.child
        return Thread(child.state, self._claims.get(name or ""), name, child.launch.tool_id, child.label)

    def _without_excess(self, sessions: list[LiveSession]) -> list[LiveSession]:
        most = self._index.sources[self._source].most_finished
        finished = [session for session in sessions if session.result.status not in ("working", "blocked")]
        finished.sort(key=lambda session: -session.state.active_at)
        excess = {session.name for session in finished[most:]} if most else set()
        return [session for session in sessions if session.name not in excess]

    def _find_terminals(self, sessions: list[LiveSession]) -> None:
        """Nothing ties a daemon's session to its client, so a terminal is named only where there is no other choice."""
        processes = self._presence.processes
        holders = {claim.pid for claim in self._presence.claims}
        taken = {process.terminal.tty for process in processes if process.pid in holders and not process.daemon}
        clients = [
            each for each in processes if not each.daemon and each.terminal.tty and each.terminal.tty not in taken
        ]
        if not clients:
            return
        served = [session for session in sessions if session.claim and session.terminal == Terminal()]
        for session in served:
            terminals = {each.terminal.tty: each.terminal for each in clients if each.folder == session.folder}
            if len(terminals) == 1 and sum(each.folder == session.folder for each in served) == 1:
                [session.terminal] = terminals.values()
