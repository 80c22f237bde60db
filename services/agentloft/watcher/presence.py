"""Asks each source who is alive, whenever its answer may have changed.

its signal's files changed, or a request was held    at once
one of its logs changed                              as soon as the allowance lets it
one of its processes, or a child, came or went       at the next check of the processes
it changed lately, or may change with no sign        at each check of the processes
otherwise                                            at each scan
"""

import contextlib
import math
import threading
import time
from collections.abc import Mapping

from agentloft.core.held_requests import HeldRequest
from agentloft.core.pacing import Allowance, until_next
from agentloft.core.presence import Presence
from agentloft.core.service import Service
from agentloft.core.system.processes import Exits
from agentloft.core.topics import PRESENCE
from agentloft.sources.database_connections import kept_open
from agentloft.sources.processes import ProcessTable
from agentloft.sources.signals import read_signals
from agentloft.sources.source import Source
from agentloft.watcher.attention import Attention

# For looks that a signal asks for, and for all others: the share of a core, and the longest wait in seconds.
URGENT, ROUTINE = (0.03, 0.25), (0.03, 2.0)
# A look may ask a terminal or a daemon, whose time is not counted as ours.
LEAST_COST = 0.002


class PresenceWatcher:
    def __init__(self, service: Service, sources: Mapping[str, Source], attention: Attention) -> None:
        self._service, self._sources, self._attention = service, sources, attention
        self._processes, self._exits = ProcessTable(), Exits()
        # By source, those that its signal names.
        self._pids: dict[str, set[int]] = {name: set() for name in sources}
        self._signals: dict[str, Presence] = {}
        self._urgent: set[str] = set()
        self._routine: set[str] = set()
        self._nudged = threading.Event()
        self._held: list[HeldRequest] = []

    def hear_held(self, held: list[HeldRequest]) -> None:
        if held != self._held:
            self.nudge(*{each.source for each in (*self._held, *held)} & self._sources.keys())
            self._held = held

    def nudge(self, *sources: str, is_urgent: bool = True) -> None:
        """Safe in any thread."""
        self._attention.note_change(*sources)
        if not (queue := self._urgent if is_urgent else self._routine).issuperset(sources):
            queue.update(sources)
            self._nudged.set()

    def run(self) -> None:
        queues = [(self._urgent, Allowance(*URGENT, LEAST_COST)), (self._routine, Allowance(*ROUTINE, LEAST_COST))]
        checked_at = scanned_at = -math.inf
        while True:
            self._nudged.clear()
            settings, now = self._service.settings, time.monotonic()
            if now // settings.process_scan_interval != checked_at // settings.process_scan_interval:
                is_scan = now // settings.scan_interval != scanned_at // settings.scan_interval
                checked_at, scanned_at = now, now if is_scan else scanned_at
                self._check(is_scan=is_scan)
            for queue, allowance in queues:
                if queue and not allowance.wait():
                    with allowance.spending(), kept_open():
                        self._look({queue.pop() for _ in range(len(queue))})
            waits = (allowance.wait() for queue, allowance in queues if queue)
            self._nudged.wait(min([until_next(settings.process_scan_interval), *waits]))

    def _check(self, *, is_scan: bool) -> None:
        if self._service.settings.process_signals:
            with contextlib.suppress(OSError):  # the look will name it
                self._processes.refresh(thorough=is_scan)
        changed = self._processes.take_changes()
        # One that has ended stays in the table until its parent collects it.
        ended = self._exits.among(set().union(*self._pids.values()))
        for name, source in self._sources.items():
            pids = self._pids[name]
            is_ours = (
                each.programs.intersection(source.programs) or {each.pid, each.parent} & pids for each in changed
            )
            if any(is_ours) or ended & pids:
                self.nudge(name, is_urgent=False)
            elif is_scan or self._attention.needs_signal_checks(name):
                self._routine.add(name)

    def _look(self, names: set[str]) -> None:
        self._routine -= names
        due = {name: source for name, source in self._sources.items() if name in names or name not in self._signals}
        for presence in read_signals(due, self._service.settings, self._processes):
            if presence != self._signals.get(presence.source):
                self._attention.hear_new_signal(presence)
            self._signals[presence.source], self._pids[presence.source] = presence, _pids_in(presence)
        self._service.publish(PRESENCE, list(self._signals.values()))


def _pids_in(presence: Presence) -> set[int]:
    return {each.pid for each in presence.claims if each.pid} | {each.pid for each in presence.processes}
