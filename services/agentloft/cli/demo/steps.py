"""The words that the demo's scripts are written in. A step is one thing that an agent does, and how long it lasts."""

import random
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from agentloft.cli.demo.hook import DemoHook
from agentloft.cli.demo.imitations import model_of
from agentloft.sources.answering import Verdict
from agentloft.sources.imitation import Imitation, ToolKind

# Yields the seconds until it goes on.
Routine = Iterator[float]

FULL_CONTEXT = 190_000
COMPACTED_CONTEXT = 40_000
# Between looks for a visitor's answer; how long an allowed command runs; and how long a denied agent rests.
LOOK_SECONDS = 0.125
RUNNING_SECONDS = 4
DENIED_SECONDS = 20


class Step(NamedTuple):
    act: Callable[["ScriptedAgent"], object]
    seconds: float


class OpenCall(NamedTuple):
    id: str
    result: str
    failed: bool
    # If it waits for the user.
    hook: DemoHook | None


@dataclass
class ScriptedAgent:
    """An imitation, with a context that grows and a tool call that ends with its step, or a visitor's answer."""

    agent: Imitation
    context: int
    # Plays a subagent's routine beside this one.
    start: Callable[[Routine], object]
    chance: random.Random
    _call: OpenCall | None = None

    def run(self, steps: Sequence[Step]) -> Routine:
        for step in steps:
            if step.act is not _go_on:
                self._end_call()
            step.act(self)
            if not (call := self._call) or not call.hook:
                yield step.seconds
            elif (verdict := (yield from _waiting(call.hook, step.seconds))) and not verdict.allows:
                self._end_call(verdict.message, failed=True)
                self.agent.reply(f"I have stopped there. You said: {verdict.message}", **self.tokens())
                yield DENIED_SECONDS
                return
            elif verdict:
                yield from self._carry_out(call, verdict)

    def call(self, kind: ToolKind, subject: str, result: str, *, failed: bool = False, **more: Any) -> None:
        if kind in ("read", "edit"):
            subject = f"{self.agent.folder}/{subject}"
        call = self.agent.tool(kind, subject, **more, **self.tokens())
        if kind == "run" and self.agent.turn == "busy" and not self.agent.reports_prompts:
            self.agent.start(call)  # without a process, it would pass for a prompt
        self._call = OpenCall(
            call, result, failed, DemoHook(self.agent, call) if self.agent.turn == "blocked" else None
        )

    def _carry_out(self, call: OpenCall, verdict: Verdict) -> Routine:
        if not verdict.choices:
            self.agent.start(call.id)
            yield RUNNING_SECONDS
        self._end_call(", ".join(verdict.choices[0]) if verdict.choices else "")

    def _end_call(self, result: str = "", *, failed: bool = False) -> None:
        if call := self._call:
            if call.hook:
                call.hook.is_wanted = False
            self.agent.result(call.id, result or call.result, failed=failed or call.failed)
            self._call = None

    def tokens(self) -> dict[str, Any]:
        cached = self.context if self.agent.spent.request_count else 0
        self.context += self.chance.randint(600, 3000)
        if self.context > FULL_CONTEXT:
            cached, self.context = 0, COMPACTED_CONTEXT
        fresh, output = self.context - cached, self.chance.randint(150, 1400)
        if not self.agent.writes_cache:
            return {"input": fresh, "output": output, "cache_read": cached, "cache_write": 0}
        return {
            "input": self.chance.randint(3, 40),
            "output": output,
            "cache_read": cached,
            "cache_write": fresh,
        }


def _waiting(hook: DemoHook, seconds: float) -> Generator[float, None, Verdict | None]:
    for _ in range(round(seconds / LOOK_SECONDS)):
        if hook.verdict:
            break
        yield LOOK_SECONDS
    return hook.verdict


def _go_on(_: ScriptedAgent) -> None:
    pass


def hold(seconds: float) -> Step:
    """The step before it goes on."""
    return Step(_go_on, seconds)


# Where a script stands when the demo opens. What comes before it is written as the past.
OPENING = hold(0)


def prompt(text: str, seconds: float = 4) -> Step:
    return Step(lambda scripted: scripted.agent.prompt(text), seconds)


def use(kind: ToolKind, subject: str, result: str, seconds: float = 7, *, failed: bool = False) -> Step:
    return Step(lambda scripted: scripted.call(kind, subject, result, failed=failed), seconds)


def edit(path: str, before: str, after: str, seconds: float = 9) -> Step:
    # As whole lines, so that they can be counted without the diff that a real agent would log.
    lines: dict[str, Any] = {"before": f"{before}\n", "after": f"{after}\n"}
    return Step(lambda scripted: scripted.call("edit", path, f"Updated {path}", **lines), seconds)


def approval(command: str, result: str, seconds: float) -> Step:
    return Step(lambda scripted: scripted.call("run", command, result, asks=True), seconds)


def question(text: str, options: Sequence[str], seconds: float) -> Step:
    return Step(lambda scripted: scripted.call("ask", text, options[-1], options=options), seconds)


def say(text: str, seconds: float = 3) -> Step:
    return Step(lambda scripted: scripted.agent.reply(text, last=False, **scripted.tokens()), seconds)


def finish(text: str, seconds: float) -> Step:
    return Step(lambda scripted: scripted.agent.reply(text, **scripted.tokens()), seconds)


def delegate(task: str, steps: Sequence[Step], finding: str, size: int) -> Step:
    def routine(scripted: ScriptedAgent, child: Imitation) -> Routine:
        yield from ScriptedAgent(child, 12_000, scripted.start, scripted.chance).run(
            [hold(2), *steps, finish(finding, 0)]
        )
        scripted.agent.finish(child, finding)

    def act(scripted: ScriptedAgent) -> None:
        child = scripted.agent.launch(task, model=model_of(type(scripted.agent), size), **scripted.tokens())
        scripted.start(routine(scripted, child))

    return Step(act, 3)


def plan_use(five_hour: float, week: float) -> Step:
    """What the agent logs of its plan from here on."""
    return Step(lambda scripted: scripted.agent.report_limits(five_hour, week), 0)


def rate_limit(resets_in: float, seconds: float) -> Step:
    return Step(lambda scripted: scripted.agent.hit_limit(scripted.agent.clock() + resets_in), seconds)


def failure(text: str, seconds: float) -> Step:
    return Step(lambda scripted: scripted.agent.fail(text), seconds)
