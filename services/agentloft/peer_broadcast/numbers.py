"""The N of `Agent #N`, which an agent keeps for the whole launch."""

from collections.abc import Sequence

from agentloft.core.files import read_json, write_json
from agentloft.core.system.paths import Paths
from agentloft.lan.own_peer import launch_folder
from agentloft.lan.privacy import SharedAgent
from agentloft.lan.protocol import HIGHEST_NUMBER, MOST_AGENTS


class Numbers:
    """An agent that leaves keeps its number until they run out, since a parser that restarts may drop it briefly."""

    def __init__(self, paths: Paths) -> None:
        self._file = launch_folder(paths) / "agent-numbers.json"
        # By agent id, the longest unseen first.
        self._numbers = read_json(self._file, dict[str, int]) or {}
        self._unsaved = False

    def of(self, agents: Sequence[SharedAgent]) -> dict[str, int]:
        """Numbers for as many of the agents as a heartbeat can hold."""
        ids = [agent.id for agent in agents[:MOST_AGENTS]]
        for known in filter(self._numbers.__contains__, ids):
            self._numbers[known] = self._numbers.pop(known)
        for agent_id in ids:
            if agent_id not in self._numbers:
                self._numbers[agent_id] = self._free_number()
                self._unsaved = True
        return {agent_id: self._numbers[agent_id] for agent_id in ids}

    def save(self) -> None:
        if self._unsaved:
            write_json(self._file, self._numbers)
            self._unsaved = False

    def _free_number(self) -> int:
        if len(self._numbers) < HIGHEST_NUMBER:
            return len(self._numbers) + 1
        return self._numbers.pop(next(iter(self._numbers)))
