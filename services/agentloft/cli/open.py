"""`agentloft open`: the sign-in link again."""

import http.client
import json
import subprocess
import sys
from typing import Annotated, Any
from urllib.parse import urlsplit

import typer

from agentloft.core.addresses import local_url, sign_in_link
from agentloft.core.config import load_config
from agentloft.core.errors import UnavailableError
from agentloft.core.identity import ui_token
from agentloft.core.paths import Paths
from agentloft.core.settings import Settings

# With no display, Python would start a text browser in our terminal.
_OPEN = """import os, sys, webbrowser
os.environ.pop("TERM", None)
webbrowser.open(sys.stdin.read())"""


def ask_gateway(paths: Paths, settings: Settings, route: str) -> Any:
    """Its JSON answer, or None if it gives none."""
    connection = http.client.HTTPConnection(urlsplit(local_url("gateway", paths, settings)).netloc, timeout=3)
    try:
        connection.request("GET", route, headers={"Authorization": f"Bearer {ui_token(paths)}".encode()})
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


def open_in_browser(link: str) -> None:
    """In a process of its own, since a browser's launcher may block, and must outlive us."""
    quiet = subprocess.DEVNULL
    opener = subprocess.Popen(
        [sys.executable, "-I", "-c", _OPEN], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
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
    link = sign_in_link(paths, settings)
    print(link)
    if not only_print:
        open_in_browser(link)
