"""Plays every session side by side, on a clock that races through the past and then keeps to the present."""

import random
import sched
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agentloft.cli.demo.imitations import model_of
from agentloft.cli.demo.steps import OPENING, Routine, ScriptedAgent, Step
from agentloft.sources.imitation import Imitation

PROJECTS_FOLDER = "/demo"


class DemoSession(NamedTuple):
    kind: type[Imitation]
    model_size: int
    project: str
    branch: str
    title: str
    # Tokens in its context at the start.
    context: int
    # Played over and over.
    script: Sequence[Step]
    # If given, it leaves after each round, and a new session comes in this many seconds later.
    away: float | None = None

    @property
    def head_start(self) -> float:
        """One whose script has no opening has yet to arrive."""
        if OPENING not in self.script:
            return -(self.away or 0)
        return sum(step.seconds for step in self.script[: self.script.index(OPENING)])


class Scheduler:
    def __init__(self, home: Path, sessions: Sequence[DemoSession]) -> None:
        self._home = home
        self._chance = random.Random(0)
        self._agents: list[Imitation] = []
        self._schedule = sched.scheduler(time.time, time.sleep)
        # When the step that is being played was due.
        self._now = opening = time.time()
        self._is_live = False
        for session in sessions:
            self._plan(self._play(session), opening - session.head_start)

    def start(self, routine: Routine) -> None:
        self._step(routine, self._clock())

    def catch_up(self) -> None:
        self._schedule.run(blocking=False)
        self._is_live = True

    def run(self) -> None:
        self._schedule.run()

    def close(self) -> None:
        for agent in self._agents:
            agent.leave()

    def _clock(self) -> float:
        return time.time() if self._is_live else self._now

    def _step(self, routine: Routine, due: float) -> None:
        self._now = due
        if (seconds := next(routine, None)) is not None:
            self._plan(routine, self._clock() + seconds)

    def _plan(self, routine: Routine, due: float) -> None:
        self._schedule.enterabs(due, 0, self._step, (routine, due))

    def _play(self, session: DemoSession) -> Routine:
        while True:
            folder = f"{PROJECTS_FOLDER}/{session.project}"
            model = model_of(session.kind, session.model_size)
            agent = session.kind(self._home, folder, model=model, branch=session.branch, clock=self._clock)
            self._agents.append(agent.appear())
            scripted = ScriptedAgent(agent, session.context, self.start, self._chance)
            agent.name(session.title)
            yield from scripted.run(session.script)
            while session.away is None:
                yield from scripted.run(session.script)
            agent.leave()
            self._agents.remove(agent)
            yield session.away
