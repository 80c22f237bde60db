"""Calls one by one, for a scope that is as narrow as a session."""

from typing import NamedTuple

from agentloft.ledger.database import Database
from agentloft.ledger.reports import Sums, milliseconds
from agentloft.ledger.rollup import COUNTS, SUMS
from agentloft.ledger.scope import Scope


class SingleCall(NamedTuple):
    at: float
    model: str
    sums: Sums


def single_calls(database: Database, scope: Scope) -> list[SingleCall]:
    condition, values = scope.condition()
    rows = database.execute(
        f"""SELECT at, model, {", ".join(SUMS.values())} FROM threads CROSS JOIN calls
            WHERE threads.id = thread AND at >= ? AND at < ? AND {COUNTS} AND {condition} ORDER BY at, revision""",
        [*milliseconds(scope.span), *values],
    )
    return [SingleCall(at / 1000, model, Sums(*sums)) for at, model, *sums in rows]
