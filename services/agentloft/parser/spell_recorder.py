"""Keeps the agents' spells, in a thread of its own, so that a slow or broken disk never holds up a status."""

import contextlib
import math
import queue
import time

from agentloft.core.errors import UnavailableError
from agentloft.core.service import Service
from agentloft.core.user_messages import message_of
from agentloft.parser.agent_publisher import AgentPublisher
from agentloft.parser.session_tracker import SessionTracker
from agentloft.waits.agent_states import agent_state
from agentloft.waits.spell_file import SpellFile
from agentloft.waits.spell_log import SpellLog
from agentloft.waits.spells import AgentState

STOP_PATIENCE = 3.0
# A look that shows no change and no prompt only moves the spells' ends, so it is passed on no more often than this.
REPEAT_SECONDS = 1.0


class SpellRecorder:
    def __init__(self, service: Service, sessions: SessionTracker, agents: AgentPublisher) -> None:
        self._service, self._sessions, self._agents = service, sessions, agents
        self.log = SpellLog(SpellFile(service.paths))
        # None stops the thread.
        self._looks: queue.SimpleQueue[tuple[list[AgentState], float] | None] = queue.SimpleQueue()
        self._states: list[AgentState] = []
        self._looked_at = -math.inf
        agents.changed.add(self._look)
        service.on_stop(self._stop)
        self._thread = service.in_background(self._run)

    def _look(self) -> None:
        now, pairs = time.time(), zip(self._sessions.live or (), self._agents.agents or (), strict=True)
        before, self._states = self._states, [agent_state(session, agent, now) for session, agent in pairs]
        is_repeat = self._states == before and not any(each.prompt for each in before)
        if not (is_repeat and 0 <= now - self._looked_at < REPEAT_SECONDS):
            self._looked_at = now
            self._looks.put((self._states, now))

    def _run(self) -> None:
        saved_at, due_at = -math.inf, math.inf
        while True:
            with contextlib.suppress(queue.Empty):
                wait = None if due_at == math.inf else max(0.0, due_at - time.monotonic())
                if (look := self._looks.get(timeout=wait)) is None:
                    self._save()
                    return
                self.log.look(*look)
                due_at = math.inf if (pause := self.log.seconds_between_saves) is None else saved_at + pause
            if time.monotonic() >= due_at:
                self._save()
                saved_at, due_at = time.monotonic(), math.inf

    def _save(self) -> None:
        try:
            self.log.save()
        except UnavailableError as error:
            self._service.report("waits", message_of(error))
        else:
            self._service.report("waits", None)

    def _stop(self) -> None:
        self._looks.put(None)
        self._thread.join(STOP_PATIENCE)
