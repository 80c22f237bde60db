"""What shows, from outside, that Codex has a prompt open. Only threads of its daemon can be asked."""

import math
from collections.abc import Sequence

from agentloft.core.files import file_stamp
from agentloft.core.presence import Claim, Command
from agentloft.sources.commands import command_processes, comparable, wrapped_command
from agentloft.sources.panes import pane_title
from agentloft.sources.processes import Process, ProcessTable

# The title blinks between these while a dialog is open. While Codex works, it begins with a Braille spinner.
ASKING_TITLES = ("[ ! ] Action Required", "[ . ] Action Required")
SPINNER = range(0x2800, 0x2900)
# The title can be a second behind the rollout. After this long, one that shows no work means that none goes on.
TITLE_LAG_SECONDS = 5


class PromptSigns:
    def __init__(self) -> None:
        self._first_seen: dict[int, float] = {}
        # By holder: its rollouts' stamps, and when they or its title last showed work.
        self._activity: dict[int, tuple[object, float]] = {}

    def add_to(self, claims: Sequence[Claim], processes: ProcessTable, holders: dict[int, Process], now: float) -> None:
        """For the claims that are blocked, or that no daemon reports on."""
        first_seen, self._first_seen = self._first_seen, {}
        activity, self._activity = self._activity, {}
        for pid, holder in holders.items():
            own = [each for each in claims if each.pid == pid and (each.state == "blocked" or not each.reports_prompts)]
            if not own:
                continue
            running = command_processes(processes, holder)
            self._first_seen |= {each.pid: first_seen.get(each.pid, now) for each in running}
            commands = [_command(each, self._first_seen[each.pid]) for each in running]
            title_asks = self._title_asks(pid, own, activity.get(pid), now)
            for claim in own:
                claim.commands, claim.title_asks = commands, title_asks

    def _title_asks(self, pid: int, claims: list[Claim], last: tuple[object, float] | None, now: float) -> bool | None:
        """Asking tmux starts a process, so an idle Codex's title is left alone."""
        stamps = [file_stamp(claim.file) for claim in claims if claim.file]
        active_at = last[1] if last and last[0] == stamps else now
        title = pane_title(claims[0].terminal) or "" if stamps and now - active_at < TITLE_LAG_SECONDS else ""
        asks = True if title.startswith(ASKING_TITLES) else False if title and ord(title[0]) in SPINNER else None
        self._activity[pid] = stamps, min(active_at, now) if asks is None else math.inf
        return asks


def _command(process: Process, seen_at: float) -> Command:
    script = process.arguments[-1] if process.arguments else ""
    # Under the sandbox, a script sets the environment up and ends in `exec '/bin/bash' -c 'COMMAND'`.
    if command := wrapped_command(script.partition("\nexec '")[2], "' -c "):
        return Command(comparable(command), True, seen_at)
    is_shell = process.arguments[-2:-1] in (["-c"], ["-lc"])
    return Command(comparable(script if is_shell else " ".join(process.arguments)), is_shell, seen_at)
