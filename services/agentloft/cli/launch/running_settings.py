"""Whether the services that already run follow a privacy setting. They may have flags and variables of their own."""

from collections.abc import Collection

from agentloft.cli.clients.gateway import ask_gateway
from agentloft.core.config import Config
from agentloft.core.errors import UnavailableError
from agentloft.core.settings import SETTINGS
from agentloft.core.system.paths import Paths


def refuse_unfollowed(paths: Paths, config: Config, names: Collection[str]) -> None:
    """Raise if the running services have another value than `config` for a privacy setting among `names`."""
    views = [view for view in config.views() if view.name in names and "privacy" in SETTINGS[view.name].traits]
    running = ask_gateway(paths, config.settings, "/api/config") if views else None
    for view in views:
        value = list(view.value) if view.kind == "list" else view.value
        # Without a gateway to ask, the file is all that both sides are known to share.
        is_followed = running.get(view.name) == value if running else view.origin in ("file", "default")
        if not is_followed:
            raise UnavailableError(
                f"agentloft is running with another value of {view.name}, and goes on using it. Stop it, and start it"
                " again from this shell."
            )
