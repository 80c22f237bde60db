"""The system's limit on watched folders. Only Linux has one."""

import errno
from pathlib import Path

from agentloft.core.system.platform import IS_LINUX

FOLDER_LIMIT = "fs.inotify.max_user_watches"
_LIMIT_FILE = Path("/proc/sys/fs/inotify/max_user_watches")
_LIMITS = {errno.ENOSPC: FOLDER_LIMIT, errno.EMFILE: "fs.inotify.max_user_instances"}


def folder_limit() -> int | None:
    """How many folders all of the user's programs together may watch."""
    return int(_LIMIT_FILE.read_text()) if IS_LINUX and _LIMIT_FILE.exists() else None


def limit_reached(error: OSError) -> str | None:
    """The name of the kernel's limit that refused a watch, if one did."""
    return _LIMITS.get(error.errno or 0) if IS_LINUX else None
