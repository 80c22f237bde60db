"""A session's status, from the state of its log, its agent's own signal and the clock. No I/O.

The first row that applies wins:

    a prompt is open, its own or a subagent's          blocked (see `prompts.py`)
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

from agentloft.core.model import Outcome, Status
from agentloft.core.presence import Claim
from agentloft.live.prompts import OpenPrompt
from agentloft.live.session_state import OpenTool, SessionState, Turn

# How long anything that no signal vouches for stays after its last sign of life.
QUIET_SECONDS = 30 * 60
# Old versions do not mark the end of a turn. Text that nothing follows for this long was the end.
SILENCE_AFTER_REPLY = 30
# A signal says idle a moment before the log says why. After an early Esc, the log never does.
LOG_LAG_SECONDS = 2

STATUS_AFTER: dict[str, Status] = {
    "done": "waiting",
    "interrupted": "waiting",
    "error": "error",
    "rate_limited": "rate_limited",
}


class SessionStatus(NamedTuple):
    status: Status
    # The best that the log and the signal can say; 0 if they say nothing.
    since: float
    prompt: OpenPrompt | None = None
    tool: OpenTool | None = None
    is_thinking: bool = False
    # Of an error or a limit.
    message: str | None = None
    resets_at: float | None = None


def status_of(
    state: SessionState,
    claim: Claim | None,
    prompt: OpenPrompt | None,
    subagent_starts: Sequence[float],
    now: float,
    dead_before: float = 0,
) -> SessionStatus:
    """A turn that last moved before `dead_before` died with an earlier process."""
    if prompt:
        tool = prompt.calls[0].tool if prompt.calls and prompt.memory.certain else None
        return SessionStatus("blocked", prompt.since, prompt, tool or (_last_tool(state) if prompt.text else None))
    turn = current_turn(state, now)
    in_turn = turn is not None and turn.ended_at is None
    is_open = claim.state == "busy" if claim and claim.state else in_turn and state.active_at >= dead_before
    if is_open or subagent_starts:
        starts = [*subagent_starts, *([turn.started_at] if turn and in_turn and is_open else [])]
        since = claim.since if claim and claim.since and is_open else min(starts, default=0)
        tool = _last_tool(state) if is_open else None
        is_thinking = is_open and tool is None and (in_turn or not subagent_starts)
        return SessionStatus("working", since, tool=tool, is_thinking=is_thinking)
    return _at_rest(turn, claim, now)


def current_turn(state: SessionState, now: float) -> Turn | None:
    turn = state.turn
    is_silent_after_reply = state.may_have_ended and not state.tools and now - state.active_at >= SILENCE_AFTER_REPLY
    return Turn(turn.started_at, state.active_at) if turn and state.in_turn and is_silent_after_reply else turn


def last_ending(state: SessionState, result: SessionStatus, now: float) -> tuple[Outcome | None, float | None]:
    """How the last turn ended, and when. A turn that only tidied up, such as a compaction, does not count."""
    turns = [turn for turn in (current_turn(state, now), *reversed(state.turns)) if turn and turn.is_work]
    ended = next((turn for turn in turns if turn.ended_at), None)
    outcome, ended_at = (ended.outcome, ended.ended_at) if ended else (None, None)
    if result.status == "error":
        return "error", ended_at
    if result.status == "waiting" and turns and turns[0] is not ended:
        return "interrupted" if now - result.since >= LOG_LAG_SECONDS else None, ended_at
    return outcome, ended_at


def _last_tool(state: SessionState) -> OpenTool | None:
    """The one that is known to run, if there is one: the others are queued behind it."""
    return max(reversed(state.tools.values()), key=lambda tool: tool.started, default=None)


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
    return SessionStatus(status, turn.ended_at, message=turn.message, resets_at=turn.resets_at)
