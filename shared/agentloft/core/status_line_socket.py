"""How `agentloft statusline` asks a running process for its line. Alone it takes twice as long, mostly in imports.

the parser is sent    the command's variable TZ, a newline, and the agent's own words
the helper is sent    the command's folder and each of its variables, each ended by a NUL; a NUL; and those words
either sends          the line, or nothing if the command must work it out
"""

import contextlib
import os
import socket
from pathlib import Path

from agentloft.core.errors import AgentloftError
from agentloft.core.system.paths import Paths

PARSER, HELPER = "status-line", "status-helper"
LARGEST_INPUT = 1024 * 1024
PATIENCE = 1.0


def listen(paths: Paths, name: str) -> socket.socket:
    """Only while holding the lock of that process, since it takes over the address."""
    Path(address := _address(paths, name)).unlink(missing_ok=True)
    return socket.create_server(address, family=socket.AF_UNIX)


def own_zone() -> bytes:
    """Where today begins, as a line."""
    return os.environb.get(b"TZ", b"") + b"\n"


def own_surroundings() -> bytes:
    folder = b"/"
    with contextlib.suppress(OSError):  # it may have been deleted
        folder = bytes(Path.cwd())
    return b"\0".join((folder, *map(b"=".join, os.environb.items()), b"\0"))


def ask(paths: Paths, name: str, words: bytes) -> bytes | None:
    """None if nobody listens, and empty unless a whole line comes."""
    line = None
    with contextlib.suppress(OSError, AgentloftError), socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(PATIENCE)
        connection.connect(_address(paths, name))
        line = b""
        connection.sendall(words)
        connection.shutdown(socket.SHUT_WR)
        with connection.makefile("rb") as lines:
            line = lines.readline()
    return line if line is None or line.endswith(b"\n") else b""


def _address(paths: Paths, name: str) -> str:
    return f"{paths.socket_folder()}/{name}.sock"
