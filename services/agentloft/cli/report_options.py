"""The options that the commands which report on calls and sessions have in common."""

from typing import Annotated

import typer

from agentloft.core.system.paths import from_here
from agentloft.ledger.typed_dates import EXAMPLES
from agentloft.sources.registry import SOURCE_TYPES

Since = Annotated[str, typer.Option("--since", "-s", metavar="DATE", help=f"The start: {EXAMPLES}.")]
Until = Annotated[str, typer.Option("--until", "-u", metavar="DATE", help="The last day or month.")]
Zone = Annotated[str, typer.Option("--timezone", "-z", metavar="ZONE", help="An IANA name. This machine's by default.")]
Sources = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help=f"Only this one of {', '.join(each.name for each in SOURCE_TYPES)}. Repeatable."),
]
Projects = Annotated[
    list[str] | None,
    typer.Option(
        "--project", "-p", metavar="NAME", callback=from_here, help="Only this project or folder. Repeatable."
    ),
]
SessionName = Annotated[
    str | None,
    typer.Argument(
        help="An id, or any part that tells it apart; REMOTE@ID on a remote. By default, the running agent's."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", "-j", help="Print JSON.")]
Team = Annotated[bool, typer.Option("--team", help="Ask the team's hub instead of this machine's ledger.")]
