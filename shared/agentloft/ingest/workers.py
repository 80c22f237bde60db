"""The usage pass over many logs: in this process, or in workers that exit when they are done."""

import gc
import os
import signal
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import msgspec

from agentloft.core.calls import Batch, Cursor, Position
from agentloft.core.errors import UnavailableError
from agentloft.core.files import file_stamp
from agentloft.core.system.disk import read_ahead
from agentloft.core.system.forking import CAN_FORK
from agentloft.core.system.spawning import safe_imports, widen_pipe
from agentloft.core.user_messages import Message, message, message_of
from agentloft.sources.batches import read_batches
from agentloft.sources.logs import Log, UnreadableLogError, faults_named
from agentloft.sources.source import Source

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

WORKER_NICENESS = 10
MOST_WORKERS = 4
PIPE_BYTES = 1024 * 1024
# Each message wakes the parent, which takes a core from a worker.
BYTES_PER_MESSAGE = 100_000
# Lets a worker read on while the ledger commits.
MOST_WAITING_MESSAGES = 30
# Calls make no cycles.
OBJECTS_PER_COLLECTION = 200_000
# A parcel's number is one byte, so that no two workers can each take a part of it.
MOST_PARCELS = 256


class Job(msgspec.Struct):
    log: Log
    cursor: Cursor
    # How far the log has been read at other locations.
    elsewhere: dict[str, Position]
    # True if an older reader read it, so that it is read from its start.
    is_outdated: bool

    @property
    def start(self) -> int:
        """Where reading is likely to begin."""
        log, position = self.log, self.cursor.position
        appended = not self.is_outdated and log.inode == position.inode and log.size > position.size
        return position.offset if appended else 0

    @property
    def size(self) -> int:
        """About how many bytes there are to read."""
        return max(0, self.log.size - self.start) * self.log.bytes_per_unit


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
    parcels = _parcels(jobs)
    # Each worker takes the next number when it is free, so that all end together.
    numbers, dealer = context.Pipe(duplex=False)
    with dealer:
        os.write(dealer.fileno(), bytes(range(len(parcels))))
    # The collector would copy every shared page into each worker.
    gc.freeze()
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        for _ in range(min(os.cpu_count() or 1, MOST_WORKERS, len(parcels))):
            receiver, sender = context.Pipe(duplex=False)
            widen_pipe(sender.fileno(), PIPE_BYTES)
            arguments = sources, parcels, numbers, sender, [*workers, receiver]
            worker = context.Process(target=_work, args=arguments, daemon=True)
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
        numbers.close()
        for worker in workers.values():
            worker.kill()
            worker.join()


def _parcels(jobs: list[Job]) -> list[bytes]:
    """About equal in bytes, and in the same order. Pickled, so that a worker copies only those that it takes."""
    import pickle

    parcels: dict[int, list[Job]] = defaultdict(list)
    total, before = sum(job.size + 1 for job in jobs), 0
    for job in jobs:
        parcels[before * MOST_PARCELS // total].append(job)
        before += job.size + 1
    return [pickle.dumps(parcel) for parcel in parcels.values()]


def _work(
    sources: Mapping[str, Source],
    parcels: list[bytes],
    numbers: "Connection",
    sender: "Connection",
    inherited: "list[Connection]",
) -> None:
    # With the parent as the pipe's only reader, its death ends this worker at the next write.
    for receiver in inherited:
        receiver.close()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # All that the workers read must pass through the parent, so it goes first.
    os.nice(WORKER_NICENESS)
    taken = iter(lambda: os.read(numbers.fileno(), 1), b"")
    readings = read_here(sources, (job for (number,) in taken for job in _opened(parcels[number])))
    _send_in_background(_messages(readings), sender)


def _opened(parcel: bytes) -> list[Job]:
    """Old logs are seldom in the page cache, so the disk fetches the later ones while we read the first."""
    import pickle

    jobs: list[Job] = pickle.loads(parcel)
    # A shared file may be a database, and closing it would release the locks that SQLite holds on it.
    read_ahead([(job.log.path, job.start, job.log.size - job.start) for job in jobs if not job.log.shared])
    return jobs


def _messages(readings: Iterable[ReadResult]) -> Iterator[bytes]:
    held, size = [], 0
    for reading in readings:
        held.append(msgspec.Raw(msgspec.msgpack.encode(reading)))
        if (size := size + len(held[-1])) >= BYTES_PER_MESSAGE:
            yield msgspec.msgpack.encode(held)
            held, size = [], 0
    yield msgspec.msgpack.encode(held)


def _send_in_background(messages: Iterable[bytes], sender: "Connection") -> None:
    from queue import Queue
    from threading import Thread

    waiting: Queue[bytes] = Queue(MOST_WAITING_MESSAGES)

    def send() -> None:
        try:
            while True:
                sender.send_bytes(waiting.get())
                waiting.task_done()
        finally:
            os._exit(1)  # or the worker would wait for ever

    Thread(target=send, daemon=True).start()
    for each in messages:
        waiting.put(each)
    waiting.join()
