"""An event as a transcript entry. What is folded is only named here, and is read when somebody opens it."""

from agentloft.core.clock import moment_or_none
from agentloft.core.edits import Remark
from agentloft.core.model import Activity
from agentloft.core.text import one_line, printable
from agentloft.core.transcripts import FIRST_CUT, Entry, Part
from agentloft.sources.diffs import remarks_on
from agentloft.sources.events import (
    CommandOutput,
    Fork,
    Note,
    Prompt,
    Reply,
    SubagentStarted,
    Thought,
    ToolCall,
    ToolResult,
    TurnEnded,
)
from agentloft.sources.logs import Log
from agentloft.transcripts.markup import code_tree, diff_tree, markdown_tree
from agentloft.transcripts.passages import Passage, gist_of, passages
from agentloft.transcripts.session_finder import SessionFinder
from agentloft.transcripts.transcript import Item

LONGEST_REPLY = 16_000
LONGEST_PROMPT = 4_000
LONGEST_MESSAGE = 600
# The call alone tells these. The others may change with its result.
FOLDED_REMARKS: tuple[Remark, ...] = "delete", "move", "everywhere"


def entry_of(finder: SessionFinder, log: Log, item: Item) -> Entry:
    key, at, event = item.key, moment_or_none(item.at), item.event
    match event:
        case Prompt():
            return Entry(key, "prompt", at, part=part_of(passages(event)[0], LONGEST_PROMPT))
        case Reply():
            return Entry(key, "reply", at, part=part_of(passages(event)[0], LONGEST_REPLY))
        case Thought():
            return Entry(key, "thought", at, one_line(event.text).replace("**", ""))
        case Note():
            return Entry(key, "note", at, one_line(event.text))
        case ToolCall(action=action):
            text, activity = gist_of(event), Activity(action.kind, action.target)
            said = {remark for change in event.changes for remark in remarks_on(change)}
            entry = Entry(key, "tool", at, text, tool_id=event.id, tool=one_line(event.name), activity=activity)
            entry.remarks = [each for each in FOLDED_REMARKS if each in said]
            return entry
        case CommandOutput():
            return Entry(key, "result", at, one_line(event.text), failed=event.failed)
        case Fork():
            return Entry(key, "fork", at, failed=event.is_missing, child=event.origin)
        case ToolResult():
            return Entry(key, "result", at, tool_id=event.id, failed=event.failed)
        case SubagentStarted():
            child = finder.subagent_id(log, event.child or "")
            return Entry(key, "subagent", at, one_line(event.label or ""), tool_id=event.tool_id, child=child)
        case TurnEnded():
            return Entry(key, "stop", at, one_line(event.message or "", LONGEST_MESSAGE), outcome=event.outcome)
    return Entry(key, "compaction", at)


def part_of(passage: Passage, limit: int = FIRST_CUT) -> Part:
    shown = passage.text[:limit]
    cut, text = len(passage.text) - len(shown), printable(shown).strip("\n")
    match passage.kind:
        case "markdown":
            body = markdown_tree(text)
        case "diff":
            body = diff_tree(text) if text else []
        case _:
            body = code_tree(text, passage.language)
    return Part(passage.kind, passage.title and one_line(passage.title, 400), body, cut, list(passage.remarks))
