"""`agentloft statusline`: its flags and help. The work is in `status_line.py`, which starts without Typer."""

from typing import Annotated

import typer

from agentloft.cli.status_line import print_cost_line


def command(
    wrap: Annotated[str, typer.Option(metavar="CMD", help="Your own status line command, to show first.")] = "",
) -> None:
    """Print cost, budget and plan limits, as an agent's status line."""
    print_cost_line(wrap)
