"""The one function that records the logs' new calls in the ledger. Reading anything again is harmless."""

import contextlib
from collections.abc import Callable, Iterable, Mapping

from agentloft.core.calls import Batch, Cursor
from agentloft.core.plan_limits import newest_limits, remember_limits
from agentloft.core.user_messages import Message
from agentloft.ingest.listing import logs_in
from agentloft.ingest.workers import Job, ReadResult, read_here, read_in_workers
from agentloft.ledger.batches import record_batches
from agentloft.ledger.cursors import cursors_of, has_cursors, read_stamps
from agentloft.ledger.database import chunks
from agentloft.ledger.ledger import Ledger
from agentloft.sources.logs import Log
from agentloft.sources.source import Source

# Called with the bytes done, and the bytes to do in all.
Progress = Callable[[int, int], object]

# Above this, it pays to start worker processes.
BULK_BYTES = 16_000_000
# Each commit rewrites much of the index of keys, so a few large ones are far quicker than many small ones.
MOST_CALLS_PER_COMMIT = 50_000
FEWEST_CALLS_PER_COMMIT = 9_000
# Between those two, a commit is this part of what is committed or of what is left, whichever is less.
COMMIT_SHARE = 0.2
# A checkpoint is due when what is left has shrunk to this part.
CHECKPOINT_SHARE = 0.35
BATCHES_PER_COMMIT = 2_000
# A few at a time, or a service would have a long history's all in memory at once.
STAMPS_PER_QUERY = 100
ROUNDS = 5


def unread(ledger: Ledger, sources: Mapping[str, Source], logs: Iterable[Log]) -> list[Job]:
    """The logs that hold something new, or that an older reader read. The newest come first."""
    if not (by_location := {log.location: log for log in logs}):
        return []
    versions = {name: source.reader_version for name, source in sources.items()}
    jobs, is_new = [], not has_cursors(ledger.database)
    for locations in chunks(list(by_location), STAMPS_PER_QUERY):
        read = {} if is_new else read_stamps(ledger.database, versions, locations)
        for location in locations:
            if read.get(location) != (log := by_location[location]).stamp:
                version = versions[log.source]
                cursor, elsewhere = (Cursor(), {}) if is_new else cursors_of(ledger.database, location, log.id, version)
                jobs.append(Job(log, cursor, elsewhere, is_outdated=cursor.reader < version))
    return sorted(jobs, key=lambda job: -job.log.modified)


def is_bulk(jobs: list[Job]) -> bool:
    return sum(job.size for job in jobs) > BULK_BYTES


def catch_up(
    ledger: Ledger, sources: Mapping[str, Source], jobs: list[Job], progress: Progress | None = None
) -> dict[str, Message]:
    """Record all that is new in these logs. Returns, by location, why any could not be read.

    Bulk work forks, so a process that has threads must hand it to `backfill.py`.
    """
    problems: dict[str, Message] = {}
    if is_bulk(jobs):
        ledger.prices.catalogs.prepare()
    for _ in range(ROUNDS):
        if not jobs:
            break
        bulk = is_bulk(jobs)
        with (
            ledger.database.in_bulk() if bulk else contextlib.nullcontext(),
            contextlib.closing((read_in_workers if bulk else read_here)(sources, jobs)) as readings,
        ):
            refused = _record(ledger, readings, sum(job.size for job in jobs), progress, problems)
        # Another process moved these cursors meanwhile, though perhaps not as far as we would have.
        again = {job.log.path: sources[job.log.source] for job in jobs if job.log.location in refused}
        jobs = unread(ledger, sources, _logs_now(again))
    return problems


def _record(
    ledger: Ledger, readings: Iterable[ReadResult], total: int, progress: Progress | None, problems: dict[str, Message]
) -> set[str]:
    refused: set[str] = set()
    held: list[Batch] = []
    # All but the first are in bytes.
    calls, done, committed, left_at_checkpoint = 0, 0, 0, total
    for reading in readings:
        if reading.batch:
            held.append(reading.batch)
            calls += sum(len(group) for _, group in reading.batch.calls)
        if reading.problem:
            problems[reading.location] = reading.problem
        done += reading.size
        # The workers must not get far ahead, since nothing is left to read beside the last commits and checkpoint.
        left = total - done
        is_due = calls >= FEWEST_CALLS_PER_COMMIT and done - committed >= min(committed, left) * COMMIT_SHARE
        if is_due or calls >= MOST_CALLS_PER_COMMIT or len(held) >= BATCHES_PER_COMMIT:
            refused |= _commit(ledger, held)
            held, calls, committed = [], 0, done
            if left < left_at_checkpoint * CHECKPOINT_SHARE:
                ledger.database.checkpoint()
                left_at_checkpoint = left
        if progress:
            progress(done, total)
    return refused | _commit(ledger, held)


def _commit(ledger: Ledger, batches: list[Batch]) -> set[str]:
    for limits in newest_limits(each for batch in batches for each in batch.limits):
        with contextlib.suppress(OSError):  # on a full disk, the commit below says so
            remember_limits(ledger.paths, limits)
    return record_batches(ledger, batches) if batches else set()


def _logs_now(files: dict[str, Source]) -> list[Log]:
    return [log for path, source in files.items() for log in logs_in(source, [path], lambda _: None)]
