"""An agent that runs another repeats the last calls of a turn, summed. That *stand-in* counts only while they do not.

A reader gives one only if it finds no log of those calls. But that log may turn up later, or may have been deleted
since it was read.
"""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

from agentloft.core.calls import STAND_IN, Call
from agentloft.ledger.database import Database
from agentloft.ledger.prices.book import PriceBook
from agentloft.ledger.recording import withdraw_calls
from agentloft.ledger.rollup import BUCKET_MILLISECONDS

# From a turn's last call to its stand-in, in milliseconds.
LONGEST_LAG = 60_000
MOST_CALLS_IN_TURN = 1000


def withdraw_repeats(database: Database, prices: PriceBook, recorded: Iterable[Call]) -> None:
    """Those of the stand-ins near these calls that only repeat what the ledger has."""
    stand_ins = f"FROM calls JOIN threads ON threads.id = thread WHERE standing = {STAND_IN}"
    if not database.value(f"SELECT 1 {stand_ins} LIMIT 1") or not (times := sorted(call.at for call in recorded)):
        return
    rows = database.execute(
        f"SELECT key, at, source, input, cache_read, cache_write {stand_ins} AND at BETWEEN ? AND ?",
        [times[0], times[-1] + LONGEST_LAG],
    )
    keys = [
        key
        for key, at, source, *tokens in rows
        if times[bisect_left(times, at - LONGEST_LAG)] <= at and _is_repeat(database, at, source, tokens)
    ]
    withdraw_calls(database, prices, keys)


def _is_repeat(database: Database, at: int, source: str, tokens: list[int]) -> bool:
    """By the input alone, since a stand-in may have only the opening count of output."""
    threads = database.execute(
        """SELECT DISTINCT thread FROM rollup JOIN threads ON threads.id = thread
           WHERE bucket BETWEEN ? AND ? AND source <> ?""",
        [(at - LONGEST_LAG) // BUCKET_MILLISECONDS, at // BUCKET_MILLISECONDS, source],
    )
    for (thread,) in threads:
        calls = database.execute(
            """SELECT at, input, cache_read, cache_write FROM calls WHERE thread = ? AND at <= ? AND unlogged = 0
               ORDER BY at DESC LIMIT ?""",
            [thread, at, MOST_CALLS_IN_TURN],
        )
        if calls and calls[0][0] >= at - LONGEST_LAG:
            _, *columns = zip(*calls, strict=True)
            if tuple(tokens) in zip(*map(accumulate, columns), strict=True):
                return True
    return False
