"""This installation's version, machine id and tokens. All but the version are made on first use."""

import os
from collections.abc import Callable
from pathlib import Path

from agentloft.core.errors import SettingError
from agentloft.core.files import read_or_create
from agentloft.core.system.paths import Paths
from agentloft.core.user_messages import message

LOCAL_KEY_HEADER = "x-agentloft-local"


def version() -> str:
    from importlib import metadata

    return metadata.version("agentloft")


def is_demo() -> bool:
    """`agentloft demo` says so to the services that it starts."""
    return os.environ.get("AGENTLOFT_DEMO") == "1"


def machine_id(paths: Paths) -> str:
    """Stays with the data, so that renaming the machine splits nothing."""

    def new_id() -> str:
        import uuid

        return str(uuid.uuid4())

    return _kept(paths.data / "machine-id", new_id)


def ui_token(paths: Paths) -> str:
    """Opens the page, and so every transcript."""
    return os.environ.get("AGENTLOFT_UI_TOKEN") or _kept(paths.data / "ui-token", _new_token)


def api_token(paths: Paths) -> str:
    """Opens the cost API, and no transcript."""
    return os.environ.get("AGENTLOFT_TOKEN") or _kept(paths.data / "api-token", _new_token)


def member_token(paths: Paths) -> str:
    """What a hub gives its team: it pushes and reads, and changes no budget."""
    return os.environ.get("AGENTLOFT_MEMBER_TOKEN") or _kept(paths.data / "member-token", _new_token)


def local_key(paths: Paths) -> str:
    """Sent beside the cost API's token, it shows that a request is from this installation. It is never handed out."""
    return _kept(paths.runtime / "local-key", _new_token)


def _new_token() -> str:
    return os.urandom(24).hex()


def _kept(path: Path, make: Callable[[], str]) -> str:
    if value := read_or_create(path, make):
        return value
    raise SettingError(message("file.empty", "{path} is empty. Delete it, and a new one will be made.", path=path))
