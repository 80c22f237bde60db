"""Keeps the live sessions up to date, from the logs, the watcher's signals, the responder and the clock."""

import math
import time

from msgspec.structs import replace

from agentloft.core.held_requests import HeldRequest
from agentloft.core.pacing import Allowance, until_next
from agentloft.core.presence import Presence
from agentloft.core.service import SNAPSHOT_INTERVAL, Service
from agentloft.core.topics import HELD, PRESENCE
from agentloft.core.user_messages import message
from agentloft.ingest.listing import first_problem
from agentloft.live.liveness import LiveSession, live_sessions
from agentloft.live.observations import ObservationsFile
from agentloft.parser.callbacks import Callbacks
from agentloft.parser.log_tracker import LogTracker
from agentloft.sources.logs import Log
from agentloft.sources.signals import no_signals

# At start, how long the first list waits for the watcher's signals.
WATCHER_PATIENCE = 3.0
# How many of a service's snapshots may be missed. They are counted, so that waking from sleep is no outage.
MOST_MISSED = 2
# Time alone changes statuses. Soon after a change seconds matter to the rules, and later only the half hours do.
# Each pair is the seconds since the last change, and until then the seconds between updates.
CLOCK_UPDATES = (12, 1), (60, 5), (math.inf, 15)
# For this long, a session whose log and claim have not changed is not worked out again.
FRESH_SECONDS = 0.9
# Between looks at a new prompt whose call is not known yet.
UNSETTLED_SECONDS = 0.2
# The share of a core and the longest wait in seconds: for all updates, and for those of every session.
ALLOWANCE, FULL_ALLOWANCE = (0.07, 0.2), (0.025, 4.0)


class SessionTracker:
    def __init__(self, service: Service, logs: LogTracker) -> None:
        self._service, self._logs = service, logs
        self.index = logs.index
        self.signals: list[Presence] = []
        # None until both the logs and the signals are known.
        self.live: list[LiveSession] | None = None
        self.changed: Callbacks[[]] = Callbacks()
        self._file = ObservationsFile(service.paths.runtime / "observations.json", time.time())
        self._held: list[HeldRequest] | None = None
        self._missed = {PRESENCE: 0, HELD: 0}
        self._changed_at, self._worked_out_at, self._clock_update_at = time.monotonic(), -math.inf, math.inf
        self._full_allowance = Allowance(*FULL_ALLOWANCE)
        self._update_soon = service.paced(self._update, Allowance(*ALLOWANCE))
        self._update_shortly = service.coalesced(self._update_soon, UNSETTLED_SECONDS)
        logs.changed.add(self._hear_logs)
        logs.listed.add(lambda _: self._update())
        service.on(PRESENCE, self._hear_signals)
        service.on(HELD, self._hear_held)
        service.later(WATCHER_PATIENCE, lambda: None if self.signals else self._miss_watcher())
        service.every(SNAPSHOT_INTERVAL, self._count_missed)
        service.on_stop(self._file.close)

    def _hear_logs(self, changed: list[Log]) -> None:
        if changed:
            self._changed_at = time.monotonic()
        self._update_soon()

    def _hear_signals(self, signals: list[Presence]) -> None:
        self._missed[PRESENCE] = 0
        self._take_signals([each for each in signals if each.source in self.index.sources])

    def _take_signals(self, signals: list[Presence]) -> None:
        if signals != self.signals:
            if list(map(_without_claims, signals)) != list(map(_without_claims, self.signals)):
                self._worked_out_at = -math.inf
            self.signals, self._changed_at = signals, time.monotonic()
            self._update_soon()

    def _hear_held(self, held: list[HeldRequest] | None) -> None:
        self._missed[HELD] = 0
        if held != self._held:
            self._held, self._changed_at, self._worked_out_at = held, time.monotonic(), -math.inf
            # A request is compared with the logs, which must not be older than it is.
            self._logs.poll()

    def _count_missed(self) -> None:
        self._missed = {topic: count + 1 for topic, count in self._missed.items()}
        if self._missed[HELD] > MOST_MISSED:
            self._hear_held(None)
        if self._missed[PRESENCE] > MOST_MISSED:
            self._miss_watcher()
        self._file.touch()

    def _miss_watcher(self) -> None:
        why = message("signal.noWatcher", "The watcher is not running. Start it with `agentloft up`.")
        self._take_signals(no_signals(self.index.sources, why))

    def _update(self) -> None:
        if not (self._logs.has_listing.is_set() and self.signals):
            return
        if self.live and self._may_keep_sessions():
            self._work_out(self.live)
        else:
            self._worked_out_at = time.monotonic()
            with self._full_allowance.spending():
                self._work_out([])

    def _may_keep_sessions(self) -> bool:
        age = time.monotonic() - self._worked_out_at
        return age < FRESH_SECONDS or (age < math.inf and self._full_allowance.wait() > 0)

    def _work_out(self, just_now: list[LiveSession]) -> None:
        self.live = live_sessions(self.index, self.signals, self._file.observations, time.time(), self._held, just_now)
        self.changed.tell()
        self._file.save()
        if any(each.result.prompt and each.result.prompt.is_settling(time.time()) for each in self.live):
            self._update_shortly()
        self._service.report("live logs", first_problem(self.index.faults()))
        self._plan_clock_update(min((each.result.resets_at or math.inf for each in self.live), default=math.inf))

    def _plan_clock_update(self, first_reset_at: float) -> None:
        calm = time.monotonic() - self._changed_at
        pause = next(pause for until, pause in CLOCK_UPDATES if calm < until)
        wait = max(min(until_next(pause), first_reset_at - time.time()), self._full_allowance.wait())
        if (due_at := time.monotonic() + wait) < self._clock_update_at - FRESH_SECONDS / 2:
            self._clock_update_at = due_at
            self._service.later(wait, lambda: self._update_by_clock(due_at))

    def _update_by_clock(self, due_at: float) -> None:
        # A timer cannot be cancelled, so one that an earlier one has replaced does nothing.
        if due_at == self._clock_update_at:
            self._clock_update_at = math.inf
            self._logs.poll()


def _without_claims(presence: Presence) -> Presence:
    return replace(presence, claims=[])
