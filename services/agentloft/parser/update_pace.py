"""When the live sessions are worked out again, and whether all of them or only those with news."""

import math
import time
from collections.abc import Callable

from agentloft.core.pacing import Allowance, until_next
from agentloft.core.service import Service
from agentloft.core.timers import Task

# Time alone changes statuses. Soon after a change seconds matter to the rules, and later only the half hours do.
# Each pair is the seconds since the last change, and until then the seconds between updates.
CLOCK_UPDATES = (12, 1), (60, 5), (math.inf, 20)
# For this long, a session whose log and claim have not changed is not worked out again.
FRESH_SECONDS = 0.9
# The share of a core and the longest wait in seconds: for all updates, and for those of every session.
ALLOWANCE, FULL_ALLOWANCE = (0.07, 0.2), (0.025, 4.0)


class UpdatePace:
    def __init__(self, service: Service, update: Task, poll: Task) -> None:
        """`poll` is called when time alone may have changed a status."""
        self.update_soon = service.paced(update, Allowance(*ALLOWANCE))
        self._clock = service.alarm(poll)
        self._full_allowance = Allowance(*FULL_ALLOWANCE)
        self._changed_at, self._worked_out_at = time.monotonic(), -math.inf

    def note_change(self, *, concerns_all: bool = False) -> None:
        self._changed_at = time.monotonic()
        if concerns_all:
            self._worked_out_at = -math.inf

    def run(self, work_out: Callable[[bool], object]) -> None:
        """`work_out` is told whether it may keep the sessions that have no news."""
        age = time.monotonic() - self._worked_out_at
        if age < FRESH_SECONDS or (age < math.inf and self._full_allowance.wait() > 0):
            work_out(True)
        else:
            self._worked_out_at = time.monotonic()
            with self._full_allowance.spending():
                work_out(False)

    def plan_poll(self, at_latest_in: float) -> None:
        calm = time.monotonic() - self._changed_at
        pause = next(pause for until, pause in CLOCK_UPDATES if calm < until)
        wait = max(min(until_next(pause), at_latest_in), self._full_allowance.wait())
        if wait < self._clock.seconds_left():
            self._clock.set(wait)
