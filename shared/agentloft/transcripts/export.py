"""A session as a Markdown document, a stretch at a time."""

import re
from collections.abc import Iterator

from agentloft.core.clock import moment
from agentloft.core.cost_text import cost_text
from agentloft.core.text import one_line, printable
from agentloft.core.transcripts import Excerpt, Export, Session
from agentloft.sources.events import (
    CommandOutput,
    Compaction,
    Fork,
    Prompt,
    Reply,
    SubagentStarted,
    Thought,
    ToolCall,
    ToolResult,
    TurnEnded,
)
from agentloft.transcripts.outcomes import Outcomes
from agentloft.transcripts.passages import Passage, fork_text, passages
from agentloft.transcripts.session_finder import SessionFinder
from agentloft.transcripts.transcript import Item

ITEMS_PER_EXCERPT = 500
STOPS = {"interrupted": "Interrupted", "error": "Error", "rate_limited": "Rate limited"}
_FENCE = re.compile(r"^(`{3,}|~{3,})(.*)$", re.MULTILINE)


def export(finder: SessionFinder, query: Export) -> Excerpt:
    with finder.transcript(query.id) as transcript:
        stretch = transcript.after(query.after, ITEMS_PER_EXCERPT)
        goes_on = query.after < stretch.end < transcript.end()
        outcomes = Outcomes(stretch.items)
        outcomes.read_on(transcript, stretch.end)
    blocks = list(_heading(finder.describe(query.id).session)) if query.after == 0 else []
    placed = {*query.written, *outcomes.keys()}
    for item in stretch.items:
        if item.key not in placed:
            blocks += _blocks(item, outcomes.of(item))
    written = sorted(placed - {item.key for item in stretch.items})
    markdown = printable("".join(f"{block}\n\n" for block in blocks))
    return Excerpt(markdown, stretch.end if goes_on else None, written)


def whole_export(finder: SessionFinder, session_id: str) -> Iterator[str]:
    excerpt = Excerpt("", 0, [])
    while excerpt.next is not None:
        excerpt = export(finder, Export(session_id, excerpt.next, excerpt.written))
        yield excerpt.markdown


def _heading(session: Session) -> Iterator[str]:
    yield f"# {_literal(session.title or session.short_id)}"
    facts = {
        "Session": session.id,
        "Folder": session.folder,
        "Started": session.started_at and session.started_at.astimezone().isoformat(timespec="seconds"),
        "Cost": cost_text(session.cost, session.unpriced_tokens, session.output_is_floor),
    }
    yield "\n".join(f"- {name}: {_literal(value)}" for name, value in facts.items() if value)


def _blocks(item: Item, outcomes: list[Item]) -> Iterator[str]:
    """What the harness injected is left out."""
    match event := item.event:
        case Prompt():
            yield "## Prompt" + (f", {moment(item.at).astimezone():%Y-%m-%d %H:%M}" if item.at else "")
            yield _quoted(event.text)
        case Reply():
            yield _with_fences_closed(event.text.strip())
        case Thought():
            yield _quoted(f"*Reasoning*\n\n{event.text}")
        case ToolCall():
            yield f"**{_literal(event.name)}**"
            yield from map(_fenced, passages(event))
            for each in outcomes:
                yield from _result(each.event) if isinstance(each.event, ToolResult) else _blocks(each, [])
        case CommandOutput():
            yield from _result(event)
        case ToolResult():
            yield from _result(event, " (an earlier call)")
        case SubagentStarted():
            yield f"*Subagent {_literal(event.child or '')}*"
        case TurnEnded():
            yield f"**{STOPS[event.outcome]}.** {_literal(event.message or '')}".rstrip()
        case Fork():
            yield f"---\n\n*{_literal(fork_text(event))}*"
        case Compaction():
            yield "---\n\n*The conversation was compacted.*"


def _result(result: ToolResult, whose: str = "") -> Iterator[str]:
    if result.text:
        yield f"{'Failed' if result.failed else 'Result'}{whose}:"
        yield from map(_fenced, passages(result))
    elif result.failed:
        yield f"Failed{whose}."


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&]", r"\\\g<0>", one_line(text, 1000))


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in printable(text).strip().split("\n"))


def _fenced(passage: Passage) -> str:
    text = printable(passage.text).strip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    title = f"{_literal(passage.title)}\n\n" if passage.title else ""
    return f"{title}{fence}{'diff' if passage.kind == 'diff' else passage.language}\n{text}\n{fence}"


def _with_fences_closed(markdown: str) -> str:
    """A reply that was cut off inside a code block would swallow the rest of the document."""
    opened = ""
    for fence, rest in _FENCE.findall(markdown):
        if not opened and "`" not in rest:
            opened = fence
        elif opened and fence.startswith(opened) and not rest.strip():
            opened = ""
    return f"{markdown}\n{opened}" if opened else markdown
