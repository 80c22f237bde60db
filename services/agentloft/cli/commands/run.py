"""`agentloft run`: one service in the foreground."""

import logging
from typing import Annotated

import typer

from agentloft.cli.launch.service_process import run_service
from agentloft.core.service_table import SERVICES, find_service
from agentloft.core.system.paths import Paths


def command(
    service: Annotated[
        str,
        typer.Argument(
            help=f"One of: {', '.join(entry.name for entry in SERVICES)}.",
            autocompletion=lambda: [entry.name for entry in SERVICES],
        ),
    ],
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log every bus message.")] = False,
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
) -> None:
    """Run one service in the foreground. They can be started in any order."""
    level = logging.DEBUG if verbose else logging.WARNING if supervised else logging.INFO
    run_service(find_service(service), Paths.from_environment(), level, supervised=supervised)
