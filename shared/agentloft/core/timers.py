"""The tasks that a run loop has yet to run, by their time."""

import heapq
import itertools
import math
import time
from collections.abc import Callable

Task = Callable[[], object]
Timer = tuple[float, int, Task]


class Timers:
    def __init__(self) -> None:
        self._heap: list[Timer] = []
        self._order = itertools.count()

    def add(self, seconds: float, task: Task) -> Timer:
        heapq.heappush(self._heap, timer := (time.monotonic() + seconds, next(self._order), task))
        return timer

    def cancel(self, timer: Timer) -> None:
        self._heap.remove(timer)
        heapq.heapify(self._heap)

    def wait(self) -> float:
        """The seconds until the first is due."""
        return max(0.0, self._heap[0][0] - time.monotonic())

    def run_due(self) -> None:
        now = time.monotonic()
        while self._heap and self._heap[0][0] <= now:
            heapq.heappop(self._heap)[2]()


class Alarm:
    """One task, whose time can be moved."""

    def __init__(self, timers: Timers, task: Task) -> None:
        self._timers, self._task = timers, task
        self._timer: Timer | None = None

    def set(self, seconds: float) -> None:
        """In place of any time that it had."""
        if self._timer:
            self._timers.cancel(self._timer)
        self._timer = self._timers.add(seconds, self._ring)

    def seconds_left(self) -> float:
        """Infinite if it is not set."""
        return self._timer[0] - time.monotonic() if self._timer else math.inf

    def _ring(self) -> None:
        self._timer = None
        self._task()
