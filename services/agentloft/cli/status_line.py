"""An agent's status line. It runs after every response, so it asks a running process, and imports little."""

import sys
from collections.abc import Callable

from agentloft.core.status_line_socket import HELPER, LARGEST_INPUT, PARSER, ask, own_surroundings, own_zone
from agentloft.core.system.paths import Paths


def print_cost_line(wrap: str = "") -> None:
    payload = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read(LARGEST_INPUT)
    # The user's own command runs meanwhile.
    theirs = _start(wrap, payload) if wrap else None
    ours = _cost_line(Paths.from_environment(), payload)
    above = theirs() if theirs else b""
    sys.stdout.buffer.write(above + b"\n" + ours if above else ours)


def _cost_line(paths: Paths, payload: bytes) -> bytes:
    from_parser = ask(paths, PARSER, own_zone() + payload)
    if line := from_parser or ask(paths, HELPER, own_surroundings() + payload):
        return line
    from agentloft.cli.status_line_helper import is_failure, start_helper, work_out

    line = work_out(paths, payload)
    if from_parser is None and not is_failure(line):
        start_helper(paths)
    return line


def _start(command: str, payload: bytes) -> Callable[[], bytes]:
    import subprocess
    import tempfile

    # A file, because a pipe would block on a command that does not read it.
    with tempfile.TemporaryFile() as stdin:
        stdin.write(payload)
        stdin.seek(0)
        process = subprocess.Popen(command, shell=True, stdin=stdin, stdout=subprocess.PIPE)
    return lambda: process.communicate()[0].rstrip(b"\r\n")
