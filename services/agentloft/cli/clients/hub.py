"""`--team`: a command asks the hub instead of this machine's ledger."""

from typing import TYPE_CHECKING

from agentloft.cli.clients.ledger import fresh_ledger
from agentloft.core.config import load_config, settings_for_sending
from agentloft.core.system.paths import Paths
from agentloft.ledger.budget_projects import name_for_hub
from agentloft.ledger.filters import is_path
from agentloft.ledger.masks import mask_of

if TYPE_CHECKING:
    from agentloft.cost_api.team.upstream import Upstream


def open_hub() -> "Upstream":
    from agentloft.cost_api.team.upstream import Upstream  # its HTTP client would slow every command's start

    paths = Paths.from_environment()
    return Upstream(paths, load_config(paths).settings)


def project_for_hub(typed: str) -> str:
    if not is_path(typed):
        return typed
    with fresh_ledger() as ledger:
        mask = mask_of(ledger.database, ledger.machine, settings_for_sending(ledger.paths).hidden_projects)
        return name_for_hub(ledger.database, typed, mask)
