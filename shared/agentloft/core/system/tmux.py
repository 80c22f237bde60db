"""Running one command of the user's own tmux."""

import subprocess


def run_tmux(socket: str | None, *arguments: str, patience: float) -> subprocess.CompletedProcess[bytes]:
    """Raises `OSError` if there is no tmux, and `subprocess.TimeoutExpired` if it does not answer."""
    command = ["tmux", *(["-S", socket] if socket else []), *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=patience, check=False)
