"""The rows behind a call: in `calls` as it counts, in `readings` if it has several, and in `withdrawals` once it went.

Every change that a hub must hear of takes the next revision. All of this runs inside the caller's transaction.
"""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain, count, repeat, starmap
from operator import add, itemgetter
from typing import Any, NamedTuple

from msgspec.structs import astuple

from agentloft.core.calls import Call, Thread
from agentloft.ledger.database import Database, chunks, placeholders
from agentloft.ledger.prices.book import PriceBook
from agentloft.ledger.pricing import prepare_models
from agentloft.ledger.readings import SEVERAL, Credit, Group, Reading, counted
from agentloft.ledger.revisions import take_revisions
from agentloft.ledger.rollup import roll_up, roll_up_new
from agentloft.ledger.schema import CALL_COLUMNS, THREAD_COLUMNS

# With more keys than this, it pays to insert them in order, so that each page of their index is visited once.
KEYS_IN_CACHE = 1_500_000
_COLUMNS = "thread", "origin", "reader", *Call.__struct_fields__
_PRICED_COLUMNS = "cost", *_COLUMNS
_CALL_WIDTH = len(Call.__struct_fields__)


class Known(NamedTuple):
    counted: Reading
    readings: list[Reading]


def known_calls(database: Database, keys: Iterable[int]) -> dict[int, Known]:
    known = {
        call.key: Known((credit, call), [] if credit.origin == SEVERAL else [(credit, call)])
        for credit, call in _select(database, "calls", sorted(keys))
    }
    for reading in _select(database, "readings", [key for key, each in known.items() if not each.readings]):
        known[reading[1].key].readings.append(reading)
    return known


def store(
    database: Database, prices: PriceBook, known: Mapping[int, Known], readings: Mapping[int, list[Reading]]
) -> int:
    """Give these calls these readings. Returns how many calls are new, corrected or withdrawn."""
    new = {key: each[0] if len(each) == 1 else counted(each) for key, each in readings.items() if key not in known}
    changed = [key for key, before in known.items() if not _are_alike(readings[key], before.readings)]
    corrected, kept, withdrawn = [], [], []
    for key in changed:
        before = known[key].counted
        after = counted(readings[key], before[0].machine) if readings[key] else None
        if after is None or after[0].machine != before[0].machine:
            withdrawn.append((key, before[0].machine))
        if after and _as_pushed(after) == _as_pushed(before):
            kept.append((after[0].origin, key))
        else:
            corrected.append(key)
            new |= {key: after} if after else {}
    _delete(database, corrected, [key for key in changed if len(known[key].readings) > 1])
    database.execute_many("UPDATE calls SET origin = ? WHERE key = ?", kept)
    several = {key for key, (credit, _) in new.items() if credit.origin == SEVERAL}
    several.update(key for origin, key in kept if origin == SEVERAL)
    _insert_readings(database, [each for key in several for each in readings[key]])
    note_withdrawals(database, withdrawn)
    insert_calls(database, prices, [(credit, [call]) for credit, call in new.values()])
    _drop_unused_threads(database, {credit.thread_id for key in changed for credit, _ in known[key].readings})
    return len(new) + sum(key not in new for key in corrected)


def add_threads(database: Database, credits: Iterable[Credit]) -> None:
    distinct = {credit.thread_id: credit for credit in credits}
    values = placeholders(("id", "machine", *Thread.__struct_fields__))
    sql = f"INSERT INTO threads (id, machine, {THREAD_COLUMNS}) VALUES ({values}) ON CONFLICT (id) DO NOTHING"
    database.execute_many(sql, [(key, each.machine, *astuple(each.thread)) for key, each in distinct.items()])


def note_withdrawals(database: Database, withdrawn: Collection[tuple[int, str]]) -> None:
    """Takes keys, each with the machine that no longer has that call."""
    if withdrawn:
        numbered = enumerate(withdrawn, take_revisions(database, len(withdrawn)))
        database.execute_many(
            "INSERT INTO withdrawals VALUES (?, ?, ?, 0) ON CONFLICT (key, machine) DO NOTHING",
            [(revision, *each) for revision, each in numbered],
        )


def _are_alike(one: list[Reading], other: list[Reading]) -> bool:
    return one == other or (len(one) == len(other) > 1 and all(each in other for each in one))


def _as_pushed(reading: Reading) -> tuple[object, ...]:
    credit, call = reading
    return credit.thread_id, credit.reader, call


def _select(database: Database, table: str, keys: list[int]) -> Iterable[Reading]:
    credits: dict[tuple[Any, ...], Credit] = {}
    for chunk in chunks(keys):
        for row in database.execute(
            f"""SELECT {CALL_COLUMNS}, thread, origin, reader, machine, {THREAD_COLUMNS}
                FROM {table} JOIN threads ON threads.id = thread WHERE key IN ({placeholders(chunk)})""",
            chunk,
        ):
            thread_id, origin, reader, machine, *thread = row[_CALL_WIDTH:]
            if (credit := credits.get(name := (thread_id, origin, reader))) is None:
                credit = credits[name] = Credit(thread_id, machine, Thread(*thread), origin, reader)
            yield credit, Call(*row[:_CALL_WIDTH])


def _insert_readings(database: Database, readings: list[Reading]) -> None:
    add_threads(database, [credit for credit, _ in readings])
    rows = ((credit.thread_id, credit.origin, credit.reader, *astuple(call)) for credit, call in readings)
    database.insert("readings", _COLUMNS, rows)


def insert_calls(database: Database, prices: PriceBook, groups: list[Group]) -> None:
    """Each is new, and comes once."""
    if not (groups := [(credit, calls) for credit, calls in groups if calls]):
        return
    add_threads(database, [credit for credit, _ in groups])
    prepare_models(database, prices, {call.model for _, calls in groups for call in calls})
    first = take_revisions(database, sum(len(calls) for _, calls in groups))
    priced = [(credit, calls, prices.costs(calls)) for credit, calls in groups]
    rows: Iterable[tuple[Any, ...]] = chain.from_iterable(starmap(_rows, priced))
    if first > KEYS_IN_CACHE:
        rows = sorted(rows, key=itemgetter(_PRICED_COLUMNS.index("key")))
    database.insert("calls", ("revision", *_PRICED_COLUMNS), map(add, zip(count(first)), rows))
    roll_up_new(database, first, [(credit.thread_id, calls, costs) for credit, calls, costs in priced])


def _rows(credit: Credit, calls: list[Call], costs: list[int | None]) -> Iterable[tuple[Any, ...]]:
    """No Python code runs for each."""
    heads = zip(costs, repeat(credit.thread_id), repeat(credit.origin), repeat(credit.reader))
    return map(add, heads, map(astuple, calls))


def _delete(database: Database, calls: list[int], readings: list[int]) -> None:
    for keys in chunks(calls):
        roll_up(database, f"key IN ({placeholders(keys)})", keys, sign=-1)
        database.execute(f"DELETE FROM calls WHERE key IN ({placeholders(keys)})", keys)
    for keys in chunks(readings):
        database.execute(f"DELETE FROM readings WHERE key IN ({placeholders(keys)})", keys)


def _drop_unused_threads(database: Database, thread_ids: Collection[int]) -> None:
    users = (f"EXISTS (SELECT 1 FROM {table} WHERE thread = threads.id)" for table in ("calls", "readings", "closings"))
    is_used = " OR ".join(users)
    for ids in chunks(list(thread_ids)):
        database.execute(f"DELETE FROM threads WHERE id IN ({placeholders(ids)}) AND NOT ({is_used})", ids)
