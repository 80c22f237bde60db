"""A transcript as the page shows it. What is folded is only named here, and is read when somebody opens it."""

from agentloft.core.clock import moment_or_none
from agentloft.core.model import Activity
from agentloft.core.text import one_line, printable
from agentloft.core.transcripts import FIRST_CUT, PAGE_ENTRIES, Entry, Page, Part, ReadEntry, ReadEntryText, ReadPage
from agentloft.sources.events import Note, Prompt, Reply, SubagentStarted, Thought, ToolCall, ToolResult, TurnEnded
from agentloft.sources.logs import Log
from agentloft.transcripts.markup import code_tree, diff_tree, markdown_tree
from agentloft.transcripts.passages import Passage, gist_of, passages
from agentloft.transcripts.session_finder import SessionFinder, unknown_session
from agentloft.transcripts.transcript import Item, Transcript

LONGEST_REPLY = 16_000
LONGEST_PROMPT = 4_000
LONGEST_MESSAGE = 600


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
    entries = [_entry(finder, log, item) for item in stretch.items]
    return Page(entries, stretch.start, stretch.end, mark, stretch.end < last, moment_or_none(turn_at))


def read_entry(finder: SessionFinder, query: ReadEntry) -> list[Part]:
    with finder.transcript(query.id) as transcript:
        return [_part(passage, query.limit) for passage in passages(transcript.item(query.key).event)]


def read_entry_text(finder: SessionFinder, query: ReadEntryText) -> str:
    with finder.transcript(query.id) as transcript:
        return printable("\n\n".join(passage.text for passage in passages(transcript.item(query.key).event)))


def _entry(finder: SessionFinder, log: Log, item: Item) -> Entry:
    key, at, event = item.key, moment_or_none(item.at), item.event
    match event:
        case Prompt():
            return Entry(key, "prompt", at, part=_part(passages(event)[0], LONGEST_PROMPT))
        case Reply():
            return Entry(key, "reply", at, part=_part(passages(event)[0], LONGEST_REPLY))
        case Thought():
            return Entry(key, "thought", at, one_line(event.text).replace("**", ""))
        case Note():
            return Entry(key, "note", at, one_line(event.text))
        case ToolCall(action=action):
            text, activity = gist_of(event), Activity(action.kind, action.target)
            return Entry(key, "tool", at, text, tool_id=event.id, tool=one_line(event.name), activity=activity)
        case ToolResult():
            return Entry(key, "result", at, tool_id=event.id, failed=event.failed)
        case SubagentStarted():
            child = finder.subagent_id(log, event.child or "")
            return Entry(key, "subagent", at, one_line(event.label or ""), tool_id=event.tool_id, child=child)
        case TurnEnded():
            return Entry(key, "stop", at, one_line(event.message or "", LONGEST_MESSAGE), outcome=event.outcome)
    return Entry(key, "compaction", at)


def _part(passage: Passage, limit: int = FIRST_CUT) -> Part:
    shown = passage.text[:limit]
    cut, text = len(passage.text) - len(shown), printable(shown).strip("\n")
    match passage.kind:
        case "markdown":
            body = markdown_tree(text)
        case "diff":
            body = diff_tree(text)
        case _:
            body = code_tree(text, passage.language)
    return Part(passage.kind, passage.title and one_line(passage.title, 400), body, cut)
