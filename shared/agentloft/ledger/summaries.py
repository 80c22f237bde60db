"""A hub's two coarser rollups, which spare a team's report from visiting every session.

`quarters` keeps the time, which serves every zone, and forgets who spent. `days` keeps who spent, by UTC day.
What needs more than they keep is in `thread_days.py`.
One machine's reports are quick without them, so a ledger fills them only from the first push that it receives.
"""

from collections.abc import Collection, Iterator

from agentloft.ledger.database import Database

BUCKETS_PER_DAY = 96
SUMMED = (
    *("requests", "input", "output", "cache_read", "cache_write", "cost", "unpriced", "floors", "uncertain"),
    *("unlogged_input", "unlogged_output", "unlogged_cache_read", "unlogged_cache_write", "unlogged_cost"),
)
SUBAGENT_COST = "CASE WHEN subagent <> '' THEN cost ELSE 0 END"

# Each table's width in buckets, and what else it keeps apart.
TABLES = {
    "quarters": (1, ("source", "model")),
    "days": (BUCKETS_PER_DAY, ("machine", "source", "agent", "project", "model")),
}


def is_hub(database: Database) -> bool:
    return bool(database.value("SELECT 1 FROM pushes LIMIT 1"))


def into_summaries(rows: str) -> Iterator[str]:
    """SQL that adds rows like those of the rollup."""
    sums = ", ".join(f"sum({each})" for each in (*SUMMED, SUBAGENT_COST))
    columns = (*SUMMED, "subagent_cost")
    for table, (width, kept) in TABLES.items():
        keys = ", ".join(kept)
        yield f"""
            INSERT INTO {table} (bucket, {keys}, {", ".join(columns)})
            SELECT bucket / {width} * {width}, {keys}, {sums} FROM {rows} CROSS JOIN threads WHERE threads.id = thread
            GROUP BY 1, {keys} ON CONFLICT (bucket, {keys})
            DO UPDATE SET {", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in columns)}"""


def stretches(
    database: Database, needed: Collection[str], first: int, after: int, *, is_coarse: bool
) -> Iterator[tuple[str, int, int]]:
    """Cut a range of buckets into the stretches that the smallest table with the needed columns can answer.

    `is_coarse` says that nothing is needed of a thread but its sums over a day or more.
    """
    first_day, after_days = -(-first // BUCKETS_PER_DAY) * BUCKETS_PER_DAY, after // BUCKETS_PER_DAY * BUCKETS_PER_DAY
    has_summaries = is_hub(database)
    fine = "quarters" if has_summaries and {*needed} <= {"bucket", *TABLES["quarters"][1]} else "rollup"
    if fine == "rollup" and has_summaries and {*needed} <= {*TABLES["days"][1]} and first_day < after_days:
        yield from ((fine, first, first_day), ("days", first_day, after_days), (fine, after_days, after))
    elif fine == "rollup" and has_summaries and is_coarse and after - first >= BUCKETS_PER_DAY:
        yield "thread_days", first, after
    else:
        yield fine, first, after
