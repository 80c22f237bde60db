"""Hints to the system about files."""

import contextlib
import os
import sys

from agentloft.core.system.platform import IS_LINUX


def read_ahead(path: str, start: int, size: int) -> None:
    """Have the disk fetch a part of a file while we do other work. Only Linux can; elsewhere, reading waits for it."""
    if sys.platform == "linux" and IS_LINUX:
        with contextlib.suppress(OSError):  # whoever reads the file names the problem
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                os.posix_fadvise(descriptor, start, size, os.POSIX_FADV_WILLNEED)
            finally:
                os.close(descriptor)
