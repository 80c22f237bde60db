"""`agentloft-mcp`: the server alone, configured by its three variables."""

import argparse
import contextlib
from importlib import metadata

from .connection import DEFAULT_ENDPOINT, Connection
from .telemetry import ignore_telemetry_variables

HELP = f"""\
An MCP server on stdio, through which an agent asks an agentloft cost API what it has spent.

variables:
  AGENTLOFT_ENDPOINT  the cost API ({DEFAULT_ENDPOINT} by default)
  AGENTLOFT_TOKEN     its token
  AGENTLOFT_AGENT_ID  whose costs to report: MACHINE or MACHINE/SOURCE (this host's name by default)
"""


def main() -> None:
    version = metadata.version("agentloft-mcp")
    parser = argparse.ArgumentParser("agentloft-mcp", description=HELP, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--version", action="version", version=f"%(prog)s {version}")
    parser.parse_args()
    ignore_telemetry_variables()
    from .server import build_server

    with contextlib.suppress(KeyboardInterrupt):
        build_server(Connection.from_environment, version).run()
