"""A session's status, from its story, its agent's own signal and the clock. No I/O.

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
from agentloft.parser.story import OpenTool, Story, Turn

# How long anything that no signal vouches for stays after its last sign of life.
QUIET_SECONDS = 30 * 60
# Old versions do not mark the end of a turn. Text that nothing follows for this long was the end.
LAST_WORD_SECONDS = 30

STATUS_AFTER: dict[str, Status] = {
    "done": "waiting",
    "interrupted": "waiting",
    "error": "error",
    "rate_limited": "rate_limited",
}


class Helper(NamedTuple):
    """What a live subagent means for its parent's status."""

    since: float
    tool: OpenTool | None
    claim: Claim | None


class Verdict(NamedTuple):
    status: Status
    # The best that the log and the signal can say; 0 if they say nothing.
    since: float
    reason: Reason | None = None
    tool: OpenTool | None = None
    detail: str | None = None
    resets_at: float | None = None


def judge(story: Story, claim: Claim | None, helpers: Sequence[Helper], now: float, dead_before: float = 0) -> Verdict:
    """A turn that last moved before `dead_before` died with an earlier process."""
    state = claim.state if claim else None
    turn = current_turn(story, now)
    if state is None:
        is_open = turn is not None and turn.ended_at is None and story.active_at >= dead_before
    else:
        is_open = state in ("busy", "blocked")
    tools = list(story.tools.values()) if is_open else []

    if claim and state == "blocked":
        # Tools are approved in order, and a subagent's prompt shows as its parent's.
        waiting = [tool for tool in tools if tool.action.kind not in ("delegate", "wait")]
        waiting += [helper.tool for helper in helpers if helper.tool]
        return _blocked(claim, next(iter(waiting or tools), None))
    for helper in helpers:
        if helper.claim and helper.claim.state == "blocked":
            return _blocked(helper.claim, helper.tool)
    if question := next((tool for tool in tools if tool.asks_user), None):
        return Verdict("blocked", question.at, "question", question, question.action.detail)
    if is_open or helpers:
        starts = [helper.since for helper in helpers]
        starts += [turn.started_at] if turn and turn.ended_at is None and is_open else []
        since = claim.since if claim and claim.since and is_open else min(starts, default=0)
        return Verdict("working", since, tool=tools[-1] if tools else None)
    return _at_rest(turn, claim, now)


def current_turn(story: Story, now: float) -> Turn | None:
    turn = story.turn
    has_had_last_word = story.may_have_ended and not story.tools and now - story.active_at >= LAST_WORD_SECONDS
    return Turn(turn.started_at, story.active_at) if turn and story.in_turn and has_had_last_word else turn


def _blocked(claim: Claim, tool: OpenTool | None) -> Verdict:
    reason = claim.reason or ("question" if tool and tool.asks_user else "dialog")
    tool = None if reason == "dialog" and not (tool and tool.asks_user) else tool
    detail = claim.detail or (tool.action.detail if tool else None)
    return Verdict("blocked", claim.since or (tool.at if tool else 0), reason, tool, detail)


def _at_rest(turn: Turn | None, claim: Claim | None, now: float) -> Verdict:
    has_failed = claim is not None and claim.state == "failed"
    signal_since = (claim.since or claim.started_at or 0) if claim else 0
    if turn is None or turn.ended_at is None:
        return Verdict("error" if has_failed else "waiting", signal_since)
    status = STATUS_AFTER[turn.outcome]
    if status == "waiting":
        return Verdict("error" if has_failed else "waiting", turn.ended_at)
    if turn.resets_at and now >= turn.resets_at:
        return Verdict("waiting", max(turn.resets_at, turn.ended_at))
    return Verdict(status, turn.ended_at, detail=turn.message, resets_at=turn.resets_at)
