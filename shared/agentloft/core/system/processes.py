"""Facts about another process. `processes_linux.py` and `processes_portable.py` have the same functions."""

from agentloft.core.system.platform import IS_LINUX

if IS_LINUX:
    from agentloft.core.system.processes_linux import command_line, folder, open_files, pid_namespace, start_ticks, tty
else:
    from agentloft.core.system.processes_portable import (
        command_line,
        folder,
        open_files,
        pid_namespace,
        start_ticks,
        tty,
    )

__all__ = ["command_line", "folder", "open_files", "pid_namespace", "start_ticks", "tty"]
