"""`agentloft open`: the sign-in link again."""

import http.client
import json
import subprocess
import sys
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import urlsplit

import typer

from agentloft.core.addresses import local_url, sign_in_link
from agentloft.core.config import load_config
from agentloft.core.errors import UnavailableError
from agentloft.core.installation import ui_token
from agentloft.core.settings import Settings
from agentloft.core.system.paths import Paths

# With no display, Python would start a text browser in our terminal.
_OPEN = """import os, sys, webbrowser
os.environ.pop("TERM", None)
webbrowser.open(sys.stdin.read())"""


def ask_gateway(paths: Paths, settings: Settings, route: str, method: str = "GET") -> Any:
    """Its JSON answer, or None if it gives none."""
    connection = http.client.HTTPConnection(urlsplit(local_url("gateway", paths, settings)).netloc, timeout=3)
    try:
        connection.request(method, route, headers={"Authorization": f"Bearer {ui_token(paths)}".encode()})
        response = connection.getresponse()
        return json.load(response) if response.status == 200 else None
    except (OSError, ValueError, http.client.HTTPException):
        return None
    finally:
        connection.close()


def refuse_other_token(paths: Paths, settings: Settings) -> None:
    """A link that would not sign in is worse than none."""
    if ask_gateway(paths, settings, "/api/health") and not ask_gateway(paths, settings, "/api/status"):
        raise UnavailableError(
            "agentloft is running with another token. Use the link that it printed, or set the same"
            " AGENTLOFT_UI_TOKEN here."
        )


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


def command(
    only_print: Annotated[bool, typer.Option("--print", help="Print the link, with its token, and no more.")] = False,
) -> None:
    """Open the page in a browser, signed in."""
    paths = Paths.from_environment()
    settings = load_config(paths).settings
    if not only_print and ask_gateway(paths, settings, "/api/health") is None:
        raise UnavailableError("agentloft is not running. Start it with `agentloft up`.")
    refuse_other_token(paths, settings)
    print(sign_in_link(paths, settings))
    if not only_print:
        open_in_browser(paths, settings)
