"""Brings the index up to date with the logs. It also runs as a process of its own, which then exits.

That process prints its failure, if there is one, as JSON.
"""

import contextlib
import os
import sys
import time
from collections.abc import Iterator, Mapping

import msgspec

from agentloft.core.calls import Position
from agentloft.core.errors import AgentloftError
from agentloft.core.system.locks import take_lock
from agentloft.core.system.paths import Paths
from agentloft.core.system.spawning import end_with_parent
from agentloft.core.text import encodable
from agentloft.core.user_messages import message_of
from agentloft.ingest.backfill import NICENESS
from agentloft.ingest.listing import find_logs
from agentloft.live.log_index import LogIndex
from agentloft.search.index import Coverage, Index
from agentloft.search.index_file import IndexFile, UnusableIndexError
from agentloft.search.texts import Searchable, searchables
from agentloft.sources.logs import Log, UnreadableLogError, faults_named
from agentloft.sources.registry import load_sources
from agentloft.sources.source import Source
from agentloft.transcripts.transcript import Transcript

# A search uses only what has been committed.
SECONDS_PER_COMMIT = 1.0
# The argument of a process that ends with its parent, and waits for another writer to finish.
FOR_A_SERVICE = "--for-a-service"
SERVICE_PATIENCE = 600


def update_index(file: IndexFile, sources: Mapping[str, Source], logs: Mapping[str, Log]) -> None:
    """For the holder of the file's lock. `logs` are all that there are, by id. The newest are added first."""
    with file.writing() as database:
        index, committed_at = Index(database), time.monotonic()
        covered = index.coverage()
        for gone in covered.keys() - logs.keys():
            index.drop(covered[gone].number)
        index.erase_leftovers()
        for log in sorted(logs.values(), key=lambda each: -each.modified):
            with contextlib.suppress(UnreadableLogError, OSError):  # it stays out, and each search tries to read it
                _update_log(index, sources[log.source], log, covered.get(log.id))
            if time.monotonic() - committed_at > SECONDS_PER_COMMIT:
                database.commit()
                committed_at = time.monotonic()
                if not file.exists():
                    return
                file.check_room()
        index.erase_leftovers()
        database.commit()


def unindexed_bytes(file: IndexFile, sources: Mapping[str, Source], logs: Mapping[str, Log]) -> int | None:
    """About how much an update would read or erase. None if it has nothing to do."""
    covered, has_leftovers = None, False
    with contextlib.suppress(UnusableIndexError), file.reading() as database:
        if file.is_intact():
            covered, has_leftovers = Index(database).coverage(), bool(Index(database).leftovers())
    if covered is None:
        return sum(log.size * log.bytes_per_unit for log in logs.values())
    sizes, erases = [], bool(covered.keys() - logs.keys())
    for log in logs.values():
        if not (known := covered.get(log.id)) or not known.is_whole(sources[log.source], log):
            grew = known and known.position.inode == log.inode and known.position.size < log.size
            sizes.append((log.size - (known.position.size if known and grew else 0)) * log.bytes_per_unit)
            erases |= bool(known and not grew)
    # However little is erased, the whole file is rewritten.
    sizes += [file.size()] if erases or has_leftovers else []
    return sum(sizes) if sizes else None


def _update_log(index: Index, source: Source, log: Log, known: Coverage | None) -> None:
    with faults_named(log.path):
        earlier_files = {encodable(each.path): each.inode for each in source.earlier_logs(log)}
    # An earlier file may come after its heir, as when a folder is synced.
    has_same_start = known and known.earlier_files == earlier_files
    if known and has_same_start and known.is_whole(source, log):
        return
    if known:
        index.drop(known.number)
    with contextlib.ExitStack() as stack:
        with faults_named(log.path):
            transcript = stack.enter_context(Transcript(source, log))
            known = known if known and has_same_start and known.is_start_of(source, log, transcript.store) else None
        number, position = (known.number, known.position) if known else (index.new_log(), Position())
        coverage = Coverage(number, source.reader_version, log.stamp, position, earlier_files)
        index.add(number, _read_on(transcript, coverage))
        index.cover(log.id, coverage)


def _read_on(transcript: Transcript, coverage: Coverage) -> Iterator[Searchable]:
    """The entries after its position, which is then moved past them."""
    offset = coverage.position.offset
    with faults_named(transcript.log.path):
        for end, line in transcript.store.forward(offset):
            yield from searchables(transcript.items_on(offset, line))
            offset = end
        coverage.position = transcript.store.position(transcript.log, offset)


def main() -> None:
    os.nice(NICENESS)
    if is_for_service := FOR_A_SERVICE in sys.argv:
        end_with_parent()
    file, logs = IndexFile(Paths.from_environment()), LogIndex(load_sources())
    try:
        if lock := take_lock(file.lock, SERVICE_PATIENCE * is_for_service):
            with lock:
                logs.take_listing(find_logs(logs.sources.values())[0])
                update_index(file, logs.sources, logs.logs)
    except (AgentloftError, OSError) as error:
        sys.stdout.buffer.write(msgspec.json.encode(message_of(error)))


if __name__ == "__main__":
    main()
