"""Keeps every wanted service running, and takes them all along when it ends.

On Linux the services are forks of this process, which lets them share the memory of what they import. So it must
never have a thread or a ZeroMQ context of its own.
"""

import contextlib
import logging
import os
import select
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from agentloft.cli.launch.preloading import preload
from agentloft.cli.launch.service_process import run_service
from agentloft.cli.output.terminal import warn
from agentloft.core.config import load_config
from agentloft.core.errors import AgentloftError, SettingError
from agentloft.core.files import file_stamp
from agentloft.core.pacing import until_next
from agentloft.core.service_table import SERVICES, ServiceEntry
from agentloft.core.system.forking import CAN_FORK
from agentloft.core.system.paths import Paths
from agentloft.core.system.spawning import end_with_parent, python_command

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# A service that ran for this long was not in a crash loop.
STEADY_SECONDS = 10.0
LONGEST_PAUSE = 30.0
# Being killed says nothing about the service's health, so it comes back quickly however often that happens.
LONGEST_PAUSE_AFTER_KILL = 0.5
STOP_PATIENCE = 5.0
# Between looks at the settings unasked. A service that finds them changed wakes us.
SETTINGS_SECONDS = 15.0


def pause_before_restart(failures: int, *, killed: bool) -> float:
    """`failures` counts the earlier ones in a row."""
    pause = 0.1 * 2.0 ** min(failures, 16) if failures else 0.0
    return min(pause, LONGEST_PAUSE_AFTER_KILL if killed else LONGEST_PAUSE)


@dataclass
class _Child:
    entry: ServiceEntry
    pid: int | None = None
    started_at: float = 0.0
    due_at: float = 0.0
    failures: int = 0
    is_wanted: bool = True


class Supervisor:
    def __init__(self, paths: Paths, lock: BinaryIO) -> None:
        self._paths = paths
        self._lock = lock
        self._children = [_Child(entry, is_wanted=not entry.wanted_by) for entry in SERVICES]
        self._config_stamp: object = ()
        self._stopping = False
        self._greeter: int | None = None
        self._parent_pipe, self._parent_end = os.pipe()
        self._alarm, self._alarm_button = os.pipe()

    def run(self, greet: Callable[[], object]) -> None:
        """`greet` runs once, beside the services, and may wait for them."""
        os.set_blocking(self._alarm_button, False)
        signal.set_wakeup_fd(self._alarm_button, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in STOP_SIGNALS:
            # Under nohup, a hangup is to be ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._stop)
        if CAN_FORK:
            preload()
        try:
            self._start_due()
            self._start_greeting(greet)
            self._supervise()
        finally:
            self._stop_children()

    def _supervise(self) -> None:
        while not self._stopping:
            self._start_due()
            now = time.monotonic()
            waits = [child.due_at - now for child in self._children if child.is_wanted and child.pid is None]
            self._sleep(max(0, min([until_next(SETTINGS_SECONDS), *waits])))
            for child, code in self._reap():
                if child.is_wanted:
                    self._plan_restart(child, code)

    def _start_due(self) -> None:
        self._follow_settings()
        for child in self._children:
            if child.is_wanted and child.pid is None and child.due_at <= (now := time.monotonic()):
                child.pid, child.started_at = self._start(child.entry), now

    def _start_greeting(self, greet: Callable[[], object]) -> None:
        def greet_unless_stopped() -> None:
            end_with_parent()
            greet()

        if CAN_FORK:  # the memory of what it imports is then given back
            self._greeter = self._fork("up", greet_unless_stopped)
        else:
            threading.Thread(target=greet, daemon=True).start()

    def _follow_settings(self) -> None:
        """An optional service starts when its setting appears, and stops when that goes."""
        if self._config_stamp == (stamp := file_stamp(self._paths.config)):
            return
        self._config_stamp = stamp
        with contextlib.suppress(SettingError):  # what runs goes on running, and tells of the broken file
            settings = load_config(self._paths).settings
            for child in self._children:
                child.is_wanted = child.entry.is_wanted(settings)
                if child.pid and not child.is_wanted:
                    os.kill(child.pid, signal.SIGTERM)

    def _stop(self, *_: object) -> None:
        self._stopping = True

    def _sleep(self, seconds: float) -> None:
        if select.select([self._alarm], [], [], seconds)[0]:
            os.read(self._alarm, 4096)

    def _reap(self) -> list[tuple[_Child, int]]:
        if self._greeter and os.waitpid(self._greeter, os.WNOHANG)[0]:
            self._greeter = None
        ended = []
        for child in self._children:
            if child.pid and (result := os.waitpid(child.pid, os.WNOHANG))[0]:
                child.pid = None
                ended.append((child, os.waitstatus_to_exitcode(result[1])))
        return ended

    def _plan_restart(self, child: _Child, code: int) -> None:
        now = time.monotonic()
        if now - child.started_at > STEADY_SECONDS:
            child.failures = 0
        pause = pause_before_restart(child.failures, killed=code == -signal.SIGKILL)
        child.due_at, child.failures = now + pause, child.failures + 1
        if not self._stopping:
            how = f"was ended by signal {-code}" if code < 0 else f"ended with status {code}"
            with contextlib.suppress(OSError):  # the output may be a file on a full disk
                warn(f"The {child.entry.name} service {how}. Starting it again{f' in {pause:g} s' if pause else ''}.")

    def _stop_children(self) -> None:
        os.close(self._parent_end)
        deadline = time.monotonic() + STOP_PATIENCE
        while any(child.pid for child in self._children) and (left := deadline - time.monotonic()) > 0:
            if not self._reap():
                self._sleep(left)
        for child in self._children:
            if child.pid:
                os.kill(child.pid, signal.SIGKILL)
                os.waitpid(child.pid, 0)

    def _start(self, entry: ServiceEntry) -> int:
        if not CAN_FORK:
            arguments = python_command("agentloft.cli", "run", entry.name, "--supervised")
            as_input = (os.POSIX_SPAWN_DUP2, self._parent_pipe, 0)
            return os.posix_spawn(sys.executable, arguments, os.environ, file_actions=[as_input])
        return self._fork(entry.name, lambda: run_service(entry, self._paths, logging.WARNING, supervised=True))

    def _fork(self, name: str, task: Callable[[], object]) -> int:
        if pid := os.fork():
            return pid
        code = 1
        try:
            self._become_child()
            task()
            code = 0
        except (AgentloftError, OSError) as error:
            warn(f"{name}: {error}")
        except Exception:  # noqa: BLE001 - it must not unwind into the supervisor's own code
            traceback.print_exc()
        finally:
            os._exit(code)

    def _become_child(self) -> None:
        signal.set_wakeup_fd(-1)
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGCHLD:
            signal.signal(number, signal.SIG_DFL)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.dup2(self._parent_pipe, 0)
        for descriptor in self._parent_pipe, self._parent_end, self._alarm, self._alarm_button:
            os.close(descriptor)
        self._lock.close()
