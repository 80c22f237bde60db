"""Recording, withdrawing and renaming calls, inside the caller's transaction.

Each counts once, however often and in whatever order it comes. `readings.py` has the rules.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable

from agentloft.core.calls import Call, all_possible
from agentloft.ledger.call_rows import insert_calls, known_calls, store
from agentloft.ledger.database import Database, chunks, placeholders
from agentloft.ledger.prices.book import PriceBook
from agentloft.ledger.readings import NO_LOG, Credit, Group, with_reading
from agentloft.ledger.revisions import take_revisions
from agentloft.ledger.rollup import roll_up

# Bounds the calls that are held in memory.
CALLS_PER_WITHDRAWAL = 20_000


def record_calls(database: Database, prices: PriceBook, groups: Iterable[Group], *, is_final: bool = False) -> int:
    """Returns how many calls were new or corrected. A final word replaces all that its origin said of a call."""
    forgotten = set(database.execute("SELECT source, session FROM forgotten"))
    groups = [
        (credit, all_possible(calls))
        for credit, calls in groups
        if (credit.thread.source, credit.thread.session) not in forgotten
    ]
    groups = _not_withdrawn(database, groups, is_final=is_final)
    keys = [call.key for _, calls in groups for call in calls]
    known = known_calls(database, distinct := set(keys))
    if not known and len(distinct) == len(keys):
        insert_calls(database, prices, groups)
        return len(keys)
    # Nearly all are new and come once, and need none of the rules.
    repeated = {*known, *(key for key, times in Counter(keys).items() if times > 1)}
    once = [(credit, [call for call in calls if call.key not in repeated]) for credit, calls in groups]
    arrivals = [(credit, call) for credit, calls in groups for call in calls if call.key in repeated]
    insert_calls(database, prices, once)
    readings = {key: each.readings for key, each in known.items()}
    for reading in arrivals:
        earlier = readings.get(key := reading[1].key)
        readings[key] = with_reading(earlier, reading, is_final=is_final) if earlier else [reading]
    return len(keys) - len(arrivals) + store(database, prices, known, readings)


def withdraw_calls(
    database: Database, prices: PriceBook, keys: Collection[int], whose: Callable[[Credit], bool] | None = None
) -> int:
    """Take back the readings that `whose` picks, or all. Returns how many calls went or changed."""
    count = 0
    for some in chunks(list(keys), CALLS_PER_WITHDRAWAL):
        known = known_calls(database, some)
        left = {key: [each for each in call.readings if whose and not whose(each[0])] for key, call in known.items()}
        count += store(database, prices, known, left)
    return count


def rename_threads(database: Database, thread_ids: Collection[int], project: str) -> None:
    """Their calls take new revisions, so that a hub hears of it."""
    for ids in chunks(list(thread_ids)):
        theirs = f"thread IN ({placeholders(ids)})"
        # A hub's summaries hold the name.
        roll_up(database, theirs, ids, sign=-1)
        database.execute(f"UPDATE threads SET project = ? WHERE id IN ({placeholders(ids)})", [project, *ids])
        roll_up(database, theirs, ids)
        old = [revision for (revision,) in database.execute(f"SELECT revision FROM calls WHERE {theirs}", ids)]
        first = take_revisions(database, len(old))
        database.execute_many("UPDATE calls SET revision = ? WHERE revision = ?", enumerate(old, first))


def _not_withdrawn(database: Database, groups: list[Group], *, is_final: bool) -> list[Group]:
    """A log or its machine can bring back a call that was withdrawn, unless it was for good. An old backup cannot."""
    if not database.value("SELECT 1 FROM withdrawals LIMIT 1"):
        return groups
    rows = []
    for keys in chunks(sorted({call.key for _, calls in groups for call in calls})):
        sql = f"SELECT key, machine, for_good FROM withdrawals WHERE key IN ({placeholders(keys)})"
        rows += database.execute(sql, keys)
    withdrawn = {(key, machine) for key, machine, _ in rows}
    gone_for_good = {key for key, _, for_good in rows if for_good}

    def may_return(credit: Credit, call: Call) -> bool:
        is_backup = credit.origin == NO_LOG and not is_final
        return call.key not in gone_for_good and not (is_backup and (call.key, credit.machine) in withdrawn)

    accepted = [(credit, [call for call in calls if may_return(credit, call)]) for credit, calls in groups]
    returned = withdrawn.intersection((call.key, credit.machine) for credit, calls in accepted for call in calls)
    database.execute_many("DELETE FROM withdrawals WHERE key = ? AND machine = ?", returned)
    return accepted
