"""What the ledger has to say about a live session."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from agentloft.core.model import Usage
from agentloft.ledger.database import Database, chunks
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.left_out import leaves_any_out, left_out
from agentloft.ledger.periods import Span
from agentloft.ledger.reports import Sums, burn_span, grouped, per_hour
from agentloft.ledger.scope import Scope
from agentloft.live.liveness import LiveSession


class SessionCost(NamedTuple):
    usage: Usage
    subagent_cost: float
    burn_rate: float
    context_window: int | None


class Spender(NamedTuple):
    model: str | None
    # The ids of the sessions in which other agents do its work, and which are not listed themselves.
    inner_sessions: frozenset[str]


def spenders_of(sessions: Iterable[LiveSession]) -> dict[str, Spender]:
    facts = {session.id: session.state.facts for session in sessions}
    return {
        key: Spender(each.model, frozenset(each.inner_sessions or ()).difference(facts)) for key, each in facts.items()
    }


def session_costs(ledger: Ledger, spenders: Mapping[str, Spender], now: float) -> dict[str, SessionCost]:
    ids = {each for session_id, spender in spenders.items() for each in (session_id, *spender.inner_sessions)}
    whole, recent = (_sums_by_id(ledger.database, ids, span) for span in (Span(), burn_span(now)))
    costs, has_left_out = {}, leaves_any_out(ledger.database)
    for session_id, (model, inner_sessions) in spenders.items():
        own = session_id, *inner_sessions
        sums = Sums.of(whole[each] for each in own if each in whole)
        if has_left_out and any(left_out(ledger.database, scope) for scope in _scopes(own)):
            sums = sums.plus(Sums(floors=1))
        row, prices = sums.row(session_id), ledger.prices.find(model) if model and sums.requests else None
        burn = per_hour(Sums.of(recent[each] for each in own if each in recent))
        window = prices.context_window if prices else None
        costs[session_id] = SessionCost(sums.usage(), row.subagent_cost, burn, window)
    return costs


def _sums_by_id(database: Database, ids: Iterable[str], span: Span) -> dict[str, Sums]:
    return {
        f"{scope.sources[0]}:{name}": sums
        for scope in _scopes(ids)
        for (name,), sums in grouped(database, replace(scope, span=span), ["session"]).items()
    }


def _scopes(ids: Iterable[str]) -> list[Scope]:
    """As few as hold these sessions."""
    names = defaultdict[str, list[str]](list)
    for source, _, name in (each.partition(":") for each in ids):
        names[source] += [name] if name else []
    return [Scope(sources=(source,), sessions=tuple(some)) for source in names for some in chunks(names[source])]
