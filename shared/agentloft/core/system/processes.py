"""Facts about another process. `processes_linux.py` and `processes_portable.py` have the same functions."""

import os

from agentloft.core.system.platform import IS_LINUX

if IS_LINUX:
    from agentloft.core.system.processes_linux import (
        Exits,
        command_line,
        environment,
        folder,
        has_ended,
        open_files,
        pid_namespace,
        pids,
        start_ticks,
        tty,
    )
else:
    from agentloft.core.system.processes_portable import (  # type: ignore[assignment]
        Exits,
        command_line,
        environment,
        folder,
        has_ended,
        open_files,
        pid_namespace,
        pids,
        start_ticks,
        tty,
    )

__all__ = [
    "Exits",
    "command_line",
    "environment",
    "folder",
    "has_ended",
    "leads_session",
    "open_files",
    "pid_namespace",
    "pids",
    "start_ticks",
    "tty",
]


def leads_session(pid: int) -> bool:
    try:
        return os.getsid(pid) == pid
    except OSError:
        return False
