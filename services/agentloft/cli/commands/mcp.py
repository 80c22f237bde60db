"""`agentloft mcp`: the MCP server, with this installation's cost API and bus."""

import sys

from agentloft.cli.clients.mcp import own_server
from agentloft.cli.output.terminal import warn
from agentloft.core.system.paths import Paths


def command() -> None:
    """Serve the cost tools to an agent, on stdio. `agentloft install` makes an agent run this."""
    if sys.stdin.isatty():
        warn("Waiting for an MCP host on stdin; Ctrl-D ends it. `agentloft install AGENT` registers it with one.")
    own_server(Paths.from_environment()).run()
