"""A hub's rollup by thread and UTC day, which spares a team's report from visiting every quarter of an hour.

A row repeats its thread's columns, and notes its first and last call. So it serves any span that holds both, in any
time zone. Only the few rows that a span's edge cuts through are looked up in the rollup.
"""

from collections.abc import Collection

from agentloft.ledger.database import Database, Parameters
from agentloft.ledger.schema import THREAD_COLUMNS
from agentloft.ledger.summaries import BUCKETS_PER_DAY, SUMMED

DAY_MILLISECONDS = 86_400_000
_BUCKET = DAY_MILLISECONDS // BUCKETS_PER_DAY
_OF_THREAD = f"machine, {THREAD_COLUMNS}"


def add_to_thread_days(database: Database, calls: str, parameters: Parameters) -> None:
    """`calls` is SQL for rows like those of the rollup, each with its time."""
    sums = ", ".join(f"sum({name}) AS {name}" for name in SUMMED)
    database.execute(
        f"""INSERT INTO thread_days (day, thread, model, first_at, last_at, {", ".join(SUMMED)}, {_OF_THREAD})
            SELECT added.*, {_OF_THREAD} FROM (
                SELECT at / {DAY_MILLISECONDS}, thread, model, min(at), max(at), {sums}
                FROM {calls} AS each_call GROUP BY 1, 2, 3
            ) AS added CROSS JOIN threads WHERE threads.id = thread
            ON CONFLICT (day, thread, model) DO UPDATE SET
                first_at = CASE WHEN excluded.first_at < thread_days.first_at
                           THEN excluded.first_at ELSE thread_days.first_at END,
                last_at = CASE WHEN excluded.last_at > thread_days.last_at
                          THEN excluded.last_at ELSE thread_days.last_at END,
                {", ".join(f"{name} = thread_days.{name} + excluded.{name}" for name in SUMMED)}""",
        parameters,
    )


def overlapping(start: int, end: int) -> str:
    """SQL for the rows that may have calls from `start` to `end`."""
    days = f"day BETWEEN {start // DAY_MILLISECONDS} AND {(end - 1) // DAY_MILLISECONDS}"
    return f"{days} AND last_at >= {start} AND first_at < {end}"


def rows_by_step(steps: range, first: int, needed: Collection[str]) -> str:
    """SQL for the buckets of some steps from `first` on, as rows like those of the rollup, with the needed columns of
    their threads. A row's bucket is the first of its step.
    """
    start, end = first * _BUCKET, steps.stop * _BUCKET

    def step_of(bucket: str) -> str:
        return f"({bucket} - {steps.start}) / {steps.step} * {steps.step} + {steps.start}"

    step = step_of(f"first_at / {_BUCKET}")
    is_whole = f"first_at >= {start} AND last_at < {end} AND last_at / {_BUCKET} < {step} + {steps.step}"
    kept = ", ".join(f"thread_days.{name}" for name in sorted({"subagent", *needed} - {"bucket"}))
    return f"""(
        SELECT {step} AS bucket, {kept}, {", ".join(SUMMED)}
        FROM thread_days WHERE {overlapping(start, end)} AND {is_whole}
        UNION ALL
        SELECT {step_of("bucket")}, {kept}, {", ".join(f"rollup.{name}" for name in SUMMED)}
        FROM thread_days CROSS JOIN rollup WHERE {overlapping(start, end)} AND NOT ({is_whole})
        AND rollup.thread = thread_days.thread AND rollup.model = thread_days.model
        AND bucket BETWEEN first_at / {_BUCKET} AND last_at / {_BUCKET} AND bucket + 0 BETWEEN {first} AND {steps.stop - 1}
    ) AS spanned"""
