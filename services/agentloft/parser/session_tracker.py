"""Keeps the live sessions up to date, from the logs, the watcher's signals, the responder and the clock."""

import math
import time

from msgspec.structs import replace

from agentloft.core.held_requests import HeldRequest
from agentloft.core.presence import Presence
from agentloft.core.service import SNAPSHOT_INTERVAL, Service
from agentloft.core.topics import HELD, PRESENCE
from agentloft.core.user_messages import message
from agentloft.ingest.listing import first_problem
from agentloft.live.liveness import LiveSession, live_sessions
from agentloft.live.observations import ObservationsFile
from agentloft.parser.callbacks import Callbacks
from agentloft.parser.log_tracker import LogTracker
from agentloft.parser.update_pace import UpdatePace
from agentloft.sources.database_connections import kept_open
from agentloft.sources.signals import no_signals

# At start, how long the first list waits for the watcher's signals.
WATCHER_PATIENCE = 3.0
# How many of a service's snapshots may be missed. They are counted, so that waking from sleep is no outage.
MOST_MISSED = 2
# Between looks at a new prompt whose call is not known yet.
UNSETTLED_SECONDS = 0.2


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
        self._pace = UpdatePace(service, self._update, self._poll)
        self._update_shortly = service.coalesced(self._pace.update_soon, UNSETTLED_SECONDS)
        logs.hinted.add(self._pace.update_soon)
        logs.changed.add(lambda _: self._pace.note_change())
        logs.listed.add(lambda _: self._update())
        service.on(PRESENCE, self._hear_signals)
        service.on(HELD, self._hear_held)
        service.later(WATCHER_PATIENCE, lambda: None if self.signals else self._miss_watcher())
        service.every(SNAPSHOT_INTERVAL, self._count_missed)
        service.on_stop(self._file.close)

    def _poll(self) -> None:
        self._logs.poll()
        self._pace.update_soon()

    def _hear_signals(self, signals: list[Presence]) -> None:
        self._missed[PRESENCE] = 0
        self._take_signals([each for each in signals if each.source in self.index.sources])

    def _take_signals(self, signals: list[Presence]) -> None:
        if signals != self.signals:
            before, after = (list(map(_without_claims, each)) for each in (self.signals, signals))
            self.signals = signals
            self._pace.note_change(concerns_all=before != after)
            self._pace.update_soon()

    def _hear_held(self, held: list[HeldRequest] | None) -> None:
        self._missed[HELD] = 0
        if held != self._held:
            self._held = held
            self._pace.note_change(concerns_all=True)
            # A request is compared with the logs, which must not be older than it is.
            self._poll()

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
        with kept_open():
            self._logs.follow_hints()
            if self._logs.has_listing.is_set() and self.signals:
                self._pace.run(self._work_out)

    def _work_out(self, may_keep: bool) -> None:
        just_now = self.live if self.live and may_keep else []
        self.live = live_sessions(self.index, self.signals, self._file.observations, time.time(), self._held, just_now)
        self.changed.tell()
        self._file.save()
        if any(each.result.prompt and each.result.prompt.is_settling(time.time()) for each in self.live):
            self._update_shortly()
        self._service.report("live logs", first_problem(self.index.faults()))
        first_reset_at = min((each.result.resets_at or math.inf for each in self.live), default=math.inf)
        self._pace.plan_poll(first_reset_at - time.time())


def _without_claims(presence: Presence) -> Presence:
    return replace(presence, claims=[])
