"""Which sessions are alive, and the status of each.

A session is listed while its agent's signal claims it. One that is not claimed is listed, as inferred, for as long
as its log is not quiet, if the signal is incomplete or if its conversation grew while we watched.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from agentloft.core.presence import Claim, Presence, Terminal
from agentloft.parser.shelf import Shelf
from agentloft.parser.sightings import SAME_CHANGE_SECONDS, Sighting, Sightings
from agentloft.parser.status import QUIET_SECONDS, Helper, Verdict, judge
from agentloft.parser.story import Story
from agentloft.parser.subagents import Child, Family
from agentloft.sources.logs import Log


@dataclass
class LiveSession:
    source: str
    name: str
    claim: Claim | None
    # None before its first prompt.
    log: Log | None
    story: Story
    verdict: Verdict
    children: list[Child]
    sighting: Sighting
    terminal: Terminal

    @property
    def id(self) -> str:
        return f"{self.source}:{self.name}"

    @property
    def folder(self) -> str | None:
        return self.story.facts.folder or (self.claim.folder if self.claim else None)


def take_roll(shelf: Shelf, signals: Iterable[Presence], sightings: Sightings, now: float) -> list[LiveSession]:
    """Also brings `sightings` up to date."""
    sightings.rewind(now)
    warm = shelf.warm(now)
    sessions = []
    for presence in signals:
        logs = [log for log in warm if log.source == presence.source]
        sessions += _Roll(shelf, presence, sightings, logs, now).sessions()
    sightings.forget_old({session.id for session in sessions}, now)
    shelf.put_away()
    return sessions


class _Roll:
    def __init__(self, shelf: Shelf, presence: Presence, sightings: Sightings, warm: list[Log], now: float) -> None:
        self._shelf, self._presence, self._sightings, self._warm, self._now = shelf, presence, sightings, warm, now
        self._source = presence.source
        # Of two processes with one session, the one that has most to say speaks for it.
        ranked = sorted(presence.claims, key=lambda claim: (claim.state == "blocked", claim.state == "busy"))
        self._claims = {claim.session_id: claim for claim in ranked}

    def sessions(self) -> list[LiveSession]:
        self._note_releases()
        logs = {name: self._shelf.find(self._source, name) for name in self._claims}
        logs |= {log.name: log for log in self._warm if log.name not in logs and self._may_be_alive(log)}
        offspring = self._offspring(filter(None, logs.values()))
        # A parent may be silent for as long as its subagent works.
        for name in offspring.keys() - logs.keys():
            if any(log.name in logs and log.name not in self._claims for log in offspring[name]):
                logs |= {name: parent} if (parent := self._shelf.find(self._source, name)) else {}
        tops = [(name, log) for name, log in sorted(logs.items()) if not (log and self._shelf.parent_of(log))]
        sessions = self._without_excess([*filter(None, (self._session(name, log, offspring) for name, log in tops))])
        self._find_terminals(sessions)
        return sessions

    def _note_releases(self) -> None:
        for session_id, sighting in self._sightings.sessions.items():
            source, _, name = session_id.partition(":")
            if source == self._source and sighting.claimed and name not in self._claims and self._presence.can_tell:
                sighting.claimed, sighting.released_at = False, self._now

    def _alive_after(self, name: str) -> float:
        """A session that is not claimed is alive if its conversation has moved since this time."""
        sighting = self._sightings.sessions.get(f"{self._source}:{name}") or Sighting()
        if sighting.released_at:
            after = sighting.released_at + SAME_CHANGE_SECONDS
        elif self._should_be_claimed(name) and not sighting.grew_unclaimed:
            after = self._sightings.watching_since
        else:
            after = 0
        return max(after, self._now - QUIET_SECONDS)

    def _should_be_claimed(self, name: str) -> bool:
        return self._presence.complete and name not in self._presence.unverified

    def _may_be_alive(self, log: Log) -> bool:
        after = self._alive_after(log.root or log.name)
        return log.modified >= after - SAME_CHANGE_SECONDS and self._shelf.written_at(log) >= after

    def _offspring(self, read: Iterable[Log]) -> dict[str, list[Log]]:
        """Some layouts say whose a subagent is. In others it is written in the log."""
        offspring = defaultdict(list)
        for log in {log.id: log for log in (*(log for log in self._warm if log.parent), *read)}.values():
            if parent := self._shelf.parent_of(log):
                offspring[parent].append(log)
        return dict(offspring)

    def _session(self, name: str, log: Log | None, offspring: dict[str, list[Log]]) -> LiveSession | None:
        claim, now = self._claims.get(name), self._now
        story = self._shelf.story(log) if log else Story()
        story.rewind(now)
        sighting = self._sightings.sessions.get(f"{self._source}:{name}") or Sighting()
        if claim:
            sighting.note_claim(claim, now)
        dead_before = sighting.dead_before(claim)
        family = Family(self._shelf, self._source, claim, offspring, now, max(dead_before, sighting.idle_at))
        children = family.live(name, story)
        moved_at = max([story.active_at, *(child.story.active_at for child in children)])
        if claim is None and moved_at < self._alive_after(name):
            return None
        sighting.grew_unclaimed = claim is None and self._should_be_claimed(name)
        verdict = judge(story, claim, list(self._helpers(children)), now, dead_before)
        sighting.note_status(verdict, story, now)
        terminal = claim.terminal if claim else Terminal()
        session = LiveSession(self._source, name, claim, log, story, verdict, children, sighting, terminal)
        self._sightings.sessions[session.id] = sighting
        return session

    def _helpers(self, children: list[Child]) -> Iterator[Helper]:
        for child in children:
            tool = next(iter(child.story.tools.values()), None)
            yield Helper(child.launch.at, tool, self._claims.get(child.log.name) if child.log else None)

    def _without_excess(self, sessions: list[LiveSession]) -> list[LiveSession]:
        most = self._shelf.sources[self._source].most_finished
        finished = [session for session in sessions if session.verdict.status not in ("working", "blocked")]
        finished.sort(key=lambda session: -session.story.active_at)
        excess = {session.name for session in finished[most:]} if most else set()
        return [session for session in sessions if session.name not in excess]

    def _find_terminals(self, sessions: list[LiveSession]) -> None:
        """Nothing ties a daemon's session to its client, so a terminal is named only where there is no other choice."""
        processes = self._presence.processes
        holders = {claim.pid for claim in self._presence.claims}
        taken = [process.terminal for process in processes if process.pid in holders and not process.daemon]
        clients = [each for each in processes if not each.daemon and each.terminal.tty and each.terminal not in taken]
        served = [session for session in sessions if session.claim and session.terminal == Terminal()]
        for session in served:
            terminals = {each.terminal.tty: each.terminal for each in clients if each.folder == session.folder}
            if len(terminals) == 1 and sum(each.folder == session.folder for each in served) == 1:
                [session.terminal] = terminals.values()
