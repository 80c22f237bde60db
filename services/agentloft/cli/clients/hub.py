"""`--team`: a command asks the hub instead of this machine's ledger."""

from typing import TYPE_CHECKING, Annotated

import typer

from agentloft.core.config import load_config
from agentloft.core.system.paths import Paths

if TYPE_CHECKING:
    from agentloft.cost_api.team.upstream import Upstream

Team = Annotated[bool, typer.Option("--team", help="Ask the team's hub instead of this machine's ledger.")]


def open_hub() -> "Upstream":
    from agentloft.cost_api.team.upstream import Upstream  # its HTTP client would slow every command's start

    paths = Paths.from_environment()
    return Upstream(paths, load_config(paths).settings)
