"""Opening the page in the user's browser."""

import subprocess
import sys
from collections.abc import Mapping

from agentloft.cli.clients.gateway import ask_gateway
from agentloft.core.addresses import local_url
from agentloft.core.settings import Settings
from agentloft.core.system.paths import Paths

# With no display, Python would start a text browser in our terminal.
_OPEN = """import os, sys, webbrowser
os.environ.pop("TERM", None)
webbrowser.open(sys.stdin.read())"""


def open_in_browser(paths: Paths, settings: Settings, environment: Mapping[str, str] | None = None) -> None:
    """With a link that works once. In a process of its own, since a launcher may block, and must outlive us."""
    if (answer := ask_gateway(paths, settings, "/api/sign-in/code", "POST")) is None:
        return
    link, quiet = f"{local_url('gateway', paths, settings)}/?code={answer['code']}", subprocess.DEVNULL
    command = [sys.executable, "-I", "-c", _OPEN]
    opener = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env=environment, start_new_session=True
    )
    assert opener.stdin
    with opener.stdin:
        opener.stdin.write(link.encode())
