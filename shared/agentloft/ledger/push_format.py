"""What a machine sends to a hub, and the bounds on it. Versions mix in a team, so fields may only be added.

A push carries the calls of one ledger whose revisions are above `after`, up to `through`. The hub stores `through` in
the transaction that records them. If it has less than `after`, it was reset or restored: it then records nothing, and
its receipt says where to go on from.

From format 2 on, a push also withdraws calls, and what a machine says of its own calls replaces what it said before.
"""

from typing import Annotated

from msgspec import Meta, Struct, field

from agentloft.core.calls import LARGEST_COUNT, STAND_IN
from agentloft.core.clock import LATEST
from agentloft.core.model import Shape
from agentloft.core.settings import Name

# The ledger of a hub with a lower one cannot take corrections.
FORMAT = 2
MOST_CALLS = 5000
LARGEST_PUSH = 4 * 1024 * 1024
LONGEST_TEXT = 255
HIGHEST_COST = 100_000.0
LAST_MILLISECOND = int(LATEST) * 1000

Id = Annotated[str, Meta(pattern=r"\A[\w.-]{1,64}\Z")]
# PostgreSQL cannot store a NUL.
Text = Annotated[str, Meta(max_length=LONGEST_TEXT, pattern=r"\A[^\x00]*\Z")]
Count = Annotated[int, Meta(ge=0, le=LARGEST_COUNT)]
Moment = Annotated[int, Meta(ge=0, le=LAST_MILLISECOND)]
Revision = Annotated[int, Meta(ge=0, le=2**53)]
Key = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Flag = Annotated[int, Meta(ge=0, le=1)]


class PushedCall(Struct, array_like=True, gc=False):
    """A `Call`. It has no price: the hub works that out."""

    key: Key
    at: Moment
    model: Text
    tier: Text
    input: Count
    output: Count
    cache_read: Count
    cache_write: Count
    cache_write_1h: Count
    searches: Count
    logged_cost: Annotated[float, Meta(ge=0, le=HIGHEST_COST)]
    floor: Flag
    standing: Annotated[int, Meta(ge=0, le=STAND_IN)]
    log_end: Moment
    unlogged: Flag = 0
    impossible: Flag = 0

    def __post_init__(self) -> None:
        if self.cache_write_1h > self.cache_write:
            raise ValueError("The cache writes for an hour exceed all cache writes")


class PushedThread(Shape):
    machine: Id
    source: Id
    agent: Text
    session: Text
    subagent: Text
    project: Text
    calls: list[PushedCall]
    # The version of the reader that counted them.
    reader: Count = 0


class Push(Shape):
    ledger: Id
    after: Revision
    through: Revision
    # The id of the machine that speaks; None for a backup, whose names may be out of date.
    sender: Id | None
    # By id, the sender and the machines of the threads.
    names: Annotated[dict[Id, Name], Meta(max_length=MOST_CALLS + 1)]
    threads: Annotated[list[PushedThread], Meta(max_length=MOST_CALLS)]
    # By machine, the keys of calls that it no longer has.
    withdrawals: Annotated[dict[Id, list[Key]], Meta(max_length=MOST_CALLS)] = field(default_factory=dict)
    format: Count = 1

    def __post_init__(self) -> None:
        if self.through < self.after:
            raise ValueError("`through` is below `after`")
        if self.size > MOST_CALLS:
            raise ValueError(f"A push holds at most {MOST_CALLS:,} calls")
        if self.names.keys() != {self.sender, *(thread.machine for thread in self.threads)} - {None}:
            raise ValueError("`names` must name the sender and the machines of the threads, and no others")

    @property
    def size(self) -> int:
        return sum(len(thread.calls) for thread in self.threads) + self.withdrawn

    @property
    def withdrawn(self) -> int:
        return sum(map(len, self.withdrawals.values()))


class Receipt(Shape):
    # The hub has this ledger's calls up to here.
    revision: Revision
    # How many of these calls were new to it, or corrections.
    recorded: Count
    format: Count = 1
