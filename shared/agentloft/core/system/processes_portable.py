"""Facts about a process where there is no /proc, as on macOS. `processes_linux.py` describes each function."""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Callable, Iterator

import psutil

from agentloft.core.system.psutil_errors import as_os_errors

# From macOS's <sys/proc_info.h> and <sys/fcntl.h>. The answer takes 1,200 bytes, and begins with the file's flags.
PROC_PIDFDVNODEPATHINFO = 2
ANSWER_WORDS = 512
FWRITE = 2
# From <sys/sysctl.h>.
CTL_KERN, KERN_PROCARGS2 = 1, 49


def pids() -> list[int]:
    with as_os_errors():
        return psutil.pids()


def command_line(pid: int) -> bytes | None:
    return None


def environment(pid: int) -> dict[str, str]:
    with as_os_errors():
        return psutil.Process(pid).environ() or (_environment_behind_title(pid) if psutil.MACOS else {})


def _environment_behind_title(pid: int) -> dict[str, str]:
    """Node writes a program's title over its arguments and pads it with zeros, which psutil takes for the end."""
    size = ctypes.c_size_t(os.sysconf("SC_ARG_MAX"))
    question, answer = (ctypes.c_int * 3)(CTL_KERN, KERN_PROCARGS2, pid), ctypes.create_string_buffer(size.value)
    if _libc().sysctl(question, len(question), answer, ctypes.pointer(size), None, ctypes.c_size_t(0)):
        return {}
    # The number of arguments, the program's path with padding, the arguments, and then the variables.
    count = int.from_bytes(answer.raw[:4], sys.byteorder)
    words = answer.raw[4 : size.value].partition(b"\0")[2].lstrip(b"\0").split(b"\0")
    return dict(os.fsdecode(word).split("=", 1) for word in words[count:] if b"=" in word)


def start_ticks(pid: int) -> str | None:
    """Empty for a live process, since only Linux has ticks."""
    try:
        with as_os_errors():
            return None if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE else ""
    except OSError as error:
        return None if isinstance(error, ProcessLookupError) else ""


def has_ended(pid: int) -> bool:
    return start_ticks(pid) is None


class Exits:
    def among(self, pids: set[int]) -> set[int]:
        return set(filter(has_ended, pids))


def tty(pid: int) -> str | None:
    with contextlib.suppress(OSError), as_os_errors():
        process = psutil.Process(pid)
        if process.terminal() is None:
            # psutil lists the terminals once, so it knows none that was opened since.
            psutil._psposix.get_terminal_map.cache_clear()  # type: ignore[attr-defined]
        return process.terminal()
    return None


def folder(pid: int) -> str | None:
    with contextlib.suppress(OSError), as_os_errors():
        return psutil.Process(pid).cwd()
    return None


def pid_namespace() -> str | None:
    return None


def open_files(pid: int, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bool]]:
    files = []
    with contextlib.suppress(ProcessLookupError), as_os_errors():
        files = psutil.Process(pid).open_files()
    for file in files:
        if wanted(file.path):
            yield file.path, _is_for_writing(pid, file.fd) if psutil.MACOS else getattr(file, "mode", None) != "r"


def _is_for_writing(pid: int, descriptor: int) -> bool:
    """psutil makes this same call, and drops the flags. They stay zero if the file has been closed since."""
    answer = (ctypes.c_uint32 * ANSWER_WORDS)()
    _libc().proc_pidfdinfo(pid, descriptor, PROC_PIDFDVNODEPATHINFO, answer, ctypes.sizeof(answer))
    return bool(answer[0] & FWRITE)


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)
