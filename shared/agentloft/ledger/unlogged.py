"""What a session's closing totals hold beyond its logged calls. No I/O happens here.

An agent keeps a running counter, and writes it down when a *run* of a session ends. A resumed session goes on from
its last total, and a fork from its parent's or from zero. A run that was killed is in no total, so only
the calls since a run began are taken off. Where the figures do not add up, nothing is added.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import add, sub
from typing import NamedTuple

from agentloft.core.calls import Closing
from agentloft.ledger.prices.names import spelling_of

# Between the clock that dates a record and the one that times a run.
SLACK_MILLISECONDS = 1000

# As in a `Closing`.
Counts = tuple[int, ...]
NOTHING: Counts = (0,) * 6


class Logged(NamedTuple):
    # Empty if the calls differ in it.
    tier: str
    counts: Counts


class SessionClosing(NamedTuple):
    session: str
    closing: Closing


class Run(NamedTuple):
    closing: Closing
    since: int
    # By model.
    unlogged: dict[str, Logged]
    adds_up: bool


# A session's calls from one time up to another, by model.
LoggedCalls = Callable[[str, int, int], Mapping[str, Logged]]


def runs_of(session: str, family: list[SessionClosing], logged: LoggedCalls) -> Iterator[Run]:
    """`family` has its totals, its ancestors' and all that share a counter, each counter's in rising order."""

    def run_since(closing: Closing, base: Closing | None, since: int) -> Run:
        return _run(closing, base, since, [logged(session, since, closing.until)])

    previous: Closing | None = None
    for closing in sorted((each.closing for each in family if each.session == session), key=lambda each: each.until):
        kin = [each for each in family if each.closing.began_at == closing.began_at]
        earliest = previous.until if previous else 0
        if previous and previous.began_at == closing.began_at and _goes_on(previous, closing):
            length = closing.duration - previous.duration
            began = closing.at - length - SLACK_MILLISECONDS if length > 0 and _is_timed(kin[0].closing) else 0
            yield run_since(closing, previous, max(earliest, began))
        else:
            # Wherever the figures allow that an earlier total is part of this one, it is not counted again.
            bases = (
                [previous] if previous else _inherited(closing, [each for each in family if each.session != session])
            )
            runs = (run_since(closing, base, max(earliest, base.at + 1)) for base in bases)
            yield next((run for run in runs if run.adds_up), None) or _first_run(
                session, closing, earliest, kin, logged
            )
        previous = closing


def _first_run(session: str, closing: Closing, earliest: int, kin: list[SessionClosing], logged: LoggedCalls) -> Run:
    """The first that we know of on its counter."""
    since = max(earliest, closing.began_at if _is_timed(closing) else 0)
    calls = [logged(session, since, closing.until)]
    if closing.began_at <= closing.copied_at:
        # A fork that inherited a total which we never saw. Of several such, the first is credited with that.
        if any(each.session != session and each.closing.duration < closing.duration for each in kin):
            return Run(closing, since, {}, adds_up=False)
        calls += [logged(each, closing.began_at, closing.copied_at + 1) for each in closing.ancestors]
    return _run(closing, None, since, calls)


def _run(closing: Closing, base: Closing | None, since: int, logged: list[Mapping[str, Logged]]) -> Run:
    # A total may spell a model as it was asked for, and a response as it answered.
    spellings = {_plain(model): model.removesuffix("[1m]") for names in (closing.totals, *logged) for model in names}
    tiers = {_plain(model): each.tier for calls in logged for model, each in calls.items()}
    billed = _by_plain_name(closing.totals.items())
    spent = _by_plain_name((model, each.counts) for calls in logged for model, each in calls.items())
    before = _by_plain_name(base.totals.items() if base else ())
    left = {name: _minus(counts, before.get(name), spent.get(name)) for name, counts in billed.items()}
    if renamed := [name for name, counts in spent.items() if any(counts) and name not in billed]:
        # A proxy answered with other models, so only the sums can be compared.
        left = {max(renamed, key=lambda name: sum(spent[name])): _minus(_sum(left.values()), *map(spent.get, renamed))}
    # Output without input is no request: it is a final count that was never logged, or else only a guess.
    requested = {
        name: counts
        for name, counts in left.items()
        if min(_inputs(counts)) >= 0 and (any(_inputs(counts)) or (counts[1] > 0 and not closing.guesses_output))
    }
    # A search is logged under the model that asked for it, and totalled under the one that ran it.
    searches, searcher = _sum(left.values())[-1], max(requested, key=lambda name: requested[name][-1], default=None)
    unlogged = {
        spellings[name]: Logged(tiers.get(name, ""), _at_least_zero((*counts[:-1], searches * (name == searcher))))
        for name, counts in requested.items()
    }
    adds_up = before.keys() <= billed.keys() and all(min(_inputs(counts)) >= 0 for counts in left.values())
    return Run(closing, since, unlogged, adds_up)


def _inherited(fork: Closing, others: list[SessionClosing]) -> list[Closing]:
    """The totals that a session may have inherited, the likeliest first."""
    newest_first = sorted(others, key=lambda each: -each.closing.at)
    if fork.ancestors:
        before = [each for each in newest_first if each.closing.at < fork.first_call_at]
        return [closing for name in reversed(fork.ancestors) for session, closing in before if session == name]
    # A fork names no parent if it copied only a compaction. An older one has its copies as calls of its own.
    return [
        closing
        for _, closing in newest_first
        if (closing.at, closing.duration) < (fork.at, fork.duration)
        and (closing.first_call_at == fork.first_call_at or 0 < fork.copied_at <= closing.at)
    ]


def _goes_on(earlier: Closing, later: Closing) -> bool:
    return min(_inputs(_minus(_sum(later.totals.values()), *earlier.totals.values()))) >= 0


def _is_timed(closing: Closing) -> bool:
    """Whether a counter's start and duration fit the times of the log."""
    return closing.began_at <= closing.at <= closing.began_at + closing.duration + SLACK_MILLISECONDS


def _plain(model: str) -> str:
    return spelling_of(model).names[-1]


def _by_plain_name(rows: Iterable[tuple[str, Counts]]) -> dict[str, Counts]:
    sums: dict[str, Counts] = {}
    for model, counts in rows:
        sums[_plain(model)] = _sum([sums.get(_plain(model), NOTHING), counts])
    return sums


def _sum(rows: Iterable[Counts]) -> Counts:
    total = NOTHING
    for counts in rows:
        total = tuple(map(add, total, counts))
    return total


def _minus(counts: Counts, *others: Counts | None) -> Counts:
    return tuple(map(sub, counts, _sum(filter(None, others))))


def _inputs(counts: Counts) -> Counts:
    return counts[0], counts[2], counts[3]


def _at_least_zero(counts: Counts) -> Counts:
    fresh, output, read, written, for_an_hour, searches = (max(0, count) for count in counts)
    return fresh, output, read, written, min(for_an_hour, written), searches
