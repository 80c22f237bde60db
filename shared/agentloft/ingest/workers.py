"""The usage pass over many logs: in this process, or in workers that exit when they are done."""

import gc
import os
import signal
from collections.abc import Generator, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import msgspec

from agentloft.core.calls import Batch, Cursor, Position
from agentloft.core.errors import UnavailableError
from agentloft.core.files import file_stamp
from agentloft.core.system.spawning import CAN_FORK, safe_imports, widen_pipe
from agentloft.core.user_messages import Message, message, message_of
from agentloft.sources.batches import read_batches
from agentloft.sources.logs import Log, UnreadableLogError, faults_named
from agentloft.sources.source import Source

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

WORKER_NICENESS = 5
MOST_WORKERS = 4
# Lets a worker read on while the ledger commits.
PIPE_BYTES = 1024 * 1024
# Each message wakes the parent, which takes a core from a worker.
BYTES_PER_MESSAGE = 100_000
OBJECTS_PER_COLLECTION = 100_000
JOBS_PER_PARCEL = 100


class Job(msgspec.Struct):
    log: Log
    cursor: Cursor
    # How far the log has been read at other locations.
    elsewhere: dict[str, Position]
    # True if an older reader read it, so that it is read from its start.
    is_outdated: bool

    @property
    def size(self) -> int:
        """About how many bytes there are to read."""
        log, position = self.log, self.cursor.position
        appended = not self.is_outdated and log.inode == position.inode and log.size > position.size
        return max(0, log.size - position.offset if appended else log.size) * log.bytes_per_unit


class ReadResult(msgspec.Struct, array_like=True):
    location: str
    batch: Batch | None = None
    problem: Message | None = None
    # The job's size, on its last reading.
    size: int = 0


def read_here(sources: Mapping[str, Source], jobs: Iterable[Job]) -> Generator[ReadResult]:
    for job in jobs:
        location = job.log.location
        try:
            with faults_named(job.log.path):
                for batch in read_batches(sources[job.log.source], job.log, job.cursor, job.elsewhere):
                    yield ReadResult(location, batch, size=job.size if batch.after.stamp else 0)
        except UnreadableLogError as error:
            # A log that was deleted meanwhile is nobody's problem.
            yield ReadResult(location, problem=message_of(error) if file_stamp(job.log.path) else None, size=job.size)


def read_in_workers(sources: Mapping[str, Source], jobs: list[Job]) -> Generator[ReadResult]:
    import multiprocessing
    from multiprocessing.connection import wait

    context: Any = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    workers: dict[Any, Any] = {}
    decode = msgspec.msgpack.Decoder(list[ReadResult]).decode
    # Calls make no cycles, and the collector would copy every shared page into each worker.
    gc.freeze()
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        for share in _shares(jobs, min(os.cpu_count() or 1, MOST_WORKERS)):
            receiver, sender = context.Pipe(duplex=False)
            widen_pipe(sender.fileno(), PIPE_BYTES)
            worker = context.Process(target=_work, args=(sources, share, sender, [*workers, receiver]), daemon=True)
            with safe_imports():
                worker.start()
            sender.close()
            workers[receiver] = worker
        while workers:
            ready: list[Any] = wait(list(workers))
            for receiver in ready:
                try:
                    yield from decode(receiver.recv_bytes())
                except (EOFError, OSError):
                    worker = workers.pop(receiver)
                    worker.join()
                    receiver.close()
                    if worker.exitcode:
                        raise UnavailableError(
                            message("history.workerDied", "A process that was reading logs died. Try again.")
                        ) from None
    finally:
        gc.set_threshold(*thresholds)
        for worker in workers.values():
            worker.kill()
            worker.join()


def _shares(jobs: list[Job], count: int) -> list[list[bytes]]:
    """Equal in bytes, each still newest first. Pickled, since a worker copies each page whose objects it touches."""
    import pickle

    shares: list[list[Job]] = [[] for _ in range(count)]
    loads = [0] * count
    for job in jobs:
        lightest = loads.index(min(loads))
        shares[lightest].append(job)
        loads[lightest] += job.size
    return [
        [pickle.dumps(share[start : start + JOBS_PER_PARCEL]) for start in range(0, len(share), JOBS_PER_PARCEL)]
        for share in shares
        if share
    ]


def _work(
    sources: Mapping[str, Source], share: list[bytes], sender: "Connection", inherited: "list[Connection]"
) -> None:
    import pickle

    # With the parent as the pipe's only reader, its death ends this worker at the next write.
    for receiver in inherited:
        receiver.close()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # All that the workers read must pass through the parent, so it goes first.
    os.nice(WORKER_NICENESS)
    held, size = [], 0
    for reading in read_here(sources, (job for parcel in share for job in pickle.loads(parcel))):
        held.append(msgspec.Raw(msgspec.msgpack.encode(reading)))
        if (size := size + len(held[-1])) >= BYTES_PER_MESSAGE:
            sender.send_bytes(msgspec.msgpack.encode(held))
            held, size = [], 0
    sender.send_bytes(msgspec.msgpack.encode(held))
