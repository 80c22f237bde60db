"""What only watching can tell about a session. It is kept in a file, so that a restart changes nothing."""

import contextlib
import math
from pathlib import Path

import msgspec
from msgspec import Struct, field

from agentloft.core.clock import not_after
from agentloft.core.files import read_json, write_json
from agentloft.core.model import Status
from agentloft.core.presence import Claim
from agentloft.live.prompt_memory import PromptMemory
from agentloft.live.session_state import SessionState
from agentloft.live.status import QUIET_SECONDS, STATUS_AFTER, SessionStatus

REMEMBERED_CHANGES = 8
# A longer silence of ours is not a restart: sessions may have come and gone unseen.
RESTART_SECONDS = 15
# A log and a signal give slightly different times for one change.
SAME_CHANGE_SECONDS = 1


class Observation(Struct):
    claimed: bool = False
    pid: int | None = None
    released_at: float = 0
    grew_unclaimed: bool = False
    # When the process before the present one ended.
    succeeded_at: float = 0
    # The last time that its signal said that it was idle, with no subagent.
    idle_at: float = 0
    changes: list[tuple[Status, float]] = field(default_factory=list)
    prompt: PromptMemory | None = None

    def note_claim(self, claim: Claim, now: float) -> None:
        if self.pid not in (None, claim.pid):
            self.succeeded_at = min(now if self.claimed else self.released_at, claim.started_at or now)
        self.claimed, self.pid = True, claim.pid
        if claim.state == "idle" and claim.children == [] and claim.since:
            self.idle_at = not_after(claim.since, now)

    def dead_before(self, claim: Claim | None) -> float:
        """What last moved before this time belonged to a process that has ended.

        A process's start time cannot tell: it comes from another clock than the log's, and sleep sets them apart.
        """
        return self.succeeded_at if claim else self.released_at

    def note_status(self, result: SessionStatus, state: SessionState, now: float, *, has_signal: bool) -> None:
        # Without its signal a prompt cannot be seen, and may well be the same one when the signal is back.
        if result.prompt or has_signal:
            self.prompt = result.prompt.memory if result.prompt else None
        since = min(result.since or now, now)
        if not self.changes:
            self.changes = [change for change in _changes_in(state) if change[1] < since]
        last_status, last_at = self.changes[-1] if self.changes else (None, 0)
        if result.status != last_status:
            self.changes.append((result.status, since if since > last_at else now))
        elif last_at + SAME_CHANGE_SECONDS < result.since <= now:
            # It left this status and came back between two looks.
            self.changes[-1] = result.status, since
        del self.changes[:-REMEMBERED_CHANGES]


class Observations(Struct):
    watching_since: float
    sessions: dict[str, Observation] = field(default_factory=dict)

    def rewind(self, now: float) -> None:
        """For when the clock was set back."""
        if not_after(self.watching_since, now) != self.watching_since:
            # Logs from the old future are rewound to `now`, and did not grow while we watched.
            self.watching_since = math.nextafter(now, math.inf)
        for each in self.sessions.values():
            times = each.released_at, each.succeeded_at, each.idle_at
            each.released_at, each.succeeded_at, each.idle_at = (not_after(at, now) for at in times)
            if each.prompt:
                each.prompt.opened_at = not_after(each.prompt.opened_at, now)
            each.changes = [(status, not_after(at, now)) for status, at in each.changes]

    def forget_old(self, listed: set[str], now: float) -> None:
        self.sessions = {
            each: observation
            for each, observation in self.sessions.items()
            if each in listed or observation.claimed or now - observation.released_at <= QUIET_SECONDS
        }


class ObservationsFile:
    """A failure to write it is ignored: without the file, only the times of some changes are lost."""

    def __init__(self, path: Path, now: float) -> None:
        self._path, self._saved = path, b""
        self.observations = read_json(path, Observations) or Observations(now)
        with contextlib.suppress(OSError):
            if not self.observations.watching_since or abs(now - path.stat().st_mtime) > RESTART_SECONDS:
                self.observations.watching_since = now

    def save(self) -> None:
        if (encoded := msgspec.json.encode(self.observations)) != self._saved:
            self._saved = encoded
            with contextlib.suppress(OSError):
                write_json(self._path, self.observations)

    def touch(self) -> None:
        """Its age tells the next parser whether this one has only just stopped."""
        with contextlib.suppress(OSError):
            self._path.touch()

    def close(self) -> None:
        self.observations.watching_since = 0
        self.save()


def _changes_in(state: SessionState) -> list[tuple[Status, float]]:
    changes: list[tuple[Status, float]] = []
    for turn in state.turns:
        changes.append(("working", turn.started_at))
        if turn.ended_at:
            changes.append((STATUS_AFTER[turn.outcome], turn.ended_at))
    return changes
