"""Asking for files before they are needed. Only Linux can; elsewhere, each read waits for the disk."""

import contextlib
import os
import resource
import sys
from collections.abc import Iterator, Sequence

from agentloft.core.system.platform import IS_LINUX

# A file, with the offset and size of a part of it.
Part = tuple[str, int, int]


def read_ahead(parts: Sequence[Part]) -> None:
    """Returns at once. If the last is in the page cache, so are the others most likely, and asking would only cost."""
    if sys.platform == "linux" and IS_LINUX and parts and not _is_cached(*parts[-1]):
        for path, start, size in parts:
            with contextlib.suppress(OSError), _opened(path) as file:  # whoever reads it names the problem
                os.posix_fadvise(file, start, size, os.POSIX_FADV_WILLNEED)


def _is_cached(path: str, start: int, size: int) -> bool:
    """Even a read that does not wait sets the disk going, and a quick disk may answer in time."""
    before = _blocks_fetched()
    with contextlib.suppress(OSError), _opened(path) as file:
        return os.preadv(file, [bytearray(1)], start + size // 2, os.RWF_NOWAIT) > 0 and _blocks_fetched() == before
    return False


def _blocks_fetched() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_inblock


@contextlib.contextmanager
def _opened(path: str) -> Iterator[int]:
    # It may have become a named pipe, whose opening would wait for ever.
    file = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        yield file
    finally:
        os.close(file)
