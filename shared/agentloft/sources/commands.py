"""The shell commands that an agent's process is running. A call that has a process is not waiting for approval."""

import contextlib
import os
import re
import shlex

from agentloft.core.text import encodable
from agentloft.sources.processes import Process, ProcessTable

# Enough to tell two commands apart, and it keeps the presence snapshot small.
LONGEST_COMPARED = 2000
# Wrapping a command in a shell changes these.
_QUOTING = re.compile(r"""[\s'"\\]|< ?/dev/null""")


def command_processes(processes: ProcessTable, agent: Process) -> list[Process]:
    """Agents start a command in a session of its own. Their MCP servers and helpers stay in the agent's."""
    children = [each for each in processes.with_descendants([agent]) if each.parent == agent.pid]
    return [each for each in children if _leads_session(each.pid)]


def wrapped_command(script: str, marker: str) -> str | None:
    """The quoted word that follows `marker` in a shell script."""
    words = shlex.shlex(script.partition(marker)[2][: LONGEST_COMPARED * 50], posix=True)
    words.whitespace_split, words.commenters = True, ""
    with contextlib.suppress(ValueError):
        return words.get_token()
    return None


def comparable(command: str) -> str:
    """The same for a command as it is logged and as it stands in the process table."""
    return encodable(_QUOTING.sub("", command[: LONGEST_COMPARED * 50])[:LONGEST_COMPARED])


def _leads_session(pid: int) -> bool:
    try:
        return os.getsid(pid) == pid
    except OSError:
        return False
