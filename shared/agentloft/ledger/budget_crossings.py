"""Noting that a budget has reached 80% or 100%, so that it is announced once, also across restarts."""

from collections.abc import Iterable

from agentloft.core.spending import BudgetStatus
from agentloft.ledger.database import Database

THRESHOLDS = 80, 100


def claim_crossings(database: Database, statuses: Iterable[BudgetStatus]) -> list[tuple[int, BudgetStatus]]:
    """The thresholds that are crossed and not yet announced. Each is given out once, to one process."""
    crossings = []
    for status in statuses:
        # A new limit deletes the notes of a budget of ours. Of the hub's, we only see that it is another.
        budget = f"team {status.id} {status.edition} {status.limit}" if status.team else status.id
        occasion = status.resets_at.isoformat() if status.resets_at else status.session or ""
        for threshold in THRESHOLDS:
            is_crossed = round(status.used - status.limit * threshold / 100, 9) >= 0
            if is_crossed and _claim(database, (budget, occasion, threshold)):
                crossings.append((threshold, status))
    return crossings


def _claim(database: Database, alert: tuple[object, ...]) -> bool:
    select = "SELECT 1 FROM budget_alerts WHERE budget = ? AND occasion = ? AND threshold = ?"
    if database.value(select, alert):  # the usual case, which then takes no lock
        return False
    with database.transaction():
        if database.value(select, alert):
            return False
        database.execute("INSERT INTO budget_alerts VALUES (?, ?, ?)", alert)
    return True
