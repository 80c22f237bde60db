"""Reading what is new in a log, in stretches that the ledger can commit one by one."""

from collections.abc import Iterator
from itertools import chain, islice

import msgspec

from agentloft.core.calls import Batch, Cursor, Position
from agentloft.sources.logs import Log
from agentloft.sources.source import Source

# Bounds the calls that are held in memory, however large the log.
LINES_PER_BATCH = 20_000


def read_batches(source: Source, log: Log, cursor: Cursor) -> Iterator[Batch]:
    with source.open(log) as store:
        resuming = cursor.position.offset > 0 and store.continues(log, cursor.position)
        offset = cursor.position.offset if resuming else 0
        try:
            reader = source.usage_reader(log, cursor.memory if resuming else b"")
        except ValueError:  # its memory is damaged, and reading again is harmless
            offset, reader = 0, source.usage_reader(log, b"")

        def batch(stamp: str, position: Position) -> Batch:
            nonlocal cursor
            before, cursor = cursor, Cursor(stamp, position, msgspec.msgpack.encode(reader.memory))
            folder = source.folder_of(log) if reader.limits else None
            account = folder.limits_account if folder else None
            limits = [msgspec.structs.replace(each, account=account) for each in reader.limits.values()]
            return Batch(log.location, before, cursor, reader.summary(), reader.take_calls(), limits)

        lines = store.forward(offset)
        offset = reader.read_many(islice(lines, LINES_PER_BATCH)) or offset
        for following in lines:
            # With no stamp and no size, whoever comes next sees a log that has grown.
            yield batch("", Position(offset, store.mark(offset), log.inode))
            offset = reader.read_many(chain([following], islice(lines, LINES_PER_BATCH))) or offset
        yield batch(log.stamp, store.position(log, offset))
