"""How long agents stood blocked and on what, and each agent's day."""

import functools
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from msgspec.structs import asdict

from agentloft.core.clock import moment, moment_or_none
from agentloft.core.waits import (
    AgentDay,
    Cause,
    CauseRow,
    ProjectRow,
    ReadTimeline,
    ReportWaits,
    Timeline,
    TimelineSpell,
    Waited,
    WaitReport,
)
from agentloft.ledger.periods import Span, covered, day_of, parse_zone, span_of_dates
from agentloft.waits.selection import Selection
from agentloft.waits.spell_log import SpellLog
from agentloft.waits.spells import Spell

K = TypeVar("K", bound=Hashable)

# A guessed prompt or an agent that is gone again this soon was only a signal and a log that were out of step.
FLICKER_SECONDS = 0.5


class Wait(NamedTuple):
    """One prompt, with all its spells in the span."""

    cause: Cause
    project: str | None
    seconds: float
    inferred: bool
    is_floor: bool


def wait_report(log: SpellLog, query: ReportWaits, selection: Selection, now: float) -> WaitReport:
    zone = parse_zone(query.timezone)
    span = Span(*query.span) if query.span else span_of_dates(query.since, query.until, now, zone)
    waits = _waits(log.between(span, now, only_blocked=True), selection)
    causes, projects = _grouped(waits, lambda wait: wait.cause), _grouped(waits, lambda wait: wait.project)
    return WaitReport(
        covered(span, zone),
        moment_or_none(log.first_start()),
        _waited(waits),
        [CauseRow(**asdict(waited), **asdict(cause)) for cause, waited in causes],
        [ProjectRow(**asdict(waited), project=project) for project, waited in projects],
        selection.doubts(log.owners()) if selection.projects else [],
    )


def timeline(log: SpellLog, query: ReadTimeline, selection: Selection, now: float) -> Timeline:
    zone = parse_zone(query.timezone)
    day = day_of(span_of_dates(query.day, None, now, zone).start or now, zone).isoformat()
    span = span_of_dates(day, day, now, zone)
    by_agent = defaultdict(list)
    for spell in log.between(span, now):
        by_agent[spell.owner.id].append(spell)
    agents = [
        AgentDay(owner.id, owner.label, owner.source, selection.project_of(owner), [*map(_shown, spells)])
        for spells in by_agent.values()
        if selection.has(owner := spells[-1].owner)
        if sum(each.end - each.start for each in spells) >= FLICKER_SECONDS
    ]
    return Timeline(moment(span.start or 0), moment(span.end or 0), agents)


def _shown(spell: Spell) -> TimelineSpell:
    cause, is_floor = (spell.prompt.cause, not spell.has_ended) if spell.prompt else (None, False)
    return TimelineSpell(spell.state, round(spell.start, 1), round(spell.end, 1), cause, is_floor)


def _waits(spells: Iterable[Spell], selection: Selection) -> list[Wait]:
    waits: dict[tuple[str, int], Wait] = {}
    is_selected = functools.cache(selection.has)
    for spell in spells:
        if (prompt := spell.prompt) and is_selected(spell.owner):
            seconds, is_floor = spell.end - spell.start, not spell.has_ended
            if earlier := waits.get(key := (spell.owner.id, prompt.key)):
                seconds, is_floor = seconds + earlier.seconds, is_floor or earlier.is_floor
            waits[key] = Wait(prompt.cause, selection.project_of(spell.owner), seconds, prompt.inferred, is_floor)
    return [wait for wait in waits.values() if wait.seconds >= FLICKER_SECONDS or not wait.inferred]


def _grouped(waits: Iterable[Wait], key: Callable[[Wait], K]) -> list[tuple[K, Waited]]:
    """The longest first."""
    groups = defaultdict(list)
    for wait in waits:
        groups[key(wait)].append(wait)
    return sorted(((name, _waited(each)) for name, each in groups.items()), key=lambda row: -row[1].seconds)


def _waited(waits: list[Wait]) -> Waited:
    seconds = [wait.seconds for wait in waits] or [0.0]
    return Waited(
        len(waits),
        round(sum(seconds), 1),
        round(statistics.median(seconds), 1),
        round(max(seconds), 1),
        sum(wait.inferred for wait in waits),
        any(wait.is_floor for wait in waits),
    )
