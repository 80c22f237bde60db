"""Sums that are kept apart by several keys, and can be gathered by any of them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from agentloft.core.spending import ReportRow
from agentloft.ledger.reports import Sums


class Part(NamedTuple):
    sums: Sums
    # A period or a session.
    key: str
    source: str
    model: str
    project: str = ""


def gathered(parts: Iterable[Part], *by: str) -> dict[str, list[Part]]:
    """Sorted by key."""
    groups = defaultdict(list)
    for part in parts:
        groups[" / ".join(getattr(part, name) for name in by)].append(part)
    return dict(sorted(groups.items()))


def summed(parts: Iterable[Part], *by: str) -> dict[str, Sums]:
    """The most expensive first."""
    sums = {key: Sums.of(part.sums for part in own) for key, own in gathered(parts, *by).items()}
    return dict(sorted(sums.items(), key=lambda item: -item[1].cost))


def table_row(key: str, parts: list[Part], splits: list[str]) -> ReportRow:
    row = Sums.of(part.sums for part in parts).row(key)
    row.rows = [sums.row(name) for name, sums in summed(parts, *splits).items()] if splits else None
    return row
