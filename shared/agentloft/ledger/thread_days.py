"""A hub's rollup by thread and UTC day, which spares a team's report from visiting every quarter of an hour.

A row repeats its thread's columns, and notes its first and last call. So it serves any span that holds both, in any
time zone. Only the few rows that a span's edge or a report's midnight cuts through are looked up in the rollup.
"""

from collections.abc import Collection

from agentloft.ledger.schema import THREAD_COLUMNS
from agentloft.ledger.summaries import BUCKETS_PER_DAY, SUMMED

DAY_MILLISECONDS = 86_400_000
_BUCKET = DAY_MILLISECONDS // BUCKETS_PER_DAY
_OF_THREAD = f"machine, {THREAD_COLUMNS}"


def into_thread_days(rows: str) -> str:
    """SQL that adds rows like those of the rollup, each with the times of its first and last call."""
    sums = ", ".join(f"sum({name}) AS {name}" for name in SUMMED)
    return f"""
        INSERT INTO thread_days (day, thread, model, first_at, last_at, {", ".join(SUMMED)}, {_OF_THREAD})
        SELECT by_day.*, {_OF_THREAD} FROM (
            SELECT bucket / {BUCKETS_PER_DAY}, thread, model, min(first_at), max(last_at), {sums}
            FROM {rows} GROUP BY 1, 2, 3
        ) AS by_day CROSS JOIN threads WHERE threads.id = thread
        ON CONFLICT (day, thread, model) DO UPDATE SET
            first_at = CASE WHEN excluded.first_at < thread_days.first_at
                       THEN excluded.first_at ELSE thread_days.first_at END,
            last_at = CASE WHEN excluded.last_at > thread_days.last_at
                      THEN excluded.last_at ELSE thread_days.last_at END,
            {", ".join(f"{name} = thread_days.{name} + excluded.{name}" for name in SUMMED)}"""


def overlapping(start: int, end: int, *, only_at_ends: bool = False) -> str:
    """SQL for the rows that may have calls from `start` to `end`."""
    first, last = start // DAY_MILLISECONDS, (end - 1) // DAY_MILLISECONDS
    days = f"day IN ({first}, {last})" if only_at_ends else f"day BETWEEN {first} AND {last}"
    return f"{days} AND last_at >= {start} AND first_at < {end}"


def rows_by_step(first: int, steps: range, needed: Collection[str], condition: str) -> str:
    """SQL for the buckets from `first` to the end of `steps`, as rows like those of the rollup.

    A row has the needed columns of its thread, and its bucket is the first of its step.
    `condition` only spares the look-up of rows that the caller will drop.
    """
    start, end = first * _BUCKET, steps.stop * _BUCKET

    def step_of(bucket: str) -> str:
        return f"({bucket} - {steps.start}) / {steps.step} * {steps.step} + {steps.start}"

    step = step_of(f"first_at / {_BUCKET}")
    is_whole = f"first_at >= {start} AND last_at < {end} AND last_at / {_BUCKET} < {step} + {steps.step}"
    # A single step can cut only the rows of its first and last day.
    may_be_cut = overlapping(start, end, only_at_ends=len(steps) == 1)
    kept = ", ".join(f"thread_days.{name}" for name in sorted({"subagent", *needed} - {"bucket"}))
    # `+ 0` has the index searched by the row's own times, and not by the whole span.
    return f"""(
        SELECT {step} AS bucket, {kept}, {", ".join(SUMMED)}
        FROM thread_days WHERE {overlapping(start, end)} AND {is_whole}
        UNION ALL
        SELECT {step_of("bucket")}, {kept}, {", ".join(f"rollup.{name}" for name in SUMMED)}
        FROM (SELECT * FROM thread_days WHERE {may_be_cut} AND NOT ({is_whole}) AND {condition}) AS thread_days
        CROSS JOIN rollup WHERE rollup.thread = thread_days.thread AND rollup.model = thread_days.model
        AND bucket BETWEEN first_at / {_BUCKET} AND last_at / {_BUCKET}
        AND bucket + 0 BETWEEN {first} AND {steps.stop - 1}
    ) AS spanned"""
