"""What the system knows this machine by. Either may be missing, and a clone of a disk may share the first."""

import contextlib
import os
import re
import sys
from functools import cache
from pathlib import Path

from agentloft.core.system.platform import IS_LINUX

# Unless its user has set one, a Mac takes its host name from each network that it joins.
HOST_NAME_FOLLOWS_NETWORK = not IS_LINUX
SYSTEM_ID_FILE = Path("/etc/machine-id")
INTERFACES = Path("/sys/class/net")
_CONTAINER_NAME = re.compile(r"[0-9a-f]{12}")
# Hyper-V gives WSL another address at every start.
_CHANGING_PREFIX = "00:15:5d"


def node_name() -> str:
    """The same as `socket.gethostname`, without the time that its module takes to load."""
    return os.uname().nodename


@cache
def system_id() -> str:
    if sys.platform == "darwin":
        return _mac_uuid()
    # Under a host name that Docker made up, the file is the image's and changes with each build.
    if _CONTAINER_NAME.fullmatch(node_name()):
        return ""
    try:
        return SYSTEM_ID_FILE.read_text(errors="replace").strip()
    except OSError:
        return ""


@cache
def hardware_addresses() -> tuple[str, ...]:
    """The built-in addresses of the network cards, on Linux. A cloned virtual machine gets new ones."""
    addresses = []
    for device in INTERFACES.glob("*/device"):
        with contextlib.suppress(OSError):
            is_built_in = device.with_name("addr_assign_type").read_text().strip() == "0"
            address = device.with_name("address").read_text().strip()
            if is_built_in and address and not address.startswith(_CHANGING_PREFIX):
                addresses.append(address)
    return tuple(sorted(addresses))


def _mac_uuid() -> str:
    import ctypes

    found, patience = ctypes.create_string_buffer(16), (ctypes.c_long * 2)(1, 0)
    return "" if ctypes.CDLL(None).gethostuuid(found, patience) else found.raw.hex()
