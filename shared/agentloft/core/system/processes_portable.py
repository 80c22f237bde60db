"""Facts about a process where there is no /proc, as on macOS. `processes_linux.py` describes each function."""

import contextlib
from collections.abc import Callable, Iterator

import psutil


def command_line(pid: int) -> bytes | None:
    return None


def start_ticks(pid: int) -> str | None:
    """Empty for a live process, since only Linux has ticks."""
    with contextlib.suppress(psutil.Error, OSError):
        return None if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE else ""
    return None


def tty(pid: int) -> str | None:
    with contextlib.suppress(psutil.Error, OSError):
        return psutil.Process(pid).terminal()
    return None


def folder(pid: int) -> str | None:
    with contextlib.suppress(psutil.Error, OSError):
        return psutil.Process(pid).cwd()
    return None


def pid_namespace() -> str | None:
    return None


def open_files(pid: int, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bool]]:
    """macOS does not tell the mode, so each file counts as open for writing."""
    try:
        yield from ((file.path, True) for file in psutil.Process(pid).open_files() if wanted(file.path))
    except (FileNotFoundError, ProcessLookupError, psutil.NoSuchProcess):
        return
    except psutil.AccessDenied as error:
        raise PermissionError(str(error)) from None
