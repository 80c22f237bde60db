"""Works out status lines where no parser runs. As a program, it stays for a while, so that each needs no imports."""

import contextlib
import os
import re
import socket
import time
from collections.abc import Mapping
from subprocess import DEVNULL, Popen

from agentloft.core import status_line_socket
from agentloft.core.config import VARIABLE_PREFIX
from agentloft.core.system.locks import take_lock
from agentloft.core.system.paths import Paths
from agentloft.core.system.spawning import python_command
from agentloft.core.system.time_zone import follow_time_zone
from agentloft.ingest.catch_up import is_bulk, unread
from agentloft.ingest.changed_logs import find_changed_logs
from agentloft.ingest.workers import Job
from agentloft.ledger.ledger import Ledger
from agentloft.live.cost_line import FAILURE, cost_line, read_input
from agentloft.sources.registry import load_sources, source_variables

IDLE_SECONDS = 5 * 60
# So that an upgrade takes effect while the agent works on.
LONGEST_STAY = 30 * 60


def work_out(paths: Paths, payload: bytes) -> bytes:
    def find_jobs(ledger: Ledger) -> list[Job] | None:
        if is_bulk(jobs := unread(ledger, sources, find_changed_logs(ledger, sources.values())[0])):
            _start_once(paths, "statusline", "agentloft.cli", "usage", "--json", "--since", "today")
            return None
        return jobs

    sources, now = load_sources(), time.time()
    return cost_line(paths, *read_input(sources, payload, now), find_jobs, now)


def is_failure(line: bytes) -> bool:
    return line.startswith(FAILURE.encode())


def start_helper(paths: Paths) -> None:
    with contextlib.suppress(OSError):  # the next line is then worked out like this one
        _start_once(paths, status_line_socket.HELPER, __name__)


def _start_once(paths: Paths, lock_name: str, module: str, *arguments: str) -> None:
    if lock := take_lock(paths.runtime / f"{lock_name}.lock"):
        with lock:  # the child keeps it until it ends
            Popen(
                python_command(module, *arguments), stdin=lock, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
            )


def serve(paths: Paths, idle_seconds: float = IDLE_SECONDS) -> None:
    """It ends at any failure, which the command then meets for itself, perhaps as a newer version."""
    ends_at = time.monotonic() + LONGEST_STAY
    with contextlib.suppress(TimeoutError), status_line_socket.listen(paths, status_line_socket.HELPER) as listener:
        listener.settimeout(idle_seconds)
        while time.monotonic() < ends_at:
            os.chdir("/")  # or the user could not eject the disk of a project
            if not _answer(paths, listener.accept()[0]):
                return


def _answer(paths: Paths, connection: socket.socket) -> bool:
    connection.settimeout(status_line_socket.PATIENCE)
    with contextlib.suppress(OSError), connection, connection.makefile("rb") as request:
        surroundings, _, payload = request.read().partition(b"\0\0")
        folder, *entries = os.fsdecode(surroundings).split("\0")
        variables = dict(entry.partition("=")[::2] for entry in entries)
        if _has_our_settings(paths, variables):
            _take_on(folder, variables)
            if is_failure(line := work_out(paths, payload)):
                return False
            connection.sendall(line)
    return True


def _has_our_settings(paths: Paths, variables: Mapping[str, str]) -> bool:
    """Variables can name the file of settings, override it, and stand for a part of a folder in it."""
    ours = (each for each in (*variables, *os.environ) if each.startswith(VARIABLE_PREFIX))
    names = {"HOME", "XDG_CONFIG_HOME", *ours}
    with contextlib.suppress(FileNotFoundError):
        names.update(re.findall(r"\$\{?(\w+)", paths.config.read_text(errors="replace")))
    return all(variables.get(name) == os.environ.get(name) for name in names)


def _take_on(folder: str, variables: Mapping[str, str]) -> None:
    """Those that say which account an agent uses, and when today began. Others could make us run its code."""
    os.chdir(folder)
    for name in "TZ", *source_variables():
        if name in variables:
            os.environ[name] = variables[name]
        else:
            os.environ.pop(name, None)
    follow_time_zone()


if __name__ == "__main__":
    serve(Paths.from_environment())
