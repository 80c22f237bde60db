"""How calls add up into the rollup."""

from collections import defaultdict

from agentloft.core.calls import REPLAYED, Call
from agentloft.ledger.database import Database, Parameters, chunks, placeholders
from agentloft.ledger.summaries import TABLES, into_summaries, is_hub
from agentloft.ledger.thread_days import DAY_MILLISECONDS, into_thread_days

BUCKET_MILLISECONDS = 15 * 60 * 1000

# A thread's id, some of its calls, and their costs.
Priced = tuple[int, list[Call], list[int | None]]

_TOKENS = "input + output + cache_read + cache_write"
# Each column of the rollup, and what one call adds to it.
SUMS = {
    # A search's fee is no request, and a closing total does not say how many there were.
    "requests": f"CASE WHEN {_TOKENS} > 0 THEN 1 - unlogged ELSE 0 END",
    "input": "input",
    "output": "output",
    "cache_read": "cache_read",
    "cache_write": "cache_write",
    "cost": "coalesce(cost, 0)",
    "unpriced": f"CASE WHEN cost IS NULL THEN {_TOKENS} + searches ELSE 0 END",
    "floors": "floor",
    "uncertain": f"CASE WHEN standing = {REPLAYED} THEN 1 ELSE 0 END",
    **{f"unlogged_{name}": f"unlogged * {name}" for name in ("input", "output", "cache_read", "cache_write")},
    "unlogged_cost": "unlogged * coalesce(cost, 0)",
}
# A mark that no longer holds adds nothing, and so makes no row.
COUNTS = f"{_TOKENS} + searches + floor > 0"
_EMPTY = "input + output + cache_read + cache_write + cost + unpriced + floors = 0"


def roll_up(database: Database, condition: str, parameters: Parameters, sign: int = 1) -> None:
    """Add the calls that meet a condition to the rollup or, with a sign of -1, take them out."""
    condition = f"{condition} AND {COUNTS}"
    summed = _summed(f"calls WHERE {condition}", sign)
    if not is_hub(database):
        database.execute(_into_rollup(f"({summed}) AS summed"), parameters)
    elif sign > 0:
        inserts = _into_rollup("summed"), *into_summaries("summed"), into_thread_days("summed")
        database.insert_from("summed", summed, parameters, inserts)
    else:
        database.insert_from("summed", summed, parameters, [_into_rollup("summed"), *into_summaries("summed")])
        _clear_hubs_tables(database, condition, parameters)
    if sign < 0:
        database.execute(
            f"""DELETE FROM rollup WHERE {_EMPTY}
                AND (bucket, thread) IN (SELECT at / {BUCKET_MILLISECONDS}, thread FROM calls WHERE {condition})""",
            parameters,
        )


def roll_up_new(database: Database, first_revision: int, priced: list[Priced]) -> None:
    """The same for the calls that were just inserted. Ordinary ones are summed here in half the time that SQL takes."""
    if is_hub(database):
        roll_up(database, "revision >= ?", [first_revision])
        return
    rows, others = [], []
    for thread, calls, costs in priced:
        runs = defaultdict(list)
        for call, cost in zip(calls, costs, strict=True):
            if cost is None or not call.output or call.unlogged or call.standing == REPLAYED:
                others.append(call.key)
            else:
                counts = call.input, call.output, call.cache_read, call.cache_write, cost, call.floor
                runs[call.at // BUCKET_MILLISECONDS, call.model].append(counts)
        rows += [(thread, *place, len(run), *map(sum, zip(*run, strict=True))) for place, run in runs.items()]
    names = "requests", "input", "output", "cache_read", "cache_write", "cost", "floors"
    database.execute_many(
        f"""INSERT INTO rollup (thread, bucket, model, {", ".join(names)}, unpriced, uncertain)
            VALUES (?, ?, ?, {placeholders(names)}, 0, 0) ON CONFLICT (bucket, thread, model)
            DO UPDATE SET {", ".join(f"{name} = rollup.{name} + excluded.{name}" for name in names)}""",
        rows,
    )
    for keys in chunks(others):
        roll_up(database, f"key IN ({placeholders(keys)})", keys)


def summarise_history(database: Database) -> None:
    """When a ledger becomes a hub's."""
    inserts = *into_summaries("summed"), into_thread_days("summed")
    database.insert_from("summed", _summed(f"calls WHERE {COUNTS}"), (), inserts)


def _clear_hubs_tables(database: Database, condition: str, parameters: Parameters) -> None:
    """Of what is left of the calls that were taken out."""
    for table, (width, _) in TABLES.items():
        buckets = f"SELECT at / {BUCKET_MILLISECONDS * width} * {width} FROM calls WHERE {condition}"
        database.execute(f"DELETE FROM {table} WHERE {_EMPTY} AND bucket IN ({buckets})", parameters)
    # A first or last call cannot be subtracted, so their days are summed again without them.
    days = f"SELECT DISTINCT at / {DAY_MILLISECONDS} AS day, thread AS owner FROM calls WHERE {condition}"
    database.execute(f"DELETE FROM thread_days WHERE (day, thread) IN ({days})", parameters)
    others = f"""({days}) AS touched CROSS JOIN calls WHERE thread = owner AND {COUNTS} AND NOT ({condition})
                 AND at >= day * {DAY_MILLISECONDS} AND at < (day + 1) * {DAY_MILLISECONDS}"""
    database.execute(into_thread_days(f"({_summed(others)}) AS summed"), [*parameters, *parameters])


def _summed(calls: str, sign: int = 1) -> str:
    """SQL for rows like those of the rollup, each with the times of its first and last call."""
    sums = ", ".join(f"{sign} * sum({sql}) AS {name}" for name, sql in SUMS.items())
    return f"""SELECT at / {BUCKET_MILLISECONDS} AS bucket, thread, model, min(at) AS first_at, max(at) AS last_at,
               {sums} FROM {calls} GROUP BY 1, 2, 3"""


def _into_rollup(rows: str) -> str:
    columns = ", ".join(["bucket", "thread", "model", *SUMS])
    return f"""INSERT INTO rollup ({columns}) SELECT {columns} FROM {rows} WHERE 1 = 1
               ON CONFLICT (bucket, thread, model)
               DO UPDATE SET {", ".join(f"{name} = rollup.{name} + excluded.{name}" for name in SUMS)}"""
