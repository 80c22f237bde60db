"""Which processes are pi, and what they reveal. Under node it overwrites its arguments, so most reveal little."""

import functools
import re
from itertools import pairwise
from pathlib import PurePath

from agentloft.sources.pi.source import Pi
from agentloft.sources.processes import Process, ProcessTable

SUBCOMMANDS = "install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"
SESSIONLESS_OPTIONS = {"--help", "-h", "--version", "-v", "--export", "--list-models"}
# A shell script of this name only starts the real one.
INTERPRETERS = re.compile(r"(node|bun|deno|python)[\d.]*", re.IGNORECASE)
# A version manager's shim starts the real one at once. A subagent comes only after a response.
LAUNCH_SECONDS = 0.5


def arguments_of(process: Process) -> tuple[str, ...] | None:
    """None if it only has a name like pi's, as `python pi.py` has, or is a command that opens no session."""
    return _arguments_in(tuple(process.arguments))


@functools.lru_cache(maxsize=256)
def _arguments_in(words: tuple[str, ...]) -> tuple[str, ...] | None:
    if words and INTERPRETERS.fullmatch(PurePath(words[0]).name):
        words = words[next((place for place, word in enumerate(words) if place and not word.startswith("-")), 0) :]
    if not words or PurePath(words[0]).name not in Pi.programs:
        return None
    # The calculator of the same name takes a number of digits.
    is_other = words[1:] and (words[1] in SUBCOMMANDS or words[1].isdigit())
    return None if is_other or not SESSIONLESS_OPTIONS.isdisjoint(words) else words[1:]


def option_of(process: Process, *names: str) -> str | None:
    words = arguments_of(process) or ()
    return next((value for name, value in pairwise(words) if name in names), None)


def is_command(process: Process, parent: Process) -> bool:
    """Whether pi's shell tool started it, or what it descends from. Only that names the session."""
    return process.variable("PI_SESSION_ID") not in (None, parent.variable("PI_SESSION_ID"))


def instances_among(running: list[Process], processes: ProcessTable) -> tuple[list[Process], list[Process]]:
    """Those that the user started, and those that a command of theirs did. The rest are subagents, and log nothing."""
    agents = [each for each in running if arguments_of(each) is not None]
    agents = [each for each in agents if not any(_is_launched_by(other, each) for other in agents)]
    above: dict[int, Process] = {}
    # The oldest first, so that each ends up with the nearest above it.
    for agent in sorted(agents, key=lambda each: each.started_at) if agents[1:] else ():
        above |= {each.pid: agent for each in processes.with_descendants([agent]) if each.pid != agent.pid}
    commanded = [each for each in agents if each.pid in above and is_command(each, above[each.pid])]
    return [each for each in agents if each.pid not in above], commanded


def _is_launched_by(process: Process, other: Process) -> bool:
    return process.parent == other.pid and process.started_at - other.started_at < LAUNCH_SECONDS
