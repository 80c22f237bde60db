"""The shell commands that an agent's process is running. A call that has a process is not waiting for approval."""

import contextlib
import re
import shlex
from collections.abc import Callable, Iterable

from agentloft.core.presence import Command
from agentloft.core.system.processes import leads_session
from agentloft.core.text import encodable
from agentloft.sources.processes import START_TIME_SLACK, Process, ProcessTable

# Enough to tell two commands apart, and it keeps the presence snapshot small.
LONGEST_COMPARED = 2000
LONGEST_READ = 100_000
# Wrapping a command in a shell changes these.
_QUOTING = re.compile(r"""[\s'"\\]|< ?/dev/null""")


class RunningCommands:
    """`unwrap` gives the command inside the script that the agent puts around it, if that is such a script."""

    def __init__(self, unwrap: Callable[[str], str | None], helpers: tuple[str, ...] = ()) -> None:
        self._unwrap, self._helpers = unwrap, helpers
        self._known: dict[int, tuple[list[str], Command]] = {}

    def of(self, agents: Iterable[int], processes: ProcessTable, now: float) -> dict[int, list[Command]]:
        """By the agent's pid. Nothing sure tells a command from a hook or an MCP server, so those are among them.

        Ask at every look: a command that was left running must not pass for that of a later call.
        """
        known, self._known = self._known, {}
        commands: dict[int, list[Command]] = {agent: [] for agent in agents}
        for child in processes.children_of(commands):
            if child.arguments and child.programs.isdisjoint(self._helpers):
                arguments, command = known.get(child.pid) or (None, Command("", seen_at=_started_by(child, now)))
                if arguments != child.arguments:
                    command = self._command(child.arguments, command.seen_at)
                self._known[child.pid] = child.arguments, command
                commands[child.parent].append(command)
        return commands

    def _command(self, arguments: list[str], seen_at: float) -> Command:
        is_shell = arguments[-2:-1] in (["-c"], ["-lc"], ["-l"])
        whole = (self._unwrap(arguments[-1]) or arguments[-1]) if is_shell else None
        return Command(comparable(whole or " ".join(arguments)), whole is not None, seen_at)


def _started_by(child: Process, now: float) -> float:
    """A start time comes from another clock than the log's.

    So what is most likely a command, as it has a session of its own, counts from when we first see it: that is never
    too early.
    """
    return now if leads_session(child.pid) else child.started_at + START_TIME_SLACK


def word_after(marker: str, script: str) -> str | None:
    """The next word of a shell script, unquoted."""
    words = shlex.shlex(script.partition(marker)[2][:LONGEST_READ], posix=True)
    words.whitespace_split, words.commenters = True, ""
    with contextlib.suppress(ValueError):
        return words.get_token()
    return None


def comparable(command: str) -> str:
    """The same for a command as it is logged and as it stands in the process table."""
    return encodable(_QUOTING.sub("", command[:LONGEST_READ])[:LONGEST_COMPARED])
