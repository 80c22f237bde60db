"""The lists of agents, peers and remotes on the event stream: whole for a program, and as changes for the page."""

from collections.abc import Callable, Sequence
from functools import cached_property

import msgspec

from agentloft.core.list_cache import ListCache
from agentloft.core.rows import Item, Rows, change_between, rows_of


def frame_of(name: str, data: object) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (name.encode(), msgspec.json.encode(data))


class ListEdition:
    """A list as it was at one time. Nothing is made of it until a reader asks."""

    def __init__(self, event: str, items: Callable[[], Sequence[Item]], before: "ListEdition | None") -> None:
        self.event, self._items = event, items
        self._encodings: ListCache[Item, bytes] = before._encodings if before else ListCache(msgspec.json.encode)

    @cached_property
    def frame(self) -> bytes:
        return frame_of(self.event, self._items())

    @cached_property
    def rows(self) -> Rows:
        return rows_of(self._items(), self._encodings)


class SentLists:
    """What one reader has been sent. A change is worked out only as it is sent, so a slow reader misses none."""

    def __init__(self, *, as_changes: bool) -> None:
        self._as_changes = as_changes
        self._editions: dict[str, ListEdition] = {}

    def frame(self, edition: ListEdition) -> bytes:
        """Empty if the reader has it all."""
        before, self._editions[edition.event] = self._editions.get(edition.event), edition
        if not self._as_changes:
            return b"" if before and before.frame == edition.frame else edition.frame
        change = change_between(before.rows if before else None, edition.rows)
        return frame_of(f"{edition.event}.changed", change) if change else b""
