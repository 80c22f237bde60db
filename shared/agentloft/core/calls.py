"""What the readers of logs hand to the ledger."""

from hashlib import blake2b

from msgspec import Struct

from agentloft.core.spending import PlanLimits

# No real call comes near this, and with it no sum overflows 64 bits.
LARGEST_COUNT = 2**31 - 1

# A call's `standing`: how it came into a log. Of the logs that hold a call, the one with the lowest owns it.
OWN, MIRRORED, COPIED, REPLAYED = range(4)

# Copying it is quicker than making one.
_EMPTY_HASH = blake2b(digest_size=8)


def short_hash(text: str) -> int:
    """A key that fits a BIGINT. Among ten million calls, the chance of any collision is 3 in a million."""
    hasher = _EMPTY_HASH.copy()
    hasher.update(text.encode("utf-8", "replace"))
    return int.from_bytes(hasher.digest(), signed=True)


class Thread(Struct, frozen=True, array_like=True):
    """Who made a call: a session, or one of its subagents."""

    source: str
    # Where a source runs several named agents: the last part of `machine/source/agent`.
    agent: str
    session: str
    subagent: str
    project: str


class Call(Struct, array_like=True, gc=False):
    """One request to a model. `key` comes from the vendor's own ids, so every copy of a call has the same."""

    key: int
    # Milliseconds since the epoch.
    at: int
    model: str
    # Empty for the standard tier, else `fast`, `priority` or `flex`.
    tier: str
    input: int
    output: int
    cache_read: int
    # Includes `cache_write_1h`.
    cache_write: int
    cache_write_1h: int = 0
    searches: int = 0
    # What the agent itself says it cost, in USD; used only if we have no price.
    logged_cost: float = 0.0
    # 1 if the final output count was never logged.
    floor: int = 0
    standing: int = OWN
    # Where its log ended when it was read. A fork goes on after its origin, so of two equals the earlier keeps it.
    log_end: int = 0

    def reading(self) -> tuple[int, ...]:
        """Of two readings of one call, the larger wins."""
        return self.output, self.input + self.cache_read + self.cache_write, self.searches, -self.floor


class Position(Struct, frozen=True, array_like=True):
    """A place in a log, with enough of what came before it to notice a rewrite."""

    offset: int = 0
    mark: str = ""
    inode: int = 0
    size: int = 0


class Cursor(Struct, frozen=True, array_like=True):
    """How far the ledger has read a log."""

    # The log's stamp when it was read to its end; empty if there is more.
    stamp: str = ""
    position: Position = Position()
    # Whatever its reader must remember.
    memory: bytes = b""


class LogSummary(Struct, array_like=True):
    """What lists of sessions show. It outlives the log."""

    # `source:name`, the id by which its transcript is asked for.
    id: str
    # The id of the log that launched it.
    parent: str | None
    thread: Thread
    title: str | None
    folder: str | None
    started_at: float | None
    last_at: float | None
    broken_lines: int


class Batch(Struct, array_like=True):
    """One stretch of one log. It is recorded only if the ledger's cursor is still `before`."""

    location: str
    before: Cursor
    after: Cursor
    summary: LogSummary
    calls: list[tuple[Thread, list[Call]]]
    limits: list[PlanLimits] = []
