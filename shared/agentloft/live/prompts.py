"""Whether a session has a prompt open, and whether it is still the same one. No I/O.

The first row that applies wins:

    a signal says blocked, and not for the user's own menu     that prompt
    a thread's next call is a question                         the question
    the turn ended on a plan that the agent offers to begin    the plan, inferred
    the signal cannot report prompts, but one must be open     a permission prompt, inferred

A signal changes a moment before its log does, and stays the same from one queued prompt to the next. So a prompt keeps
its calls until one of them moves, which ends it. Unless its call is obvious, it has none for a second, while the logs
and the process table catch up.
"""

import uuid
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, field

from agentloft.core.model import Reason
from agentloft.core.presence import Claim
from agentloft.live.waiting_calls import OpenCall, Thread, fresh_calls, likeliest_calls, open_calls, process_of

SETTLING_SECONDS = 1.0
# A call that needs no answer has started by then, and the watcher has seen its process.
STALLED_SECONDS = 2.0
# A dialog that opens this soon after the agent has started is its own, and not a menu.
STARTING_SECONDS = 3.0


class PromptMemory(Struct):
    """What makes a prompt the same one at the next look."""

    id: str
    opened_at: float
    # When the signal began to say blocked, if it tells.
    since: float | None
    # False if it follows another, with no change of the signal between them.
    is_first: bool
    calls: list[str] = field(default_factory=list)
    certain: bool = False
    # The calls of the prompt before it, whose results may not be logged yet.
    answered: list[str] = field(default_factory=list)


class OpenPrompt(NamedTuple):
    memory: PromptMemory
    reason: Reason
    since: float
    calls: Sequence[OpenCall] = ()
    # Where the signal or the log gives the request itself, and not as a call.
    text: str | None = None
    is_plan: bool = False
    asker: Thread | None = None
    inferred: bool = False

    def is_settling(self, now: float) -> bool:
        return not (self.calls or self.text) and now < self.memory.opened_at + STALLED_SECONDS


def open_prompt(
    threads: Sequence[Thread], last: PromptMemory | None, now: float, over_before: float
) -> OpenPrompt | None:
    """The session comes first, then its live subagents. What last moved before `over_before` is over."""
    session = threads[0]
    is_over = session.state.active_at < over_before
    if claim := next((each.claim for each in threads if each.claim and each.claim.state == "blocked"), None):
        is_starting = claim.since and claim.started_at and claim.since - claim.started_at < STARTING_SECONDS
        if not claim.may_be_menu or is_starting or (session.state.in_turn and not is_over):
            return _signalled(threads, claim, last, now)
    if is_over or (session.claim and session.claim.state not in (None, "busy")):
        threads = threads[1:]
    return _question(threads, last, now) or _plan(session, last, now, is_over) or _inferred(threads, last, now)


def _signalled(threads: Sequence[Thread], claim: Claim, last: PromptMemory | None, now: float) -> OpenPrompt:
    reason = claim.reason or "dialog"
    # A subagent without a signal of its own asks through its parent's.
    asking = [each for each in threads if (each.claim or threads[0].claim or claim).state == "blocked"]
    calls = open_calls(asking, claim.commands)
    if reason != "permission":
        calls = [each for each in calls if each.call.asks_user]
    if claim.detail or (reason == "dialog" and not calls):
        memory = _without_calls(last, claim.since, now, certain=bool(claim.detail))
        asker = next((each for each in threads[1:] if claim.asker and each.name == claim.asker), None)
        return OpenPrompt(memory, reason, claim.since or memory.opened_at, text=claim.detail, asker=asker)
    return _about(calls, asking, reason, claim.since, last, now)


def _question(threads: Sequence[Thread], last: PromptMemory | None, now: float) -> OpenPrompt | None:
    for thread in threads:
        calls = open_calls([thread], ())
        if calls and calls[0].call.asks_user and calls[0].evidence != "unlikely":
            return _about(calls[:1], [thread], "question", None, last, now)
    return None


def _plan(session: Thread, last: PromptMemory | None, now: float, is_over: bool) -> OpenPrompt | None:
    turn, plan = session.state.turn, session.state.offered_plan
    if not (plan and session.claim and turn and turn.ended_at and turn.outcome == "done") or is_over:
        return None
    memory = _without_calls(last, turn.ended_at, now, certain=True)
    # A user who puts the offer aside leaves no trace of that.
    return OpenPrompt(memory, "question", turn.ended_at, text=plan, is_plan=True, inferred=True)


def _inferred(threads: Sequence[Thread], last: PromptMemory | None, now: float) -> OpenPrompt | None:
    """A command that has a process is never taken to wait, however slow it is."""
    claim = next((each.claim for each in threads if each.claim and not each.claim.reports_prompts), None)
    if claim is None or claim.title_asks is False:
        return None
    tools = [(call, tool.at) for each in threads for tool in each.state.tools.values() for call in tool.steps]
    known = [process_of(call, at, claim.commands) for call, at in tools]
    unknown_since = max((each.seen_at for each in claim.commands if each not in known), default=0)
    calls = [each for each in open_calls(threads, claim.commands) if each.call.action.kind not in ("delegate", "wait")]
    if claim.title_asks:
        calls = [each for each in calls if each.evidence != "unlikely" or each.tool.at > unknown_since]
    else:
        stalled = (each for each in calls if each.evidence == "stalled" and each.call.may_prompt)
        calls = [each for each in stalled if unknown_since < each.tool.at and each.ready_at <= now - STALLED_SECONDS]
    return _about(calls, threads, "permission", None, last, now)._replace(inferred=True) if calls else None


def _without_calls(last: PromptMemory | None, since: float | None, now: float, *, certain: bool) -> PromptMemory:
    is_same = last is not None and last.since == since and not last.calls and last.certain == certain
    return last if last and is_same else PromptMemory(uuid.uuid4().hex, now, since, True, certain=certain)


def _about(
    calls: Sequence[OpenCall],
    threads: Sequence[Thread],
    reason: Reason,
    since: float | None,
    last: PromptMemory | None,
    now: float,
) -> OpenPrompt:
    memory = _same_or_next(last, {each.call.id for each in calls}, since, now)
    if not memory.calls:
        _choose(memory, calls, threads, now)
    chosen = [each for call_id in memory.calls for each in calls if each.call.id == call_id]
    if chosen and chosen[0].evidence == "traceless" and since and (behind := _queued_behind(chosen, calls, now)):
        # The approval of a traceless call changes nothing that we can see, so the next prompt may be open by now.
        chosen += behind
        memory.calls, memory.certain = [each.call.id for each in chosen], False
    if any(each.call.asks_user for each in chosen) and reason != "permission":
        reason = "question"
    began = since if memory.is_first and since else min((each.ready_at for each in chosen), default=memory.opened_at)
    return OpenPrompt(memory, reason, began, chosen, asker=chosen[0].thread if memory.certain else None)


def _same_or_next(last: PromptMemory | None, open_ids: set[str], since: float | None, now: float) -> PromptMemory:
    is_same_signal = last is not None and (last.since == since or None in (last.since, since))
    if last and is_same_signal and open_ids.issuperset(last.calls) and (last.calls or not last.certain):
        last.since = since or last.since
        return last
    opened_at = now if is_same_signal else min(since or now, now)
    return PromptMemory(uuid.uuid4().hex, opened_at, since, not is_same_signal, answered=last.calls if last else [])


def _choose(memory: PromptMemory, calls: Sequence[OpenCall], threads: Sequence[Thread], now: float) -> None:
    since = memory.since
    chosen = likeliest_calls(calls, since, is_first=memory.is_first)
    is_fresh = bool(since and fresh_calls(calls, since))
    # A dialog can open before the session's response has ended. Its call is then not logged until it is answered.
    may_be_unlogged = since and memory.is_first and not is_fresh and threads[0].is_thinking
    if since and may_be_unlogged and threads[0].state.active_at <= since:
        chosen = [each for each in chosen if each.evidence == "stalled" and each.ready_at <= since]
    if not since and (memory.is_first or all(each.call.asks_user for each in chosen)):
        is_obvious = True  # a signal that gives no time is asked for after the log has moved
    elif memory.is_first:
        is_obvious = (is_fresh or len(calls) == 1) and not any(each.is_thinking for each in threads)
        is_obvious = is_obvious and not any(each.call.id in memory.answered for each in chosen)
    else:
        is_obvious = all(each.evidence == "stalled" and each.ready_at <= now - STALLED_SECONDS for each in chosen)
    if chosen and (is_obvious or now >= memory.opened_at + SETTLING_SECONDS):
        if since and memory.is_first and chosen[0].ready_at > memory.opened_at + STALLED_SECONDS:
            # The prompt that we knew nothing of has been answered.
            memory.id, memory.is_first = uuid.uuid4().hex, False
        memory.calls = [each.call.id for each in chosen]
        memory.certain = len(chosen) == 1 and not may_be_unlogged


def _queued_behind(chosen: Sequence[OpenCall], calls: Sequence[OpenCall], now: float) -> list[OpenCall]:
    """Only a subagent's log does not say when a call starts."""
    threads = {each.thread.tool_id for each in chosen}
    others = [each for each in calls if each.thread.tool_id not in threads and each.evidence == "stalled"]
    is_due = None not in threads and all(each.evidence == "traceless" for each in chosen)
    return [each for each in others if is_due and each.ready_at <= now - STALLED_SECONDS][:1]
