"""Going to an agent's tmux pane."""

import subprocess

from agentloft.core.errors import InputError, UnavailableError
from agentloft.core.model import Agent
from agentloft.core.system.tmux import run_tmux
from agentloft.core.text import one_line
from agentloft.core.user_messages import message


def focus_pane(agent: Agent) -> None:
    if not agent.tmux_pane:
        raise InputError(message("tmux.none", "This agent does not run under tmux."))

    def run(command: str) -> subprocess.CompletedProcess[bytes]:
        return run_tmux(agent.tmux_socket, command, "-t", str(agent.tmux_pane), patience=5)

    try:
        for command in "select-window", "select-pane":
            if (done := run(command)).returncode:
                why = one_line(done.stderr.decode(errors="replace"))
                raise UnavailableError(
                    message(
                        "tmux.failed", "tmux could not go to pane {pane}: {cause}.", pane=agent.tmux_pane, cause=why
                    )
                )
        # This fails where no terminal is attached, and the pane is then shown at the next attach.
        run("switch-client")
    except (OSError, subprocess.TimeoutExpired):
        raise UnavailableError(
            message("tmux.silent", "tmux does not answer here. The agent is in pane {pane}.", pane=agent.tmux_pane)
        ) from None
