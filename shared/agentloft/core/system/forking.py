"""Work on another core, for a command that has no thread. It starts far sooner than with `multiprocessing`."""

import contextlib
import marshal
import os
from collections.abc import Callable
from typing import Any, Generic, NoReturn, TypeVar

from agentloft.core.system.platform import IS_LINUX

T = TypeVar("T")

# On macOS, system libraries may crash in a child that was forked and not replaced by `exec`.
CAN_FORK = IS_LINUX


class ForkedTask(Generic[T]):
    """It begins at once, where it can, and returns only plain values. Its caller must be able to do without it."""

    def __init__(self, task: Callable[[], T]) -> None:
        receiver, sender = os.pipe()
        self._pipe = os.fdopen(receiver, "rb")
        with contextlib.suppress(OSError):  # no more processes are allowed
            if CAN_FORK and not os.fork():
                self._pipe.close()
                _run(task, sender)
        os.close(sender)

    def result(self) -> T | None:
        """Waits for it. None if it did not begin, if it failed, or if this was asked before."""
        with contextlib.suppress(EOFError, ValueError), self._pipe:
            result: T = marshal.loads(self._pipe.read())
            return result
        return None


def _run(task: Callable[[], Any], sender: int) -> NoReturn:
    try:
        # Whoever reads the command's output must not wait for us.
        for stream in 0, 1, 2:
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        with os.fdopen(sender, "wb") as pipe:
            marshal.dump(task(), pipe)
    finally:
        os._exit(0)
