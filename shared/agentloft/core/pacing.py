"""Keeping repeated work light."""

import contextlib
import time
from collections.abc import Iterator

# What was not used in this long can still be spent, so that a short burst of work never waits.
SAVED_SECONDS = 3.0


class Allowance:
    """A share of one core, for a task that may be asked for faster than it can run. Running late gathers its work."""

    def __init__(self, share: float, longest_wait: float, least_cost: float = 0) -> None:
        """`least_cost` stands for the work that a run gives to other processes."""
        self._share, self._longest_wait, self._least_cost = share, longest_wait, least_cost
        self._paid_off_at = 0.0

    def wait(self) -> float:
        """The seconds until the task may run."""
        return max(0.0, self._paid_off_at - time.monotonic())

    @contextlib.contextmanager
    def spending(self) -> Iterator[None]:
        since, before = max(self._paid_off_at, time.monotonic() - SAVED_SECONDS), time.thread_time()
        yield
        cost = max(time.thread_time() - before, self._least_cost)
        self._paid_off_at = min(since + cost / self._share, time.monotonic() + self._longest_wait)


def until_next(interval: float, offset: float = 0) -> float:
    """The seconds until the clock, which all processes share, is next `offset` past a multiple of the interval."""
    return interval - (time.monotonic() - offset) % interval
