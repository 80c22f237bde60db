"""`agentloft debug`: one step of one service, with no bus. What these print is for people, and may change."""

from pathlib import Path
from typing import Annotated

import typer

from agentloft.core.config import load_config
from agentloft.core.errors import InputError
from agentloft.core.settings import Settings
from agentloft.core.system.paths import Paths, typed_path

command = typer.Typer(help="Run one step of one service. It needs no bus.", no_args_is_help=True)


@command.command()
def watcher() -> None:
    """Show the folders, the newest logs, the agents' processes and the sessions that they hold."""
    from agentloft.cli.debug.watcher import show_sources

    show_sources(_here()[1])


@command.command()
def parser(
    file: Annotated[Path, typer.Argument(help="A log, or a database of logs.")],
) -> None:
    """Show the events and the priced calls in one file. Nothing is recorded."""
    from agentloft.cli.debug.parser import show_file

    if not (path := typed_path(file)).is_file():
        raise InputError(f"There is no file {path}. Name a log, or a database of logs.")
    show_file(path, *_here())


@command.command()
def cost_api(
    route: Annotated[str, typer.Argument(help="A GET route, with its parameters.")] = "/api/stats/cost",
) -> None:
    """Print what the cost API would answer from the ledger as it stands. No log is read."""
    from agentloft.cli.debug.cost_api import show_answer

    show_answer(route, *_here())


@command.command()
def peer_broadcast() -> None:
    """Print the datagram that would be sent now. Nothing is sent."""
    from agentloft.cli.debug.peers import show_outgoing

    show_outgoing(*_here())


@command.command()
def peer_discovery(
    seconds: Annotated[
        float | None, typer.Option(min=0, max=86400, help="How long to listen. One heartbeat interval by default.")
    ] = None,
) -> None:
    """Print each datagram that is heard, and what becomes of it."""
    from agentloft.cli.debug.peers import show_incoming

    paths, settings = _here()
    show_incoming(paths, settings, settings.heartbeat_interval + 1 if seconds is None else seconds)


@command.command()
def mcp(
    tool: Annotated[
        str, typer.Argument(help="get_token_usage, get_cost, get_budget_status, estimate_cost or whoami.")
    ] = "whoami",
    arguments: Annotated[list[str] | None, typer.Argument(help="Each as NAME=VALUE.")] = None,
) -> None:
    """Call one MCP tool as an agent would, and print its answer. It asks the cost API."""
    from agentloft.cli.debug.mcp import show_call

    show_call(Paths.from_environment(), tool, arguments or ())


def _here() -> tuple[Paths, Settings]:
    paths = Paths.from_environment()
    return paths, load_config(paths).settings
