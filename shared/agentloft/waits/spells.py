"""From looks at the live agents to spells: stretches in which one agent worked, stood blocked or was idle. No I/O.

An agent is in one spell at a time, however many of its subagents ask. The first row that applies to a look wins:

    it cannot be told what the agent does               its spell stays as it was last seen
    the clock was set back                              a new spell begins now; a prompt remains one prompt
    the same prompt, and its signal vouches for it      the spell goes on, over a few minutes that we did not see
    we did not watch since the last look                its spell ends where it was last seen, and a new one begins
    the same state, and the same prompt                 the spell goes on
    otherwise                                           its spell ends, and the next begins, at the time of the change

So only the agent's own word fills a gap, and only a short one, as of a restart. A long one may be a machine that slept,
where no agent could have worked, or a clock that was set ahead.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from agentloft.core.clock import SLACK_SECONDS
from agentloft.core.waits import Cause, State

# Looks come at least every 20 seconds.
GAP_SECONDS = 30
# A change shows within this time. What an agent dates earlier than that, we saw to be otherwise.
LAG_SECONDS = 10
# Enough for a restart, and for what a kill loses.
LONGEST_FILLED_SECONDS = 180


class Owner(Struct, frozen=True):
    """The agent whose spell it is."""

    id: str
    label: str
    project: str | None
    folder: str | None

    @property
    def source(self) -> str:
        return self.id.partition(":")[0]


class Prompt(Struct, frozen=True):
    # Of its first request. All the spells of one prompt share it.
    key: int
    # Of its calls and its signal's time, which outlast a request's id. None if it has neither.
    mark: int | None
    cause: Cause
    inferred: bool = False

    def is_same(self, other: "Prompt") -> bool:
        return self.key == other.key or (self.mark is not None and self.mark == other.mark)


class Spell(Struct, frozen=True):
    owner: Owner
    state: State
    start: float
    # Until it has ended, when it was last seen.
    end: float
    prompt: Prompt | None = None
    # False while it lasts, and for good if it ended unseen.
    has_ended: bool = False


class AgentState(NamedTuple):
    """One agent at one look."""

    owner: Owner
    # None if it cannot be told.
    state: State | None
    since: float
    prompt: Prompt | None = None
    # True if the agent itself says that this prompt has been open since then.
    is_vouched: bool = False
    # True while a new prompt's call is not known. It may be only the signal of the one before, lagging behind the log.
    is_settling: bool = False


class _Current(NamedTuple):
    spell: Spell
    is_settling: bool = False
    # The last time that we did not watch. A signal may be out of date for a moment after it.
    gap: tuple[float, float] = (-math.inf, -math.inf)


class SpellRule:
    def __init__(self, last_saved: Callable[[Owner], Spell | None]) -> None:
        self._last_saved = last_saved
        self._current: dict[str, _Current] = {}

    def current_spells(self, until: float = math.inf) -> list[Spell]:
        """Each agent's, as it was last seen. One that is being watched at `until` is given as if it ended then."""
        return [_ending(each.spell, until) for each in self._current.values()]

    def look(self, agents: Iterable[AgentState], now: float) -> list[Spell]:
        """The spells that began, ended or learnt something. Each replaces that of its agent with the same start."""
        gone, self._current = self._current, {}
        news: list[Spell] = []
        for agent in agents:
            current = gone.pop(agent.owner.id, None)
            last = current.spell if current else self._last_saved(agent.owner)
            follows_prompt = last and last.prompt and agent.prompt and not last.prompt.is_same(agent.prompt)
            if agent.state is None or (agent.is_settling and follows_prompt and not (current and current.is_settling)):
                self._current |= {agent.owner.id: current} if current else {}
                continue
            is_watched = current is not None and now - current.spell.end < GAP_SECONDS
            gap = current.gap if current and is_watched else (last.end if last else now, now)
            new = Spell(agent.owner, agent.state, now, now, agent.prompt)
            if last and now < last.end - SLACK_SECONDS:
                spells = [replace(last, has_ended=last.has_ended or is_watched), _as_part_of(last, new)]
            elif current and is_watched:
                spells = _after_watching(current, agent, new)
            else:
                spells = _after_gap(last, agent, new)
            self._current[agent.owner.id] = _Current(spells[-1], agent.is_settling, gap)
            if len(spells) > 1 or not (last and is_watched) or replace(last, end=spells[-1].end) != spells[-1]:
                news += spells
        return [*news, *(_ending(each.spell, now) for each in gone.values())]


def _after_watching(current: _Current, agent: AgentState, new: Spell) -> list[Spell]:
    last, now = current.spell, max(new.end, current.spell.end)
    if last.state == new.state and (not last.prompt or _is_same_prompt(last, new)):
        return [replace(_as_part_of(last, new), start=last.start, end=now)]
    if last.prompt and new.prompt and current.is_settling:
        # What we knew nothing of has got its name.
        return [replace(new, start=last.start, end=now)]
    if last.prompt and new.prompt:
        earliest = last.end  # the next in a queue has been asked for a while, but was not the one on the screen
    elif last.end - current.gap[1] < LAG_SECONDS and not new.prompt:
        earliest = min(current.gap[0], last.end - LAG_SECONDS)
    else:
        earliest = last.end - LAG_SECONDS
    at = min(max(agent.since, earliest, last.start), now)
    return [replace(last, end=at, has_ended=True), replace(new, start=at, end=now)]


def _after_gap(last: Spell | None, agent: AgentState, new: Spell) -> list[Spell]:
    now = max(new.end, last.end) if last else new.end
    earliest = now - LONGEST_FILLED_SECONDS if agent.is_vouched else math.inf
    start = min(agent.since, now) if agent.since > earliest else now
    if last is None:
        return [replace(new, start=start)]
    new = _as_part_of(last, new)
    if last.end > earliest and _is_same_prompt(last, new):
        return [replace(new, start=last.start, end=now)]
    return [last, replace(new, start=max(start, last.end), end=now)]


def _is_same_prompt(last: Spell, new: Spell) -> bool:
    return bool(last.prompt and new.prompt and last.prompt.is_same(new.prompt))


def _as_part_of(last: Spell, new: Spell) -> Spell:
    """If the two are of one prompt, it keeps its key, and what was known of it."""
    if not (last.prompt and new.prompt and last.prompt.is_same(new.prompt)):
        return new
    is_forgotten = last.prompt.cause.subjects and not (new.prompt.cause.subjects or new.prompt.cause.certain)
    cause = last.prompt.cause if is_forgotten else new.prompt.cause
    return replace(new, prompt=replace(new.prompt, key=last.prompt.key, cause=cause))


def _ending(spell: Spell, now: float) -> Spell:
    is_watched = -SLACK_SECONDS < now - spell.end < GAP_SECONDS
    return replace(spell, end=max(now, spell.end), has_ended=True) if is_watched else spell
