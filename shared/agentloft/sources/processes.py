"""The process table, looked at as little as possible: each process is named once, and only agents' are examined."""

import contextlib
import math
import os
import re
import time
from collections.abc import Container
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from agentloft.core.files import is_folder
from agentloft.core.patterns import lazy_pattern
from agentloft.core.presence import AgentProcess, Terminal
from agentloft.core.system import processes
from agentloft.core.system.terminal_windows import WINDOW_VARIABLES, window_of
from agentloft.core.text import encodable
from agentloft.sources.folders import is_same_folder, split_paths

# Between fork and exec a process still has its parent's name, so a new one is named again for a while.
SETTLING_SECONDS = 3.0
# A process's start time is known to about a second.
START_TIME_SLACK = 1
# A sandbox puts some of its own before the command.
MOST_ARGUMENTS = 24
INTERPRETERS = lazy_pattern(r"(node|bun|deno|python|sh|bash|dash|zsh)[\d.]*", re.IGNORECASE)


class Process(Struct):
    pid: int
    parent: int
    arguments: list[str]
    # Its own name and, under an interpreter, its script's.
    programs: frozenset[str]
    started_at: float
    _environment: dict[str, str] | None = None
    _terminal: Terminal | None = None

    def __repr__(self) -> str:
        """Without its arguments and variables, which an error may quote."""
        return f"Process({self.pid})"

    def variable(self, name: str) -> str | None:
        if self._environment is None:
            self._environment = {}
            with contextlib.suppress(OSError):
                # The rest may hold keys, and is not ours to keep.
                wanted = re.compile(
                    "|".join([r"HOME|TMUX(_PANE)?|\w+_(HOME|DIR|DB|SESSION_ID|SESSION_FILE)", *WINDOW_VARIABLES])
                )
                environment = processes.environment(self.pid)
                self._environment = {key: value for key, value in environment.items() if wanted.fullmatch(key)}
        return self._environment.get(name)

    def folders_in(self, variable: str) -> list[Path]:
        """Those that one of its variables names."""
        if not (value := self.variable(variable)):
            return []
        start = Path(processes.folder(self.pid) or "/")
        # An agent may take a quoted ~ for a folder's name.
        if value.startswith("~") and is_folder(start / value):
            return [start / value]
        home = self.variable("HOME") or "~"
        return split_paths(re.sub(r"(^|,) *~(?=/|,|$)", lambda match: match[1] + home, value), start)

    def shares_home(self) -> bool:
        home = self.variable("HOME")
        return bool(home and os.path.realpath(home) == os.path.realpath(Path.home()))

    def uses_folder(self, root: Path, named: list[Path], default: str) -> bool:
        """Whether this agent writes to a folder, given those that its variables name and its default inside HOME."""
        home = self.variable("HOME")
        folders = named or ([Path(home, default)] if home else [])
        if not folders:  # its environment is hidden from us, or has gone because the process is ending
            return processes.command_line(self.pid) != b"" and processes.start_ticks(self.pid) is not None
        return folders[0] == root or is_same_folder(folders[0], root)

    def terminal(self) -> Terminal:
        self._terminal = self._terminal or self._find_terminal()
        return replace(self._terminal)

    def _find_terminal(self) -> Terminal:
        tty = processes.tty(self.pid)
        socket = (self.variable("TMUX") or "").partition(",")[0]
        pane = self.variable("TMUX_PANE") or ""
        terminal = Terminal(
            tty if tty and re.fullmatch(r"/dev/(pts/|tty)\w+", tty) else None,
            pane if re.fullmatch(r"%\d+", pane) else None,
            encodable(socket) or None,
        )
        if terminal.tty and not terminal.tmux_pane:
            terminal.window = window_of(self.variable)
        return terminal

    def describe(self, *, daemon: bool) -> AgentProcess:
        folder = processes.folder(self.pid)
        return AgentProcess(self.pid, self.started_at, daemon, folder and encodable(folder), self.terminal())


class ProcessTable:
    """This user's processes. Root sees everyone's."""

    def __init__(self) -> None:
        self._known: dict[int, Process | None] = {}
        self._commands: dict[int, bytes | None] = {}
        self._first_seen: dict[int, float] = {}
        self._refreshed_at = self._last_arrival_at = -math.inf
        self._pids: list[int] = []
        self._changes: dict[int, Process] = {}

    def refresh(self, *, thorough: bool = False) -> None:
        """`thorough` checks every process again, in case an old shell has become an agent by `exec`."""
        now, pids = time.monotonic(), processes.pids()
        if pids != self._pids:
            self._pids, self._last_arrival_at = pids, now
        elif self._refreshed_at - self._last_arrival_at > SETTLING_SECONDS and not thorough:
            return
        first_seen, commands = self._first_seen, self._commands
        self._first_seen = {pid: first_seen.get(pid, now) for pid in pids}
        known, self._known, self._commands = self._known, {}, {}
        for pid, seen_at in self._first_seen.items():
            is_settled = self._refreshed_at - seen_at > SETTLING_SECONDS and not thorough
            self._commands[pid] = command = commands[pid] if is_settled else processes.command_line(pid)
            is_same = is_settled or (command is not None and command == commands.get(pid))
            self._known[pid] = known[pid] if is_same else _look_at(pid, known.get(pid))
        self._refreshed_at = now
        for one, other in (known, self._known), (self._known, known):
            self._changes.update((pid, each) for pid, each in one.items() if each and each is not other.get(pid))

    def take_changes(self) -> list[Process]:
        """The processes that have come, gone or become another program since this was last asked."""
        changes, self._changes = self._changes, {}
        return list(changes.values())

    def running(self, *programs: str) -> list[Process]:
        found = [each for each in self._known.values() if each and not each.programs.isdisjoint(programs)]
        return [each for each in found if not processes.has_ended(each.pid)]

    def children_of(self, parents: Container[int]) -> list[Process]:
        return [each for each in self._known.values() if each and each.parent in parents]

    def with_descendants(self, tops: list[Process]) -> list[Process]:
        family = {process.pid: process for process in tops}
        others = [each for each in self._known.values() if each] if tops else []
        while born := [each for each in others if each.parent in family and each.pid not in family]:
            family.update((each.pid, each) for each in born)
        return list(family.values())

    def verify(self, pid: object, ticks: object, not_after: float | None) -> Process | None:
        """The process that wrote a pid file, unless it has ended or its pid has gone to another since."""
        if not isinstance(pid, int) or not 0 < pid < 2**31 or (actual := processes.start_ticks(pid)) is None:
            return None
        process = self._known.get(pid) or _look_at(pid)
        if process is None:
            return None
        if actual and str(ticks).isdigit():
            return process if actual == str(ticks) else None
        return process if not_after is None or process.started_at <= not_after + SETTLING_SECONDS else None


def running_now(programs: list[str]) -> list[Process]:
    """For a command that asks once: far quicker than a table, since it names only the likely ones."""
    is_named = re.compile(rf"(?<![a-z])(?:{'|'.join(map(re.escape, programs))})(?![a-z])".encode()).search
    commands = ((pid, processes.command_line(pid)) for pid in processes.pids())
    likely = (_look_at(pid) for pid, command in commands if command is None or is_named(command))
    return [each for each in likely if each and not each.programs.isdisjoint(programs)]


def _look_at(pid: int, before: Process | None = None) -> Process | None:
    """If the system fails to answer, the process stays what it was `before`."""
    import psutil

    from agentloft.core.system.psutil_errors import as_os_errors

    try:
        with as_os_errors(), (process := psutil.Process(pid)).oneshot():
            if os.getuid() not in (0, process.uids().real):
                return None
            arguments = process.cmdline()
            while arguments[-1:] == [""]:  # what is left where a program has given itself a shorter title
                arguments.pop()
            names = [process.name(), *arguments[:1]]
            if arguments and INTERPRETERS.fullmatch(Path(arguments[0]).name):
                names += [argument for argument in arguments[1:] if not argument.startswith("-")][:1]
            programs = frozenset(re.sub(r"\.(exe|js|mjs|py)$", "", name.rpartition("/")[2]) for name in names)
            return Process(pid, process.ppid(), arguments[:MOST_ARGUMENTS], programs, process.create_time())
    except ProcessLookupError:
        return None
    except OSError:
        return before
