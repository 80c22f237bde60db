"""A session's status, from the state of its log, its agent's own signal and the clock. No I/O.

The first row that applies wins:

    the signal says blocked, for it or a subagent      blocked, for the signal's reason
    a question is open, and the signal is not idle     blocked, on a question
    a subagent is live                                 working
    the signal says busy                               working
    there is no signal, and the turn is open           working
    the turn ended on a limit that has not reset       rate_limited
    the turn failed, or the signal says so             error
    otherwise                                          waiting

No row looks at how long a tool has run: a slow tool is never blocked.
"""

from collections.abc import Sequence
from typing import NamedTuple

from agentloft.core.model import Reason, Status
from agentloft.core.presence import Claim
from agentloft.live.session_state import OpenTool, SessionState, Turn

# How long anything that no signal vouches for stays after its last sign of life.
QUIET_SECONDS = 30 * 60
# Old versions do not mark the end of a turn. Text that nothing follows for this long was the end.
SILENCE_AFTER_REPLY = 30

STATUS_AFTER: dict[str, Status] = {
    "done": "waiting",
    "interrupted": "waiting",
    "error": "error",
    "rate_limited": "rate_limited",
}


class LiveSubagent(NamedTuple):
    """What a live subagent means for its parent's status."""

    since: float
    tool: OpenTool | None
    claim: Claim | None


class SessionStatus(NamedTuple):
    status: Status
    # The best that the log and the signal can say; 0 if they say nothing.
    since: float
    reason: Reason | None = None
    tool: OpenTool | None = None
    detail: str | None = None
    resets_at: float | None = None


def status_of(
    state: SessionState, claim: Claim | None, subagents: Sequence[LiveSubagent], now: float, dead_before: float = 0
) -> SessionStatus:
    """A turn that last moved before `dead_before` died with an earlier process."""
    signal = claim.state if claim else None
    turn = current_turn(state, now)
    if signal is None:
        is_open = turn is not None and turn.ended_at is None and state.active_at >= dead_before
    else:
        is_open = signal in ("busy", "blocked")
    tools = list(state.tools.values()) if is_open else []

    if claim and signal == "blocked":
        # Tools are approved in order, and a subagent's prompt shows as its parent's.
        waiting = [tool for tool in tools if tool.action.kind not in ("delegate", "wait")]
        waiting += [subagent.tool for subagent in subagents if subagent.tool]
        return _blocked(claim, next(iter(waiting or tools), None))
    for subagent in subagents:
        if subagent.claim and subagent.claim.state == "blocked":
            return _blocked(subagent.claim, subagent.tool)
    if question := next((tool for tool in tools if tool.asks_user), None):
        return SessionStatus("blocked", question.at, "question", question, question.action.detail)
    if is_open or subagents:
        starts = [subagent.since for subagent in subagents]
        starts += [turn.started_at] if turn and turn.ended_at is None and is_open else []
        since = claim.since if claim and claim.since and is_open else min(starts, default=0)
        return SessionStatus("working", since, tool=tools[-1] if tools else None)
    return _at_rest(turn, claim, now)


def current_turn(state: SessionState, now: float) -> Turn | None:
    turn = state.turn
    is_silent_after_reply = state.may_have_ended and not state.tools and now - state.active_at >= SILENCE_AFTER_REPLY
    return Turn(turn.started_at, state.active_at) if turn and state.in_turn and is_silent_after_reply else turn


def _blocked(claim: Claim, tool: OpenTool | None) -> SessionStatus:
    reason = claim.reason or ("question" if tool and tool.asks_user else "dialog")
    tool = None if reason == "dialog" and not (tool and tool.asks_user) else tool
    detail = claim.detail or (tool.action.detail if tool else None)
    return SessionStatus("blocked", claim.since or (tool.at if tool else 0), reason, tool, detail)


def _at_rest(turn: Turn | None, claim: Claim | None, now: float) -> SessionStatus:
    has_failed = claim is not None and claim.state == "failed"
    signal_since = (claim.since or claim.started_at or 0) if claim else 0
    if turn is None or turn.ended_at is None:
        return SessionStatus("error" if has_failed else "waiting", signal_since)
    status = STATUS_AFTER[turn.outcome]
    if status == "waiting":
        return SessionStatus("error" if has_failed else "waiting", turn.ended_at)
    if turn.resets_at and now >= turn.resets_at:
        return SessionStatus("waiting", max(turn.resets_at, turn.ended_at))
    return SessionStatus(status, turn.ended_at, detail=turn.message, resets_at=turn.resets_at)
