"""What a fork inherited. Its rollout copies nothing: the header names another rollout, and how much of it counts."""

import contextlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from agentloft.sources.codex.events import FORK_RECORD, parent_of
from agentloft.sources.codex.rollouts import PACKED
from agentloft.sources.logs import Log, UnreadableLogError
from agentloft.sources.records import Record, child, count, parse_record, text
from agentloft.sources.stores import LONGEST_LINE, FileStore, MemoryStore, Store


class Base(NamedTuple):
    """What a rollout goes on from."""

    # None if it is gone.
    log: Log | None
    # The first record that is not inherited, and where Codex found it.
    ordinal: int
    offset: int
    # Of the rollout that goes on from it.
    heir: Log
    header: Record


def bases_of(log: Log, find: Callable[[str], Log | None]) -> list[Base]:
    """Oldest first. `find` gives the rollout with an id."""
    bases: dict[str, Base] = {}
    heir: Log | None = log
    while heir and (header := _header_with_base(heir)):
        base = child(header, "payload", "history_base")
        if not (rollout := text(base, "thread_id")) or rollout in (*bases, log.part or log.name):
            break
        bases[rollout] = Base(
            find(rollout), count(base, "end_ordinal_exclusive"), count(base, "end_byte_offset"), heir, header
        )
        heir = bases[rollout].log
    return list(reversed(bases.values()))


def inherited_stores(base: Base) -> list[Store]:
    """The inherited lines, and a record of our own where they end or are missing."""
    stores: list[Store] = []
    with contextlib.suppress(UnreadableLogError):
        stores += [_CutStore(base.log, base.ordinal, base.offset)] if base.log else []
    origin = base.log.name if base.log else text(child(base.header, "payload"), "forked_from_id")
    if not stores or origin != base.heir.name:
        payload = {"origin": origin, "is_missing": not stores}
        record = {"timestamp": base.header.get("timestamp"), "type": FORK_RECORD, "payload": payload}
        stores.append(MemoryStore(msgspec.json.encode(record) + b"\n"))
    return stores


def _header_with_base(log: Log) -> Record | None:
    """Asked of every rollout that is opened, so only one line is read or unpacked. A subagent's task stands alone."""
    line = _first_line(log.path)
    header = parse_record(line) if b'"history_base"' in line else None
    return header if header and not parent_of(child(header, "payload")) else None


def _first_line(path: str) -> bytes:
    with contextlib.suppress(OSError), Path(path).open("rb") as file:
        if not path.endswith(PACKED):
            return file.readline(LONGEST_LINE)
        import zstandard

        with contextlib.suppress(zstandard.ZstdError):
            return io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file)).readline(LONGEST_LINE)
    return b""


class _CutStore(FileStore):
    """A rollout up to a record, whatever has been added since."""

    def __init__(self, log: Log, ordinal: int, offset: int) -> None:
        super().__init__(log.path, packed=log.path.endswith(PACKED))
        self._end = super().end()
        try:
            self._end = offset if self._ends_before(ordinal, offset) else self._offset_of(ordinal)
        except UnreadableLogError:
            self.close()
            raise

    def end(self) -> int:
        return self._end

    def _ends_before(self, ordinal: int, offset: int) -> bool:
        """The offset is wrong if the file has been written anew since."""
        return 0 < offset <= self._end and _ordinal(next(self.backward(offset))[1]) == ordinal - 1

    def _offset_of(self, ordinal: int) -> int:
        start = 0
        for following, line in self.forward(0):
            if _ordinal(line) >= ordinal:
                break
            start = following
        return start

    def _read(self, offset: int, size: int) -> bytes:
        return super()._read(offset, max(0, min(size, self._end - offset)))


def _ordinal(line: bytes) -> int:
    return count(parse_record(line) or {}, "ordinal")
