"""The title that an agent has given its terminal. tmux tells it to any reader; other terminals do not."""

import subprocess

from agentloft.core.presence import Terminal
from agentloft.core.system.tmux import run_tmux

PATIENCE = 1.0


def pane_title(terminal: Terminal) -> str | None:
    if not (terminal.tmux_pane and terminal.tmux_socket):
        return None
    # An editor that was started under tmux passes the variables on to its own terminals, so the tty must agree.
    question = "-u", "display-message", "-p", "-t", terminal.tmux_pane, "#{pane_tty} #{pane_title}"
    try:
        done = run_tmux(terminal.tmux_socket, *question, patience=PATIENCE)
    except (OSError, subprocess.TimeoutExpired):
        return None
    tty, _, title = done.stdout.decode(errors="replace").partition(" ")
    return title.strip() if tty == terminal.tty else None
