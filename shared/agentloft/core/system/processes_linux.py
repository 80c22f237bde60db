"""Facts about a process, straight from /proc. They are asked for at every look, and psutil would cost far more."""

# ruff: noqa: PTH115, PTH208 - a Path, too, costs more than the call

import contextlib
import os
import select
from collections.abc import Callable, Iterator
from pathlib import Path


def pids() -> list[int]:
    """In order."""
    return sorted(map(int, filter(str.isdigit, os.listdir("/proc"))))


def command_line(pid: int) -> bytes | None:
    """Changes when the process becomes another program. None if there is no cheap way to tell."""
    return _first_page(pid, "cmdline")


def environment(pid: int) -> dict[str, str]:
    """Its variables, as it started. Raises OSError if we cannot look."""
    words = os.fsdecode(Path(f"/proc/{pid}/environ").read_bytes()).split("\0")
    return dict(word.split("=", 1) for word in words if "=" in word)


def start_ticks(pid: int) -> str | None:
    """Field 22 of /proc/PID/stat, by which agents tell two uses of one pid apart. None for a dead process."""
    fields = (_first_page(pid, "stat") or b"").rpartition(b")")[2].split()
    return None if len(fields) < 20 or fields[0] in b"ZX" else fields[19].decode()


def has_ended(pid: int) -> bool:
    """Also if its parent has yet to collect it. While it runs, this takes half as long as `start_ticks`."""
    return _link(f"/proc/{pid}/exe") is None and start_ticks(pid) is None


class Exits:
    """Tells which of some processes have ended, in one system call for all. Not thread-safe."""

    def __init__(self) -> None:
        self._descriptors: dict[int, int] = {}
        self._poller = select.poll()

    def among(self, pids: set[int]) -> set[int]:
        for pid in pids - self._descriptors.keys():
            # It is gone, or the kernel or this Python has no such call. It is then asked about by itself.
            with contextlib.suppress(OSError, AttributeError):
                self._descriptors[pid] = os.pidfd_open(pid)
                self._poller.register(self._descriptors[pid])
        ready = dict(self._poller.poll(0))
        ended = {
            pid for pid in pids if (self._descriptors[pid] in ready if pid in self._descriptors else has_ended(pid))
        }
        for pid in self._descriptors.keys() - (pids - ended):
            self._poller.unregister(descriptor := self._descriptors.pop(pid))
            os.close(descriptor)
        return ended


def tty(pid: int) -> str | None:
    return _link(f"/proc/{pid}/fd/0")


def folder(pid: int) -> str | None:
    return _link(f"/proc/{pid}/cwd")


def pid_namespace() -> str | None:
    """Our own."""
    return _link("/proc/self/ns/pid")


def open_files(pid: int, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bool]]:
    """Each wanted path that it holds open, and whether for writing. Raises OSError if we cannot look."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError), os.scandir(f"/proc/{pid}/fd") as descriptors:
        for descriptor in descriptors:
            with contextlib.suppress(FileNotFoundError):
                path = os.readlink(descriptor.path)
                if wanted(path):
                    # The link's own mode tells how the file was opened.
                    yield path, bool(descriptor.stat(follow_symlinks=False).st_mode & 0o200)


def _link(path: str) -> str | None:
    try:
        return os.readlink(path)
    except OSError:
        return None


def _first_page(pid: int, name: str) -> bytes | None:
    try:
        descriptor = os.open(f"/proc/{pid}/{name}", os.O_RDONLY)
        try:
            return os.read(descriptor, 4096)
        finally:
            os.close(descriptor)
    except OSError:
        return None
