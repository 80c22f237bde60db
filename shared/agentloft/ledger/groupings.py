"""What makes a report's row: the columns that SQL keeps apart for each grouping, and the key that they give."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, tzinfo
from typing import Any, get_args

from agentloft.core.errors import InputError
from agentloft.core.hidden_projects import HIDDEN_NAME
from agentloft.core.spending import NO_ACCOUNT, NO_BRANCH, Grouping
from agentloft.core.text import one_line
from agentloft.ledger.database import Database
from agentloft.ledger.rollup import BUCKET_MILLISECONDS
from agentloft.ledger.scope import Scope
from agentloft.ledger.typed_dates import monday_of

GROUPINGS: tuple[Grouping, ...] = get_args(Grouping)
TIME_KEYS: dict[str, Callable[[datetime], str]] = {
    "hour": lambda moment: f"{moment.date()} {moment.hour:02}:00",
    "day": lambda moment: moment.date().isoformat(),
    "week": lambda moment: monday_of(moment.date()).isoformat(),
    "month": lambda moment: moment.isoformat()[:7],
}
_SYNONYMS = {"daily": "day", "date": "day", "repo": "project", "repository": "project"}
# Each of these could give a hidden project's name away.
_MASKED = "project", "client", "branch", "account"


def groupings_meant(by: Sequence[str], split: Sequence[str]) -> tuple[Grouping, Grouping | None]:
    """A second `by` is a split, however it was given: once more, or after a comma."""
    first, second = ([word for text in each for word in re.findall(r"[^\s,]+", text)] for each in (by, split))
    named = list(dict.fromkeys(map(_grouping_meant, [*(first or ["day"]), *second])))
    if len(named) > 2:
        raise InputError(f"A report has at most two groupings, not {', '.join(named)}. Filter by one of them instead.")
    return named[0], next(iter(named[1:]), None)


def columns_of(grouping: Grouping, scope: Scope) -> tuple[str, ...]:
    own = (
        ("bucket",) if grouping in TIME_KEYS else scope.client_table.columns() if grouping == "client" else (grouping,)
    )
    return ("machine", "project", *own) if _is_masked(grouping, scope) else own


def namer(database: Database, grouping: Grouping, scope: Scope, zone: tzinfo | None) -> Callable[..., str]:
    """From the values of those columns to a row's key."""
    name = _open_namer(database, grouping, scope, zone)

    def masked(machine: str, project: str, *values: Any) -> str:
        if (shown := scope.mask.shown(project, machine)) == project:
            return name(*values)
        return shown if grouping == "project" else HIDDEN_NAME

    return masked if _is_masked(grouping, scope) else name


def _grouping_meant(typed: str) -> Grouping:
    word = typed.lower()
    for grouping in GROUPINGS:
        if _SYNONYMS.get(word, word) in (grouping, f"{grouping}s", f"{grouping}es", f"{grouping}ly"):
            return grouping
    raise InputError(f"{one_line(typed, 60)!r} is not a grouping. Use one of: {', '.join(GROUPINGS)}.")


def _is_masked(grouping: Grouping, scope: Scope) -> bool:
    return grouping in _MASKED and bool(scope.mask.projects)


def _open_namer(database: Database, grouping: Grouping, scope: Scope, zone: tzinfo | None) -> Callable[..., str]:
    if grouping in TIME_KEYS:
        return lambda bucket: TIME_KEYS[grouping](datetime.fromtimestamp(bucket * BUCKET_MILLISECONDS / 1000, zone))
    if grouping == "machine":
        names: dict[str, str] = dict(database.execute("SELECT id, name FROM machines"))
        return names.__getitem__
    if grouping == "client":
        return scope.client_table.of
    none = {"branch": NO_BRANCH, "account": NO_ACCOUNT}.get(grouping, "")
    return lambda value: value or none
