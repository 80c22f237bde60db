"""Keeps the live sessions up to date, from the logs, the watcher's signals, the responder and the clock."""

import math
import time

from agentloft.core.held_requests import HeldRequest
from agentloft.core.presence import Presence
from agentloft.core.service import SNAPSHOT_INTERVAL, Service
from agentloft.core.topics import HELD, PRESENCE
from agentloft.core.user_messages import message
from agentloft.ingest.catch_up import first_problem
from agentloft.live.liveness import LiveSession, live_sessions
from agentloft.live.observations import ObservationsFile
from agentloft.parser.callbacks import Callbacks
from agentloft.parser.log_tracker import LogTracker
from agentloft.sources.logs import Log
from agentloft.sources.signals import no_signals

TICK_SECONDS = 1
# At start, how long the first list waits for the watcher's signals.
WATCHER_PATIENCE = 3.0
# Counted in ticks, which stop with the machine, so that waking from sleep is no outage.
SILENT_TICKS = 2.5 * SNAPSHOT_INTERVAL
# Soon after a line, seconds matter to the rules. Later only the half hours do, and a limit's reset.
LIVELY_TICKS = 12
TICKS_PER_CALM_UPDATE = 5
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
        self._silent_ticks = SILENT_TICKS - WATCHER_PATIENCE
        self._calm_ticks = 0
        self._held: list[HeldRequest] | None = None
        self._responder_silent_ticks = 0
        self._update_soon = service.coalesced(self._update)
        self._update_shortly = service.coalesced(self._update, UNSETTLED_SECONDS)
        logs.changed.add(self._hear_logs)
        logs.listed.add(lambda _: self._update())
        service.on(PRESENCE, self._hear_signals)
        service.on(HELD, self._hear_held)
        service.every(TICK_SECONDS, self._tick)
        service.on_stop(self._file.close)

    def _hear_logs(self, changed: list[Log]) -> None:
        if changed:
            self._calm_ticks = 0
        self._update_soon()

    def _hear_signals(self, signals: list[Presence]) -> None:
        self._silent_ticks = 0
        if (known := [each for each in signals if each.source in self.index.sources]) != self.signals:
            self.signals, self._calm_ticks = known, 0
            self._update_soon()

    def _hear_held(self, held: list[HeldRequest] | None) -> None:
        self._responder_silent_ticks = 0
        if held != self._held:
            self._held, self._calm_ticks = held, 0
            # A request is compared with the logs, which must not be older than it is.
            self._logs.poll()

    def _tick(self) -> None:
        """Time alone changes statuses."""
        self._responder_silent_ticks += 1
        if self._responder_silent_ticks > SILENT_TICKS:
            self._hear_held(None)
        self._silent_ticks += 1
        if self._silent_ticks > SILENT_TICKS:
            self.signals = no_signals(
                self.index.sources,
                message("signal.noWatcher", "The watcher is not running. Start it with `agentloft up`."),
            )
            self._calm_ticks = 0
        self._calm_ticks += 1
        has_reset = any(time.time() >= (session.result.resets_at or math.inf) for session in self.live or ())
        if has_reset or self._calm_ticks <= LIVELY_TICKS or self._calm_ticks % TICKS_PER_CALM_UPDATE == 0:
            self._logs.poll()
            self._file.touch()

    def _update(self) -> None:
        if self._logs.has_listing.is_set() and self.signals:
            self.live = live_sessions(self.index, self.signals, self._file.observations, time.time(), self._held)
            self.changed.tell()
            self._file.save()
            if any(each.result.prompt and each.result.prompt.is_settling(time.time()) for each in self.live):
                self._update_shortly()
            self._service.report("live logs", first_problem(self.index.faults()))
