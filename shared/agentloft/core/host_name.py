"""The host's name, as it was when agentloft first ran on it. Agents' settings and a hub know the machine by it."""

import contextlib
import hashlib

from agentloft.core.files import is_folder, read_or_create
from agentloft.core.system import machine
from agentloft.core.system.paths import Paths
from agentloft.core.text import one_line

LONGEST_NAME = 64


def present_host_name() -> str:
    return machine.node_name()[:LONGEST_NAME] or "localhost"


def host_name(paths: Paths) -> str:
    """Where it changes only when the user renames the machine, or cannot be kept, it is the present one."""
    if machine.HOST_NAME_FOLLOWS_NETWORK and is_folder(paths.data):
        # A file for each system, so that a home folder that is copied or shared takes no name along.
        system = hashlib.sha256(f"agentloft {machine.system_id()}".encode()).hexdigest()[:16]
        with contextlib.suppress(OSError, ValueError):
            kept = read_or_create(paths.data / "host-names" / system, present_host_name)
            return one_line(kept, LONGEST_NAME) or present_host_name()
    return present_host_name()
