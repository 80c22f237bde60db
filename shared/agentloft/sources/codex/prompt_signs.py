"""What shows, from outside, that Codex has a prompt open. Only the threads of its daemon can be asked."""

import math
from collections.abc import Sequence

from agentloft.core.files import file_stamp
from agentloft.core.presence import Claim
from agentloft.sources.commands import RunningCommands, word_after
from agentloft.sources.panes import pane_title
from agentloft.sources.processes import ProcessTable

# The title blinks between these while a dialog is open. While Codex works, it begins with a Braille spinner.
ASKING_TITLES = ("[ ! ] Action Required", "[ . ] Action Required")
SPINNER = range(0x2800, 0x2900)
# The title can be a second behind the rollout. After this long, one that shows no work means that none goes on.
TITLE_LAG_SECONDS = 5
# It starts with the first script, and runs them all.
SCRIPT_HOST = ("codex-code-mode-host", "codex-code-mode")


class PromptSigns:
    def __init__(self) -> None:
        self._commands = RunningCommands(_unwrap, SCRIPT_HOST)
        # By holder: its rollouts' stamps, and when they or its title last showed work.
        self._activity: dict[int, tuple[object, float]] = {}

    def add(self, claims: Sequence[Claim], processes: ProcessTable, now: float) -> None:
        """To the claims that are blocked, or that no daemon reports on."""
        activity, self._activity = self._activity, {}
        for pid, commands in self._commands.of(filter(None, (each.pid for each in claims)), processes, now).items():
            own = [each for each in claims if each.pid == pid and (each.state == "blocked" or not each.reports_prompts)]
            title_asks = self._title_asks(pid, own, activity.get(pid), now)
            for claim in own:
                claim.commands, claim.title_asks = commands, title_asks

    def _title_asks(self, pid: int, claims: list[Claim], last: tuple[object, float] | None, now: float) -> bool | None:
        """Asking tmux starts a process, so an idle Codex's title is left alone."""
        stamps = [file_stamp(claim.file) for claim in claims if claim.file]
        active_at = last[1] if last and last[0] == stamps else now
        title = pane_title(claims[0].terminal) if stamps and now - active_at < TITLE_LAG_SECONDS else None
        if title and (title.startswith(ASKING_TITLES) or ord(title[0]) in SPINNER):
            self._activity[pid] = stamps, math.inf
            return title.startswith(ASKING_TITLES)
        self._activity[pid] = stamps, min(active_at, now)
        return None


def _unwrap(script: str) -> str | None:
    """It sets the environment up, and ends in `exec '/bin/bash' -c 'COMMAND'`."""
    return word_after("' -c ", script.partition("\nexec '")[2])
