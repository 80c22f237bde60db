"""`agentloft open`: the sign-in link again."""

from typing import Annotated

import typer

from agentloft.cli.clients.gateway import ask_gateway, refuse_other_token
from agentloft.cli.launch.browser import open_in_browser
from agentloft.core.addresses import sign_in_link
from agentloft.core.config import load_config
from agentloft.core.errors import UnavailableError
from agentloft.core.system.paths import Paths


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
