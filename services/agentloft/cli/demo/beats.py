"""The words that the demo's scripts are written in. A beat is one thing that an agent does, and how long it lasts."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from agentloft.sources.codex.imitation import CodexImitation
from agentloft.sources.imitation import Imitation, ToolKind

# Yields the seconds until it goes on.
Routine = Iterator[float]

FULL_CONTEXT = 190_000
COMPACTED_CONTEXT = 40_000


class Beat(NamedTuple):
    act: Callable[["Actor"], object]
    seconds: float


@dataclass
class Actor:
    """An imitation, with a context that grows and a tool call that is answered when its beat is over."""

    agent: Imitation
    context: int
    # Plays a subagent's routine beside this one.
    start: Callable[[Routine], object]
    dice: random.Random
    _answer: Callable[[], object] | None = None

    def perform(self, beats: Sequence[Beat]) -> Routine:
        for beat in beats:
            if beat.act is not _go_on and self._answer:
                self._answer()
                self._answer = None
            beat.act(self)
            yield beat.seconds

    def call(self, kind: ToolKind, subject: str, result: str, *, failed: bool = False, **edit: Any) -> None:
        if kind in ("read", "edit"):
            subject = f"{self.agent.folder}/{subject}"
        call = self.agent.tool(kind, subject, **edit, **self.tokens())
        self._answer = lambda: self.agent.result(call, result, failed=failed)

    def tokens(self) -> dict[str, Any]:
        cached = self.context if self.agent.spent.request_count else 0
        self.context += self.dice.randint(600, 3000)
        if self.context > FULL_CONTEXT:
            cached, self.context = 0, COMPACTED_CONTEXT
        fresh, output = self.context - cached, self.dice.randint(150, 1400)
        if isinstance(self.agent, CodexImitation):  # OpenAI has no charge for filling the cache
            return {"input": fresh, "output": output, "cache_read": cached, "cache_write": 0}
        return {"input": self.dice.randint(3, 40), "output": output, "cache_read": cached, "cache_write": fresh}


def _go_on(_: Actor) -> None:
    pass


def hold(seconds: float) -> Beat:
    """The beat before it goes on."""
    return Beat(_go_on, seconds)


# Where a script stands when the demo opens. What comes before it is written as the past.
OPENING = hold(0)


def prompt(text: str, seconds: float = 4) -> Beat:
    return Beat(lambda actor: actor.agent.prompt(text), seconds)


def use(kind: ToolKind, subject: str, result: str, seconds: float = 7, *, failed: bool = False) -> Beat:
    return Beat(lambda actor: actor.call(kind, subject, result, failed=failed), seconds)


def edit(path: str, before: str, after: str, seconds: float = 9) -> Beat:
    return Beat(lambda actor: actor.call("edit", path, f"Updated {path}", before=before, after=after), seconds)


def approval(command: str, result: str, seconds: float) -> Beat:
    def act(actor: Actor) -> None:
        actor.call("run", command, result)
        actor.agent.ask_permission()

    return Beat(act, seconds)


def say(text: str, seconds: float = 3) -> Beat:
    return Beat(lambda actor: actor.agent.reply(text, last=False, **actor.tokens()), seconds)


def finish(text: str, seconds: float) -> Beat:
    return Beat(lambda actor: actor.agent.reply(text, **actor.tokens()), seconds)


def delegate(task: str, beats: Sequence[Beat], finding: str, model: str | None = None) -> Beat:
    def routine(actor: Actor, child: Imitation) -> Routine:
        yield from Actor(child, 12_000, actor.start, actor.dice).perform([hold(2), *beats, finish(finding, 0)])
        actor.agent.finish(child, finding)

    return Beat(lambda actor: actor.start(routine(actor, actor.agent.launch(task, model=model, **actor.tokens()))), 3)


def plan_use(five_hour: float, week: float) -> Beat:
    """What Codex says of its plan from here on."""

    def act(actor: Actor) -> None:
        assert isinstance(actor.agent, CodexImitation)
        actor.agent.report_limits(five_hour, week)

    return Beat(act, 0)


def rate_limit(resets_in: float, seconds: float) -> Beat:
    return Beat(lambda actor: actor.agent.hit_limit(actor.agent.clock() + resets_in), seconds)


def failure(text: str, seconds: float) -> Beat:
    return Beat(lambda actor: actor.agent.fail(text), seconds)
