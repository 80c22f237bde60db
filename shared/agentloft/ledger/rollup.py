"""How calls add up into the rollup."""

from agentloft.core.calls import REPLAYED
from agentloft.ledger.database import Database, Parameters
from agentloft.ledger.summaries import EMPTY, is_hub, summarise

BUCKET_MILLISECONDS = 15 * 60 * 1000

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


def roll_up(database: Database, condition: str, parameters: Parameters, sign: int = 1) -> None:
    """Add the calls that meet a condition to the rollup or, with a sign of -1, take them out."""
    condition = f"{condition} AND {COUNTS}"
    signed_sums = ", ".join(f"{sign} * sum({each})" for each in SUMS.values())
    database.execute(
        f"""INSERT INTO rollup (bucket, thread, model, {", ".join(SUMS)})
            SELECT at / {BUCKET_MILLISECONDS}, thread, model, {signed_sums}
            FROM calls WHERE {condition} GROUP BY 1, 2, 3
            ON CONFLICT (bucket, thread, model)
            DO UPDATE SET {", ".join(f"{name} = rollup.{name} + excluded.{name}" for name in SUMS)}""",
        parameters,
    )
    if is_hub(database):
        as_rows = ", ".join(f"{sql} AS {name}" for name, sql in SUMS.items())
        rows = f"(SELECT at / {BUCKET_MILLISECONDS} AS bucket, thread, model, {as_rows} FROM calls WHERE {condition})"
        summarise(database, rows, parameters, sign)
    if sign < 0:
        database.execute(
            f"""DELETE FROM rollup WHERE {EMPTY}
                AND (bucket, thread) IN (SELECT at / {BUCKET_MILLISECONDS}, thread FROM calls WHERE {condition})""",
            parameters,
        )
