"""Plays every role side by side, on a clock that races through the past and then keeps to the present."""

import random
import sched
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agentloft.cli.demo.beats import OPENING, Actor, Beat, Routine
from agentloft.sources.imitation import Imitation

PROJECTS_FOLDER = "/demo"


class Role(NamedTuple):
    kind: type[Imitation]
    model: str
    project: str
    branch: str
    title: str
    # Tokens in its context at the start.
    context: int
    # Played over and over.
    script: Sequence[Beat]
    # If given, it leaves after each round, and a new session comes in this many seconds later.
    away: float | None = None

    @property
    def head_start(self) -> float:
        """One whose script has no opening has yet to arrive."""
        if OPENING not in self.script:
            return -(self.away or 0)
        return sum(beat.seconds for beat in self.script[: self.script.index(OPENING)])


class Stage:
    def __init__(self, home: Path, roles: Sequence[Role]) -> None:
        self._home = home
        self._dice = random.Random(0)
        self._agents: list[Imitation] = []
        self._schedule = sched.scheduler(time.time, time.sleep)
        # When the step that is being played was due.
        self._now = opening = time.time()
        self._is_live = False
        for role in roles:
            self._plan(self._play(role), opening - role.head_start)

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

    def _play(self, role: Role) -> Routine:
        while True:
            folder = f"{PROJECTS_FOLDER}/{role.project}"
            agent = role.kind(self._home, folder, model=role.model, branch=role.branch, clock=self._clock)
            self._agents.append(agent.appear())
            actor = Actor(agent, role.context, self.start, self._dice)
            agent.name(role.title)
            yield from actor.perform(role.script)
            while role.away is None:
                yield from actor.perform(role.script)
            agent.leave()
            self._agents.remove(agent)
            yield role.away
