"""An open prompt as the API shows it: whole, and with nothing in it hidden."""

import functools
import json
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from agentloft.core.model import Candidate, FileDiff, Option, Question, Request, RequestKind
from agentloft.core.text import both_ends, spelt_out
from agentloft.live.prompts import OpenPrompt
from agentloft.live.session_state import OpenTool
from agentloft.sources.actions import LONGEST_DETAIL
from agentloft.sources.diffs import diff_of, remarks_on
from agentloft.sources.events import ToolCall

# In characters, of one call's text and diffs together. Every list of agents carries it.
LONGEST_REQUEST = 100_000
MOST_CANDIDATES = 20
# One argument says all that there is to approve of these.
PLAIN_KINDS = ("run", "read", "edit", "web", "ask")


class CallText(NamedTuple):
    text: str | None
    changes: list[FileDiff]
    questions: list[Question]
    cut: int


def request_of(prompt: OpenPrompt) -> Request:
    memory, calls, held = prompt.memory, prompt.calls[:MOST_CANDIDATES], prompt.held
    request = Request(memory.id, _kind(prompt), subagent=prompt.asker and prompt.asker.label)
    if held and held.request:
        request = replace(held.request, id=memory.id, subagent=request.subagent)
    elif prompt.text:
        request.text, request.cut = _limited(prompt.text.strip(), LONGEST_REQUEST)
        request.certain = memory.certain
    elif memory.certain and calls:
        _fill(request, calls[0].call, _text_of(calls[0].tool, calls[0].call.id))
    elif calls:
        for each in calls:
            name, text = spelt_out(each.call.name[:200]), _text_of(each.tool, each.call.id)
            request.candidates.append(Candidate(name, text.text or name, each.thread.label))
            request.cut += text.cut
        request.text = "\nor: ".join(candidate.text for candidate in request.candidates)
    # Nobody may allow what they have not been shown.
    if held and held.answerable and request.certain and not request.cut:
        request.answerable, request.handle = True, held.handle
    return request


def request_for(call: ToolCall, remarks: Sequence[str]) -> Request:
    """For a call as its agent has put it to us. It has no id yet."""
    request = Request("", "plan" if call.is_plan else "question" if call.asks_user else "permission")
    _fill(request, call, _call_text(call, remarks=remarks))
    return request


@functools.lru_cache(maxsize=64)
def detail_of(text: str) -> str:
    """Kept, because every change of any agent asks again."""
    return both_ends(text, LONGEST_DETAIL)


def _kind(prompt: OpenPrompt) -> RequestKind:
    is_plan = prompt.memory.certain and any(each.call.is_plan for each in prompt.calls)
    return "plan" if prompt.is_plan or is_plan else prompt.reason


def _fill(request: Request, call: ToolCall, text: CallText) -> None:
    request.tool = spelt_out(call.name[:200])
    request.text, request.changes, request.questions, request.cut = text
    request.options = [option.label for question in request.questions for option in question.options]
    request.certain = request.text is not None


@functools.lru_cache(maxsize=64)
def _text_of(tool: OpenTool, call_id: str) -> CallText:
    """Kept, because a diff is slow to make and a prompt can be open for hours."""
    return _call_text(next(each for each in (*tool.steps, tool.call) if each.id == call_id), tool.preface)


def _call_text(call: ToolCall, preface: str = "", remarks: Sequence[str] = ()) -> CallText:
    if call.is_plan:
        whole = (call.action.subject or preface).replace("\r\n", "\n")
    elif call.action.subject and call.action.kind in PLAIN_KINDS:
        whole = call.action.subject
    else:
        arguments = call.input if isinstance(call.input, str) else json.dumps(call.input, ensure_ascii=False)
        whole = f"{call.name} {arguments}"
    text, cut = _limited("\n# ".join([whole.strip(" \t\n"), *remarks]), LONGEST_REQUEST)
    changes, room = [], LONGEST_REQUEST - len(text)
    for change in call.changes:
        diff, left_out = _limited(diff_of(change), max(room, 0))
        moved_to = change.moved_to and spelt_out(change.moved_to)
        changes += [FileDiff(spelt_out(change.path), diff, moved_to, remarks_on(change))] if room > 0 else []
        room, cut = room - len(change.path) - len(diff), cut + left_out
    return CallText(text or None, changes, [*map(_spelt_question, call.questions)], cut)


def _limited(text: str, limit: int) -> tuple[str, int]:
    return spelt_out(text[:limit]), max(len(text) - limit, 0)


def _spelt_question(question: Question) -> Question:
    def spelt(text: str) -> str:
        return _limited(text, LONGEST_REQUEST // 10)[0]

    options = [Option(spelt(each.label), each.description and spelt(each.description)) for each in question.options]
    return Question(spelt(question.text), options, question.multiple)
