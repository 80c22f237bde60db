"""The two ends of a list on the bus. No I/O.

A message holds the rows that have changed, and names the version that they change. A receiver that has another version
has lost a message, and asks for the whole list. The sender repeats its version, so a lost last message shows too.
"""

import os
from typing import Any, get_args

import msgspec
from msgspec import Raw

from agentloft.core.list_cache import ListCache
from agentloft.core.model import Agent, Shape
from agentloft.core.rows import MACHINE_MARK, Item, RowChange, Rows, change_between, changed, items_of, rows_of
from agentloft.core.topics import Topic


class ListMessage(Shape):
    # None if the change is the whole list.
    base: int | None
    version: int
    change: RowChange | None


class ListSender:
    def __init__(self) -> None:
        self._rows: Rows | None = None
        self._encodings = ListCache[Item, bytes](msgspec.msgpack.encode)
        # So that a version of ours is never taken for that of the process before us.
        self._version = int.from_bytes(os.urandom(6))

    def update(self, items: list[Item]) -> ListMessage | None:
        """None if nothing has changed. An agent that has must be a new object."""
        before, self._rows = self._rows, rows_of(items, self._encodings)
        if (change := change_between(before, self._rows)) is None:
            return None
        self._version += 1
        return ListMessage(None if before is None else self._version - 1, self._version, change)

    def whole(self) -> ListMessage:
        return ListMessage(None, self._version, change_between(None, self._rows or {}))

    def repetition(self) -> ListMessage:
        return ListMessage(self._version, self._version, None)


class ListReceiver:
    def __init__(self, topic: Topic[Any]) -> None:
        [self._shape] = get_args(topic.message)
        self._rows: dict[str, Item] = {}
        self._items: list[Item] = []
        self._version: int | None = None

    def take(self, message: ListMessage) -> list[Item] | None:
        """The list as it now is, or None if a message was lost."""
        if message.base not in (None, self._version):
            return None
        if message.change:
            self._rows = changed(self._rows, message.change, self._decode)
            self._items = items_of(self._rows.values())
        self._version = message.version
        return self._items

    def _decode(self, key: str, row: Raw) -> Item:
        return msgspec.msgpack.decode(row, type=self._shape if key.startswith(MACHINE_MARK) else Agent)
