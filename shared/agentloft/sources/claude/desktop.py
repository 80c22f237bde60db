"""The desktop app runs each Cowork task as Claude Code, with a folder of its own.

The rest of the app's data is large, and so are a task's uploads and outputs. None of it is ever listed.
"""

import contextlib
import os
from pathlib import Path

# On Linux and macOS. The build for other clouds has a folder of its own.
TASK_FOLDERS = [
    f"{data}/{app}/local-agent-mode-sessions"
    for data in (".config", "Library/Application Support")
    for app in ("Claude", "Claude-3p")
]
# Beside the accounts, and holding no tasks.
SKILLS = "skills-plugin"
# Beside the tasks, and holding those that were sent from a phone.
DISPATCHED = "agent"


def task_roots() -> list[str]:
    """Each task's `.claude`, which it makes a moment after it begins."""
    home = Path.home()
    accounts = [each for top in TASK_FOLDERS for each in _folders_in(f"{home}/{top}") if each.name != SKILLS]
    organisations = [each.path for account in accounts for each in _folders_in(account.path)]
    holders = [*organisations, *(f"{each}/{DISPATCHED}" for each in organisations)]
    return [f"{task.path}/.claude" for holder in holders for task in _folders_in(holder) if task.name != DISPATCHED]


def is_task(path: str) -> bool:
    return "/local-agent-mode-sessions/" in path


def _folders_in(folder: str) -> list[os.DirEntry[str]]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        return sorted((entry for entry in entries if entry.is_dir()), key=lambda entry: entry.name)
    return []
