"""Answers the page's requests for a transcript: a page of entries, or the whole of one entry."""

from agentloft.core.clock import moment_or_none
from agentloft.core.text import printable
from agentloft.core.transcripts import PAGE_ENTRIES, Page, Part, ReadEntry, ReadEntryText, ReadPage
from agentloft.sources.events import Edited
from agentloft.transcripts.edits import as_applied
from agentloft.transcripts.entries import entry_of, part_of
from agentloft.transcripts.matches import parts_showing
from agentloft.transcripts.passages import passages
from agentloft.transcripts.session_finder import SessionFinder, unknown_session
from agentloft.transcripts.transcript import Transcript


def read_page(finder: SessionFinder, query: ReadPage) -> Page:
    log = finder.log(query.id)
    if log is None:
        if not finder.remembers(query.id):
            raise unknown_session(query.id)
        return Page(deleted=True)
    with Transcript(finder.sources[log.source], log) as transcript:
        last, turn_at = transcript.end(), None
        if query.after is None:
            stretch = transcript.before(last if query.before is None else min(query.before, last), PAGE_ENTRIES)
            turn_at = transcript.prompted_before(stretch.start)
        elif query.after > last or query.mark not in (None, transcript.store.mark(query.after)):
            return Page(rewritten=True)
        else:
            stretch = transcript.after(query.after, PAGE_ENTRIES)
        mark = transcript.store.mark(stretch.end)
    entries = [entry_of(finder, log, item) for item in stretch.items if not isinstance(item.event, Edited)]
    return Page(entries, stretch.start, stretch.end, mark, stretch.end < last, moment_or_none(turn_at))


def read_entry(finder: SessionFinder, query: ReadEntry) -> list[Part]:
    with finder.transcript(query.id) as transcript:
        event = as_applied(transcript, transcript.item(query.key))
    if query.find.strip():
        return parts_showing(event, query.find, query.limit)
    return [part_of(passage, query.limit) for passage in passages(event)]


def read_entry_text(finder: SessionFinder, query: ReadEntryText) -> str:
    with finder.transcript(query.id) as transcript:
        found = passages(as_applied(transcript, transcript.item(query.key)))
    return printable(
        "\n\n".join(f"{each.heading}\n{each.text}" if each.kind == "diff" else each.text for each in found)
    )
