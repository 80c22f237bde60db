"""The little of a live agent that its spells are made from. No command, path, question or plan gets past here."""

import functools

from agentloft.core.calls import short_hash
from agentloft.core.model import Agent, Request, Status
from agentloft.core.text import one_line
from agentloft.core.waits import Cause, State
from agentloft.live.liveness import LiveSession
from agentloft.live.prompts import OpenPrompt
from agentloft.sources.events import ToolCall
from agentloft.waits.command_words import LONGEST_READ, first_words
from agentloft.waits.spells import AgentState, Owner, Prompt

STATES: dict[Status, State] = {
    "working": "working",
    "blocked": "blocked",
    "waiting": "idle",
    "rate_limited": "idle",
    "error": "idle",
}
LONGEST_TOOL = 80
MOST_SUBJECTS = 4

# A prompt can be open for hours, and is looked at every few seconds.
_first_words = functools.lru_cache(maxsize=128)(first_words)


def agent_state(session: LiveSession, agent: Agent, now: float) -> AgentState:
    owner = Owner(agent.id, agent.label, agent.project, agent.folder)
    prompt, request = session.result.prompt, agent.request
    if not (prompt and request):
        # Its signal is lost in the middle of a prompt, which the log alone takes for work.
        unseen = session.observation.prompt
        is_in_doubt = unseen and session.state.active_at <= unseen.opened_at + 1
        return AgentState(owner, None if is_in_doubt else STATES[agent.status], session.observation.changes[-1][1])
    memory = prompt.memory
    mark = short_hash(f"{memory.calls} {memory.since}") if memory.calls or (memory.is_first and memory.since) else None
    return AgentState(
        owner,
        "blocked",
        (prompt.since if memory.is_first else memory.opened_at) or now,
        Prompt(short_hash(request.id), mark, _cause(prompt, request), bool(agent.inferred)),
        is_vouched=not agent.inferred and bool(memory.since or memory.calls or prompt.held),
        is_settling=prompt.is_settling(now),
    )


def _cause(prompt: OpenPrompt, request: Request) -> Cause:
    if request.kind != "permission":
        return Cause(request.kind)
    held = prompt.held if prompt.held and prompt.held.request else None
    if held or prompt.text:
        command = request.text if prompt.text or (held and held.kind == "run") else None
        subjects = {_subject(command, request.tool or "")}
    else:
        subjects = {_subject_of(each.call) for each in prompt.calls}
    named = tuple(sorted(filter(None, subjects))[:MOST_SUBJECTS])
    # Whichever of two `npm test` it was, it was `npm test`.
    is_either = len(prompt.calls) > 1 and prompt.memory.knows_thread
    return Cause("permission", named, len(subjects) == len(named) == 1 and (request.certain or is_either))


def _subject_of(call: ToolCall) -> str:
    return _subject(call.action.subject if call.action.kind == "run" else None, call.name)


def _subject(command: str | None, tool: str) -> str:
    return (command and _first_words(command[:LONGEST_READ])) or one_line(tool, LONGEST_TOOL)
