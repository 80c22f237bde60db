"""One answer to a search: the sessions are gone through backward, the last active first, for a moment at a time.

What the index covers of a log is looked up there, and the rest is read from the log. So the hits are the same however
far the index has come. Each answer carries a cursor: nothing is kept, and a search ends when nobody asks on.
"""

import contextlib
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from agentloft.core.errors import InputError
from agentloft.core.files import file_stamp
from agentloft.core.transcripts import Findings, Hit, Search, SessionHits
from agentloft.core.user_messages import message
from agentloft.ledger.sessions import Place, latest_active
from agentloft.search.index import KEYS_PER_LOG, Coverage, Index
from agentloft.search.index_file import IndexFile, UnusableIndexError
from agentloft.search.line_filter import LineFilter
from agentloft.search.texts import Searchable, phrase_of, searchables
from agentloft.sources.logs import Log, UnreadableLogError, faults_named
from agentloft.transcripts.session_finder import SessionFinder, parse_place, spell_place, whole_number
from agentloft.transcripts.transcript import Transcript

SECONDS_PER_ANSWER = 0.1
# Each answer first lists the logs. With more than these it takes longer, or it would do little else.
USUAL_LOGS = 5000
HITS_PER_ANSWER = 30
# So that one long session does not bury the others.
HITS_PER_SESSION = 3
WINDOW_BYTES = 512_000


@dataclass(slots=True)
class SearchPosition:
    """How far back one log has been searched."""

    place: Place
    windows: int = 0
    # All from this offset on has been searched.
    offset: int = KEYS_PER_LOG
    hits: int = 0

    @classmethod
    def parse(cls, cursor: str) -> "SearchPosition":
        windows, offset, hits, place = [*cursor.split(" ", 3), "", "", ""][:4]
        end = min(whole_number(offset), KEYS_PER_LOG)
        return cls(parse_place(place), whole_number(windows), end, whole_number(hits))

    def cursor(self) -> str:
        return f"{self.windows} {self.offset} {self.hits} {spell_place(self.place)}"


def check_text(text: str) -> None:
    if not phrase_of(text):
        raise InputError(message("search.empty", "There is nothing to search for. Give some text."))


@dataclass
class Searcher:
    finder: SessionFinder
    # All that there are, by id.
    logs: Mapping[str, Log]
    file: IndexFile

    def search(self, query: Search, places: list[Place] | None = None) -> Findings:
        """`places` are the logs to go through, if not those of the query's own filters."""
        check_text(query.text)
        if query.session:
            places = [(0, query.session)]
        elif places is None:
            places = latest_active(self.finder.database, query.source, query.project)
        if self.file.is_intact():
            with contextlib.suppress(UnusableIndexError), self.file.reading() as database:
                return _Pass(self, query, Index(database)).findings(places)
        return _Pass(self, query, None).findings(places)


class _Pass:
    def __init__(self, searcher: Searcher, query: Search, index: Index | None) -> None:
        self._finder, self._logs, self._query, self._index = searcher.finder, searcher.logs, query, index
        self._wanted = phrase_of(query.text)
        self._filter = LineFilter(self._wanted)
        self._covered = index.coverage() if index else {}
        self._chunks = index.likely_chunks(self._wanted) if index else []
        self._likely_logs = {key // KEYS_PER_LOG for key in self._chunks}
        self._deadline = time.monotonic() + SECONDS_PER_ANSWER * max(1, len(self._logs) / USUAL_LOGS)
        self._hits: dict[str, list[Hit]] = {}
        self._count = 0
        self._cut_short: set[str] = set()

    def findings(self, places: list[Place]) -> Findings:
        waiting, resumed, cursor = places, None, None
        if self._query.cursor:
            resumed = SearchPosition.parse(self._query.cursor)
            waiting = [resumed.place, *(place for place in places if place < resumed.place)]
        searched = len(places) - len(waiting)
        for number, place in enumerate(waiting):
            if log := self._log_worth_searching(place[1]):
                position = resumed if resumed and number == 0 else SearchPosition(place)
                if number == 0 or not self._is_over():
                    self._go_through(log, position)
                if position.offset:
                    cursor = position.cursor()
                    break
            searched += 1
        sessions = self._finder.sessions(list(self._hits))
        found = [SessionHits(each, self._hits[each.id], each.id in self._cut_short) for each in sessions]
        return Findings(found, cursor, max(0, searched), len(places))

    def _is_over(self) -> bool:
        return self._count >= HITS_PER_ANSWER or time.monotonic() > self._deadline

    def _log_worth_searching(self, log_id: str) -> Log | None:
        log, known = self._logs.get(log_id), self._covered.get(log_id)
        if log is None or (known and known.number not in self._likely_logs and self._is_whole(log, known)):
            return None
        # Nobody may have noticed yet that it was deleted.
        return log if file_stamp(log.path) else None

    def _is_whole(self, log: Log, known: Coverage) -> bool:
        return known.is_whole(self._finder.sources[log.source], log)

    def _go_through(self, log: Log, position: SearchPosition) -> None:
        """Until the log is done, which leaves its offset at 0, or the answer is. An unreadable log has no hits."""
        known = self._covered.get(log.id)
        if not (known and self._is_whole(log, known)):
            try:
                with faults_named(log.path):
                    known = self._read_unindexed(log, known, position)
            except UnreadableLogError:
                position.offset = 0
        if known and self._index and position.offset:
            entries = self._index.entries_backward(known.number, self._chunks, position.offset)
            self._collect(entries, position, 0)

    def _read_unindexed(self, log: Log, known: Coverage | None, position: SearchPosition) -> Coverage | None:
        """Returns the part to look up next, if there is one and it has been reached."""
        source = self._finder.sources[log.source]
        with Transcript(source, log) as transcript:
            store = transcript.store
            known = known if known and known.is_start_of(source, log, store) else None
            indexed = known.position.offset if known else 0
            while position.offset > indexed:
                end = min(position.offset, store.end())
                start = min(end, max(indexed, store.start_of_last((position.windows + 1) * WINDOW_BYTES)))
                if not self._collect(reversed([*self._likely_entries(transcript, start, end)]), position, start):
                    return None
                position.windows += 1
                if position.offset > indexed and self._is_over():
                    return None
        return known

    def _likely_entries(self, transcript: Transcript, start: int, end: int) -> Iterator[Searchable]:
        for following, line in transcript.store.forward(start) if start < end else ():
            if self._filter.passes(line):
                yield from searchables(transcript.items_on(start, line))
            if following >= end:
                return
            start = following

    def _collect(self, entries: Iterable[Searchable], position: SearchPosition, start: int) -> bool:
        """Takes the hits among all the entries back to `start`. False if it stops before that."""
        session_id, first_offset = position.place[1], position.offset
        for entry in entries:
            if entry.offset < position.offset < first_offset and self._is_over():
                return False
            position.offset = entry.offset
            if hit := entry.hit(self._wanted):
                hits = self._hits.setdefault(session_id, [])
                if position.hits == HITS_PER_SESSION and not self._query.session:
                    self._cut_short.add(session_id)
                    position.offset = 0
                    return False
                hits.append(hit)
                position.hits += 1
                self._count += 1
        position.offset = start
        return True
