"""A list of agents as rows, so that the bus and the page are sent only those that have changed. No I/O.

In a list of peers or remotes, each machine has a row of its own, and its agents' rows follow it.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from msgspec import Raw
from msgspec.structs import replace

from agentloft.core.list_cache import ListCache
from agentloft.core.model import Agent, Peer, Remote, Shape

Item = Agent | Peer | Remote
# By key, in the order of the list.
Rows = dict[str, bytes]
T = TypeVar("T")

MACHINE_MARK = "machine "


class RowChange(Shape):
    # Those that are new or have changed.
    rows: dict[str, Raw]
    # Every key, if any row has come, gone or moved.
    order: list[str] | None = None


def rows_of(items: Iterable[Item], encodings: ListCache[Item, bytes]) -> Rows:
    rows: dict[str, Item] = {}
    for item in items:
        if isinstance(item, Agent):
            rows[f"agent {item.id}"] = item
        else:
            name = item.peer_id if isinstance(item, Peer) else item.name
            rows[MACHINE_MARK + name] = replace(item, agents=[])
            rows.update((f"agent {agent.id} of {name}", agent) for agent in item.agents)
    return dict(zip(rows, encodings.map(rows.values()), strict=True))


def change_between(before: Rows | None, after: Rows) -> RowChange | None:
    """None if they are the same. From nothing, the change is the whole list."""
    rows = {key: Raw(row) for key, row in after.items() if before is None or before.get(key) != row}
    order = list(after) if before is None or list(before) != list(after) else None
    return RowChange(rows, order) if rows or order is not None else None


def changed(rows: Mapping[str, T], change: RowChange, decode: Callable[[str, Raw], T]) -> dict[str, T]:
    """A row that is not in the change stays the same object."""
    known = {**rows, **{key: decode(key, row) for key, row in change.rows.items()}}
    return known if change.order is None else {key: known[key] for key in change.order}


def items_of(rows: Iterable[Item]) -> list[Item]:
    items: list[Item] = []
    agents: list[Agent] | list[Item] = items
    for row in rows:
        if isinstance(row, Agent):
            agents.append(row)
        else:
            items.append(machine := replace(row, agents=[]))
            agents = machine.agents
    return items
