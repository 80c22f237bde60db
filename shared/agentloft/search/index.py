"""What the index holds.

A log's searchable entries are packed into chunks of a few thousand characters. Two FTS5 tables lead from a text to the
chunks that may hold it, and the entries themselves then say whether they do. `triples` knows where each three
characters stand, so it needs no words, and serves paths and Chinese alike. `pairs` is for shorter texts.
"""

import bisect
import sqlite3
import zlib
from collections.abc import Iterable, Iterator

import msgspec

from agentloft.core.calls import Position
from agentloft.core.files import file_stamp
from agentloft.search.texts import Searchable, folded
from agentloft.sources.logs import Log
from agentloft.sources.source import Source
from agentloft.sources.stores import Store

CHUNK_CHARACTERS = 4000
# A chunk's key is its log's number times this, plus the offset of its first line.
KEYS_PER_LOG = 2**40
PHRASE_CHARACTERS = 12
# Put between all characters, it makes a triple of each one and of each two.
SPACER = "\x01"


class Coverage(msgspec.Struct, array_like=True, gc=False):
    """How much of one log is in the index."""

    number: int
    reader_version: int
    stamp: str
    position: Position
    # The path and inode of each other file whose text is part of its transcript.
    earlier_files: dict[str, int]

    def is_whole(self, source: Source, log: Log) -> bool:
        return self.stamp == log.stamp and self._still_holds(source)

    def is_start_of(self, source: Source, log: Log, store: Store) -> bool:
        return self._still_holds(source) and store.continues(log, self.position)

    def _still_holds(self, source: Source) -> bool:
        for path, inode in self.earlier_files.items():
            if not (stamp := file_stamp(path)) or stamp[0] % 2**63 != inode:
                return False
        return self.reader_version == source.reader_version


_decode_coverage = msgspec.msgpack.Decoder(Coverage).decode
_decode_entries = msgspec.msgpack.Decoder(list[Searchable]).decode


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def coverage(self) -> dict[str, Coverage]:
        """By the id of each log."""
        rows = self._database.execute("SELECT id, CAST(coverage AS BLOB) FROM logs WHERE id NOTNULL")
        return {log_id: _decode_coverage(coverage or b"") for log_id, coverage in rows}

    def likely_chunks(self, wanted: str) -> list[int]:
        """The keys of all that hold a `folded` text, and of some others, in order."""
        spaced = SPACER.join(wanted).center(3, SPACER)
        table, phrases = ("pairs", [spaced]) if len(wanted) < 3 else ("triples", [*_phrases(wanted)])
        match = " ".join('"{}"'.format(phrase.replace('"', '""')) for phrase in phrases)
        # As one value, since Python takes longer over a row than SQLite takes to find it.
        keys = self._database.execute(f"SELECT json_group_array(rowid) FROM {table}(?)", [match]).fetchone()[0]
        return sorted(msgspec.json.decode(keys, type=list[int]))

    def entries_backward(self, log_number: int, chunks: list[int], end: int) -> Iterator[Searchable]:
        """Those before an offset, in those of the chunks that are this log's."""
        base = log_number * KEYS_PER_LOG
        for key in reversed(chunks[bisect.bisect_left(chunks, base) : bisect.bisect_left(chunks, base + end)]):
            yield from (entry for entry in reversed(self._entries(key)) if entry.offset < end)

    def new_log(self) -> int:
        """Its number. Until `cover` names it, it is a leftover."""
        return self._database.execute("INSERT INTO logs DEFAULT VALUES").lastrowid or 0

    def add(self, log_number: int, entries: Iterable[Searchable]) -> None:
        for chunk in _chunks(entries):
            key, packed = log_number * KEYS_PER_LOG + chunk[0].offset, zlib.compress(msgspec.msgpack.encode(chunk), 1)
            self._database.execute("INSERT INTO chunks VALUES (?, ?)", [key, packed])
            for table, text in _table_texts(chunk):
                self._database.execute(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", [key, text])

    def cover(self, log_id: str, coverage: Coverage) -> None:
        values = log_id, msgspec.msgpack.encode(coverage), coverage.number
        self._database.execute("UPDATE logs SET id = ?, coverage = ? WHERE number = ?", values)

    def drop(self, log_number: int) -> None:
        """No search finds its text any more. It is a leftover until it is erased."""
        self._database.execute("UPDATE logs SET id = NULL, coverage = NULL WHERE number = ?", [log_number])

    def leftovers(self) -> list[int]:
        return [number for (number,) in self._database.execute("SELECT number FROM logs WHERE id ISNULL ORDER BY 1")]

    def erase_leftovers(self) -> None:
        for number in (numbers := self.leftovers()):
            span = number * KEYS_PER_LOG, (number + 1) * KEYS_PER_LOG - 1
            for (key,) in self._database.execute("SELECT key FROM chunks WHERE key BETWEEN ? AND ?", span):
                for table, text in _table_texts(self._entries(key)):
                    sql = f"INSERT INTO {table} ({table}, rowid, text) VALUES ('delete', ?, ?)"
                    self._database.execute(sql, [key, text])
            self._database.execute("DELETE FROM chunks WHERE key BETWEEN ? AND ?", span)
            self._database.execute("DELETE FROM logs WHERE number = ?", [number])
        # FTS5 only notes a deletion. The text could be put together again until the table is rewritten.
        for table in ("triples", "pairs") if numbers else ():
            self._database.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

    def _entries(self, key: int) -> list[Searchable]:
        row = self._database.execute("SELECT CAST(entries AS BLOB) FROM chunks WHERE key = ?", [key]).fetchone()
        # A chunk that is missing is damage, as one that fails its checksum is.
        return _decode_entries(zlib.decompress(row[0] if row else b""))


def _phrases(text: str) -> Iterator[str]:
    """Pieces that overlap. Each triple costs a pass over its places, so a piece with no new one is left out."""
    seen: set[str] = set()
    for start in range(0, len(text) - 2, PHRASE_CHARACTERS - 2):
        piece = text[start : start + PHRASE_CHARACTERS]
        if not (triples := {piece[place : place + 3] for place in range(len(piece) - 2)}) <= seen:
            seen |= triples
            yield piece


def _chunks(entries: Iterable[Searchable]) -> Iterator[list[Searchable]]:
    """A line is never divided, so each chunk has an offset of its own."""
    chunk: list[Searchable] = []
    size = 0
    for entry in entries:
        if size >= CHUNK_CHARACTERS and entry.offset != chunk[-1].offset:
            yield chunk
            chunk, size = [], 0
        chunk.append(entry)
        size += sum(map(len, entry.texts))
    if chunk:
        yield chunk


def _table_texts(chunk: list[Searchable]) -> tuple[tuple[str, str], ...]:
    # No folded text has a line break, so no match runs from one text into the next.
    text = "\n".join(folded(text) for entry in chunk for text in entry.texts)
    return ("triples", text), ("pairs", SPACER.join(f"\n{text}\n"))
