"""Which of a session's open calls a prompt is about. No signal says, so the evidence is weighed. No I/O.

A call is ruled out if its log says that it has started, or if it has a process. The others are of three kinds:

    stalled     it would be over, or have a process, if it were not waiting: a command, an edit, a read
    traceless   it may as well be running: an MCP tool, a web request
    unlikely    it is sandboxed, or is behind a call that runs

A thread asks about its calls in order, and the prompts of several threads queue up. So the first row that finds a call
wins, and where it finds several the prompt is uncertain:

    the signal's first prompt: the call that came just before it, and any that came together with that one
    the signal's first prompt: the stalled calls that came earlier
    the head of the queue: the oldest stalled call, and any traceless one ahead of it
    whatever is left
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from agentloft.core.presence import Claim, Command
from agentloft.live.session_state import OpenTool, SessionState
from agentloft.sources.commands import comparable
from agentloft.sources.events import ToolCall

# A prompt follows its call within 150 ms, unless a hook or a check comes between.
FRESH_SECONDS = 0.5
# Calls that are closer together than this may be asked about in either order.
TIE_SECONDS = 0.25


class Thread(NamedTuple):
    """A session, or one of its subagents."""

    state: SessionState
    claim: Claim | None
    # Of a subagent: the call that launched it, the name of its log, and its task.
    tool_id: str | None = None
    name: str | None = None
    label: str | None = None

    @property
    def is_thinking(self) -> bool:
        """Its next call may already be asked about, and not be in its log yet."""
        return self.state.in_turn and not self.state.tools


class OpenCall(NamedTuple):
    thread: Thread
    tool: OpenTool
    # The tool's call, or one step of its script.
    call: ToolCall
    # Since when nothing in its thread has stood before it.
    ready_at: float
    evidence: Literal["stalled", "traceless", "unlikely"]


def open_calls(threads: Sequence[Thread], commands: Sequence[Command]) -> list[OpenCall]:
    """Those that may be waiting, in each thread's order."""
    unmatched = list(commands)
    return [call for thread in threads for call in _open_in(thread, unmatched)]


def fresh_calls(calls: Sequence[OpenCall], since: float) -> list[OpenCall]:
    fresh = [call for call in _next_calls(calls) if 0 <= since - call.ready_at <= FRESH_SECONDS]
    latest = max((call.ready_at for call in fresh), default=0)
    return [call for call in fresh if latest - call.ready_at < TIE_SECONDS]


def likeliest_calls(calls: Sequence[OpenCall], since: float | None, *, is_first: bool) -> list[OpenCall]:
    """`since` is when the signal began to say blocked, if it tells."""
    ahead = _next_calls(calls)
    if since and is_first:
        earlier = [call for call in ahead if call.evidence == "stalled" and call.ready_at <= since]
        if found := fresh_calls(calls, since) or earlier:
            return found
    queue = [call for call in ahead if call.evidence == "stalled" or call.ready_at > (since or 0) - TIE_SECONDS]
    head = next((call.ready_at for call in queue if call.evidence == "stalled"), None)
    return [call for call in queue if head is None or call.ready_at < head + TIE_SECONDS] or ahead or list(calls)


def process_of(call: ToolCall, at: float, commands: Sequence[Command]) -> Command | None:
    if call.action.kind != "run" or not commands:
        return None
    text = comparable(call.action.subject or "")
    # A shell becomes the last program of its script, and the process then shows only that part.
    parts = (each for each in commands if not each.whole and each.seen_at >= at and each.text and each.text in text)
    return next(itertools.chain((each for each in commands if each.text == text), parts), None)


def _open_in(thread: Thread, commands: list[Command]) -> Iterator[OpenCall]:
    is_behind = False
    for tool in thread.state.tools.values():
        # A subagent that runs in the foreground keeps its call open.
        if (launch := thread.state.launches.get(tool.call.id)) and (launch.child or launch.has_log):
            continue
        for call in thread.state.open_steps(tool):
            if process := process_of(call, tool.at, commands):
                commands.remove(process)
            if process or tool.started:
                is_behind = is_behind or not call.unordered
            else:
                ready_at = tool.at if call.unordered else max(tool.at, thread.state.answered_at)
                yield OpenCall(thread, tool, call, ready_at, "unlikely" if is_behind else _evidence(call))


def _evidence(call: ToolCall) -> Literal["stalled", "traceless", "unlikely"]:
    if call.may_prompt is False or call.action.kind in ("delegate", "wait"):
        return "unlikely"
    return "traceless" if call.action.kind in ("web", "tool", "cost") else "stalled"


def _next_calls(calls: Sequence[OpenCall]) -> list[OpenCall]:
    """Each thread's first likely call, with those that may run beside it. The oldest come first."""
    ahead: list[OpenCall] = []
    likely = (call for call in calls if call.evidence != "unlikely")
    for _, own in itertools.groupby(likely, key=lambda call: call.thread.tool_id):
        first, *later = own
        ahead += [first, *itertools.takewhile(lambda each: first.call.unordered and each.call.unordered, later)]
    return sorted(ahead, key=lambda call: call.ready_at)
