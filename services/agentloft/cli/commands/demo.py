"""`agentloft demo`: scripted agents in a scratch home, shown by the real services."""

from typing import Annotated

import typer


def command(
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    port: Annotated[int | None, typer.Option(help="Port of the page. By default, any free one.")] = None,
) -> None:
    """Show scripted agents in a scratch folder. Reads none of your data and sends nothing to the LAN."""
    from agentloft.cli.demo.launch import run_demo

    run_demo(port, browser=browser)
