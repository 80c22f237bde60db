"""All the spells: those in the file, and those that are open or not saved yet."""

import itertools
import math
import threading
from collections.abc import Iterable

from msgspec.structs import replace

from agentloft.core.errors import UnavailableError
from agentloft.ledger.periods import Span
from agentloft.waits.spell_file import SpellFile
from agentloft.waits.spells import AgentState, Owner, Spell, SpellRule

# While the file cannot be written.
MOST_UNSAVED = 10_000
# The least time between two writes, and the most while an agent works or is blocked. A kill loses no more than that.
NEWS_SECONDS = 2
BUSY_SECONDS = 60


class SpellLog:
    """Safe in any thread. One that is given no looks only reads the file."""

    def __init__(self, file: SpellFile) -> None:
        self.file = file
        self._rule = SpellRule(self._last_saved)
        self._unsaved: dict[tuple[str, float], Spell] = {}
        self._turn = threading.Lock()
        self._now = 0.0

    @property
    def seconds_between_saves(self) -> float | None:
        """None while all agents rest, so that the disk may too."""
        with self._turn:
            if self._unsaved:
                return NEWS_SECONDS
            return BUSY_SECONDS if any(each.state != "idle" for each in self._rule.current_spells()) else None

    def look(self, agents: Iterable[AgentState], now: float) -> None:
        with self._turn:
            self._now = now
            self._unsaved |= _by_key(self._rule.look(agents, now))
            for key in list(itertools.islice(self._unsaved, max(0, len(self._unsaved) - MOST_UNSAVED))):
                del self._unsaved[key]

    def save(self) -> None:
        """Also how far the open spells have come."""
        with self._turn:
            if spells := self._unsaved | _by_key(self._rule.current_spells()):
                self.file.save(spells.values())
                self._unsaved = {}

    def between(self, span: Span, now: float, *, only_blocked: bool = False) -> list[Spell]:
        """Cut to the span, the oldest first. An open spell reads as if it ended now."""
        start, end = span.start or -math.inf, span.end or math.inf
        with self._turn:
            saved, forgotten = self.file.between(start, end, only_blocked=only_blocked), self.file.forgotten()
            recent = self._unsaved | _by_key(self._rule.current_spells(until=now))
        spells = [
            each if start <= each.start and each.end <= end else _cut(each, start, end)
            for each in (_by_key(saved) | recent).values()
            if each.owner.id not in forgotten and (each.prompt or not only_blocked)
        ]
        return sorted((each for each in spells if each.start < each.end), key=lambda each: each.start)

    def first_start(self) -> float | None:
        with self._turn:
            return self.file.first_start() or min((start for _, start in self._unsaved), default=None)

    def owners(self) -> list[Owner]:
        with self._turn:
            return [*self.file.owners(), *(each.owner for each in self._unsaved.values())]

    def _last_saved(self, owner: Owner) -> Spell | None:
        if unsaved := [each for each in self._unsaved.values() if each.owner.id == owner.id]:
            return unsaved[-1]
        try:
            return self.file.last_of(owner.id)
        except UnavailableError:
            # Whatever came before now may be in the file already. Saving will report the trouble.
            return Spell(owner, "idle", self._now, self._now)


def _by_key(spells: Iterable[Spell]) -> dict[tuple[str, float], Spell]:
    return {(each.owner.id, each.start): each for each in spells}


def _cut(spell: Spell, start: float, end: float) -> Spell:
    return replace(
        spell, start=max(spell.start, start), end=min(spell.end, end), has_ended=spell.has_ended or spell.end > end
    )
