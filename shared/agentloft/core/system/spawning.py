"""Starting and ending child processes."""

import contextlib
import fcntl
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator

from agentloft.core.system.platform import IS_LINUX

GRACE_SECONDS = 2.5


def python_command(module: str, *arguments: str) -> list[str]:
    """Without -P, a `queue.py` in the current folder would be imported in place of Python's own."""
    return [sys.executable, "-P", "-m", module, *arguments]


@contextlib.contextmanager
def safe_imports() -> Iterator[None]:
    """The same for `multiprocessing`, which spawns a worker as `python -c`."""
    usual = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        # The user's own commands, which we may start later, expect their usual imports.
        if not usual:
            del os.environ["PYTHONSAFEPATH"]


def widen_pipe(descriptor: int, size: int) -> None:
    """Only Linux can, and only within the user's allowance. A narrow pipe is just slower."""
    if sys.platform == "linux" and IS_LINUX:
        with contextlib.suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, size)


def end_with_parent() -> None:
    """No orphans: our standard input is a pipe that only the parent holds, and which closes however that ends."""

    def watch() -> None:
        while os.read(0, 4096):
            continue
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
