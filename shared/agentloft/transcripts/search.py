"""Search without an index: the logs are read backward, the last active first, for a moment at a time.

Each answer carries a cursor, so nothing is kept between two queries, and a search ends when nobody asks on.
"""

import contextlib
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass

from agentloft.core.clock import moment_or_none
from agentloft.core.errors import InputError
from agentloft.core.text import printable
from agentloft.core.transcripts import EntryKind, Findings, Hit, Search, SessionHits
from agentloft.core.user_messages import message
from agentloft.ledger.sessions import Place, latest_active
from agentloft.sources.events import Prompt, Reply, ToolCall
from agentloft.sources.logs import UnreadableLogError
from agentloft.transcripts.line_filter import patterns_for
from agentloft.transcripts.passages import command_of
from agentloft.transcripts.session_finder import LogsByFile, SessionFinder, parse_place, spell_place, whole_number
from agentloft.transcripts.transcript import Item, Transcript

SECONDS_PER_ANSWER = 0.1
HITS_PER_ANSWER = 30
# So that one long session does not bury the others.
HITS_PER_SESSION = 3
WINDOW_BYTES = 512_000
CONTEXT_BEFORE, CONTEXT_AFTER = 40, 120


@dataclass
class SearchPosition:
    """How far back one log has been searched."""

    place: Place
    windows: int = 0
    # All from this offset on has been searched, once there has been a window.
    offset: int = 0
    hits: int = 0
    done: bool = False

    @classmethod
    def parse(cls, cursor: str) -> "SearchPosition":
        windows, offset, hits, place = [*cursor.split(" ", 3), "", "", ""][:4]
        return cls(parse_place(place), whole_number(windows), whole_number(offset), whole_number(hits))

    def cursor(self) -> str:
        return f"{self.windows} {self.offset} {self.hits} {spell_place(self.place)}"


def search(finder: SessionFinder, query: Search) -> Findings:
    if not query.text.strip():
        raise InputError(message("search.empty", "There is nothing to search for. Give some text."))
    places = [(0, query.session)] if query.session else latest_active(finder.database, query.source, query.project)
    waiting = places
    if query.cursor:
        resumed = SearchPosition.parse(query.cursor)
        waiting = [resumed.place, *(place for place in places if place < resumed.place)]
    scan = _Scan(finder, query)
    cursor, searched = None, len(places) - len(waiting)
    for number, place in enumerate(waiting):
        progress = resumed if query.cursor and number == 0 else SearchPosition(place)
        if number == 0 or not scan.is_over():
            scan.go_through(progress)
        if not progress.done:
            cursor = progress.cursor()
            break
        searched += 1
    sessions = finder.sessions(list(scan.hits))
    found = [SessionHits(session, scan.hits[session.id], session.id in scan.cut_short) for session in sessions]
    return Findings(found, cursor, max(0, searched), len(places))


class _Scan:
    def __init__(self, finder: SessionFinder, query: Search) -> None:
        self.hits: dict[str, list[Hit]] = {}
        self.cut_short: set[str] = set()
        self._finder = finder
        self._pattern = re.compile(re.escape(query.text), re.IGNORECASE)
        self._patterns = patterns_for(query.text)
        self._most_per_session = None if query.session else HITS_PER_SESSION
        self._deadline = time.monotonic() + SECONDS_PER_ANSWER
        self._logs_by_file: LogsByFile = {}
        self._count = 0

    def is_over(self) -> bool:
        return self._count >= HITS_PER_ANSWER or time.monotonic() > self._deadline

    def go_through(self, progress: SearchPosition) -> None:
        """A log that is gone or unreadable has no hits."""
        with contextlib.suppress(UnreadableLogError):
            if log := self._finder.log(progress.place[1], self._logs_by_file):
                with Transcript(self._finder.sources[log.source], log) as transcript:
                    while not progress.done:
                        self._search_window(transcript, progress)
                        if self.is_over():
                            return
        progress.done = True

    def _search_window(self, transcript: Transcript, progress: SearchPosition) -> None:
        store, session_id = transcript.store, progress.place[1]
        end = progress.offset if progress.windows else store.end()
        progress.windows += 1
        progress.offset = start = min(end, store.start_of_last(progress.windows * WINDOW_BYTES))
        progress.done = start == 0
        for offset, line in reversed(list(self._likely_lines(transcript, start, end))):
            for hit in filter(None, map(self._hit, reversed(transcript.items_on(offset, line)))):
                self.hits.setdefault(session_id, [])
                if progress.hits == self._most_per_session:
                    self.cut_short.add(session_id)
                    progress.done = True
                    return
                self.hits[session_id].append(hit)
                progress.hits += 1
                self._count += 1

    def _likely_lines(self, transcript: Transcript, start: int, end: int) -> Iterator[tuple[int, bytes]]:
        patterns = self._patterns
        for following, line in transcript.store.forward(start) if start < end else ():
            lowered = line.lower()
            for pattern in patterns:
                if pattern in lowered:
                    yield start, line
                    break
            if following >= end:
                return
            start = following

    def _hit(self, item: Item) -> Hit | None:
        kind, texts = _searchable(item)
        for text in texts:
            if match := self._pattern.search(text):
                start, end = match.span()
                before = "…" * (start > CONTEXT_BEFORE) + text[max(0, start - CONTEXT_BEFORE) : start]
                after = text[end : end + CONTEXT_AFTER] + "…" * (len(text) > end + CONTEXT_AFTER)
                return Hit(item.key, kind, moment_or_none(item.at), *map(_on_one_line, (before, match[0], after)))
        return None


def _searchable(item: Item) -> tuple[EntryKind, list[str]]:
    match item.event:
        case Prompt(text=text):
            return "prompt", [text]
        case Reply(text=text):
            return "reply", [text]
        case ToolCall(action=action) as call:
            return "tool", [action.detail or "", command_of(call) if action.kind == "run" else ""]
    return "note", []


def _on_one_line(text: str) -> str:
    return re.sub(r"\s+", " ", printable(text))
