"""Following the machine's time zone. The C library reads it once, which is too seldom for a process that stays."""

import os
import threading
import time

from agentloft.core.files import file_stamp

SYSTEM_ZONE = "/etc/localtime"
ZONE_FOLDER = "/usr/share/zoneinfo"

_turn = threading.Lock()
_loaded: list[object] = []


def follow_time_zone() -> None:
    """From now on, local times are in the zone that a new process would have. It costs one `stat`."""
    with _turn:
        name = os.environ.get("TZ")
        zone = (name or "").removeprefix(":") or SYSTEM_ZONE
        file = zone if zone.startswith("/") else f"{os.environ.get('TZDIR') or ZONE_FOLDER}/{zone}"
        if _loaded == (state := [name, file_stamp(file)]):
            return
        _loaded[:] = state
        # glibc reads the file again only after it has had another zone.
        os.environ["TZ"] = "UTC0"
        time.tzset()
        if name is None:
            del os.environ["TZ"]
        else:
            os.environ["TZ"] = name
        time.tzset()
