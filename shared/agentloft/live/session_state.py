"""What a log's events add up to: the state of the turn, the open tools and the launched subagents. No I/O."""

from collections import deque
from dataclasses import dataclass, field

from msgspec.structs import asdict

from agentloft.core.clock import not_after
from agentloft.core.model import Outcome
from agentloft.core.text import one_line
from agentloft.sources.events import (
    Action,
    ApprovalAsked,
    ApprovalEnded,
    Compaction,
    Event,
    Facts,
    PlanOffered,
    Prompt,
    Reply,
    StepEnded,
    SubagentEnded,
    SubagentStarted,
    Thought,
    ToolCall,
    ToolResult,
    TurnEnded,
    TurnResumed,
    TurnStarted,
    is_aside,
)

REMEMBERED_IDS = 256
REMEMBERED_TURNS = 8
LONGEST_OPENING = 80
LONGEST_MESSAGE = 300
# One response can be logged as several records, each of which says that the turn is over.
SAME_ENDING_SECONDS = 2
WORK = Prompt, Reply, Thought, ToolCall


@dataclass(eq=False)
class OpenTool:
    call: ToolCall
    at: float
    # What the agent had last said in this turn.
    preface: str = ""
    # True once the log says that it runs.
    started: bool = False

    @property
    def action(self) -> Action:
        return self.call.action

    @property
    def steps(self) -> list[ToolCall]:
        return self.call.steps or [self.call]


@dataclass
class Turn:
    started_at: float
    ended_at: float | None = None
    outcome: Outcome = "done"
    message: str | None = None
    resets_at: float | None = None
    # False if nothing was asked or said in it, as in a compaction.
    is_work: bool = True


@dataclass
class Launch:
    tool_id: str
    at: float
    label: str | None = None
    type: str | None = None
    child: str | None = None
    background: bool = False
    # True once a log has been found for it by its `tool_id`.
    has_log: bool = False


@dataclass
class SessionState:
    facts: Facts = field(default_factory=Facts)
    # The start of its first prompt.
    opening: str | None = None
    first_command: str | None = None
    prompted_at: float = 0
    # The last time that the conversation moved. Bookkeeping does not count.
    active_at: float = 0
    turns: deque[Turn] = field(default_factory=lambda: deque(maxlen=REMEMBERED_TURNS))
    # True if the last thing said was text that may or may not have ended the turn.
    may_have_ended: bool = False
    # The start of its last reply.
    last_message: str | None = None
    offered_plan: str | None = None
    # True while it owes a turn to a subagent's end. A dialog can keep it from beginning that.
    is_woken: bool = False
    tools: dict[str, OpenTool] = field(default_factory=dict)
    # By the id of the request: the calls that the log says are waiting for the user.
    approvals: dict[str, OpenTool] = field(default_factory=dict)
    # When a call, or a step of one, last ended.
    answered_at: float = 0
    launches: dict[str, Launch] = field(default_factory=dict)
    # When each finished subagent ended, by its log's name.
    ended_children: dict[str, float] = field(default_factory=dict)
    # File order is not event order, so a call can be logged again after its result.
    _closed: deque[str] = field(default_factory=lambda: deque(maxlen=REMEMBERED_IDS))
    # Since the last end of a turn: the last reply, and whether anything was asked or said.
    _reply: str = ""
    _has_worked: bool = False

    @property
    def turn(self) -> Turn | None:
        return self.turns[-1] if self.turns else None

    @property
    def in_turn(self) -> bool:
        return self.turn is not None and self.turn.ended_at is None

    def open_steps(self, tool: OpenTool) -> list[ToolCall]:
        """A script whose steps have all ended is in a loop, or about to end."""
        left = [step for step in tool.steps if step.id not in self._closed]
        return left or [step for step in tool.steps if step.conditional]

    def add(self, event: Event, at: float) -> None:
        if is_aside(event):
            self._take_aside(event, at)
        else:
            self._take(event, at)

    def _take(self, event: Event, at: float) -> None:
        self._has_worked = self._has_worked or isinstance(event, WORK)
        match event:
            case Facts():
                self.learn(event)
                return
            case Prompt():
                self.opening = self.opening or one_line(event.text, LONGEST_OPENING) or None
                self.prompted_at = at
                self._take_prompt(at)
            case TurnStarted() | TurnResumed() | ToolCall():
                self._call(event, at)
            case ToolResult() | StepEnded():
                self._answer(event.id, at)
            case ApprovalAsked():
                self.approvals[event.id] = OpenTool(event.call, at, self._reply)
                _forget_oldest(self.approvals)
            case ApprovalEnded():
                self.approvals.pop(event.id, None)
            case PlanOffered():
                self.offered_plan = event.text
                return
            case Reply() | Thought():
                self.may_have_ended = isinstance(event, Reply) and event.maybe_last
                if isinstance(event, Reply) and (words := one_line(event.text, LONGEST_MESSAGE)):
                    self._reply, self.last_message = event.text, words
            case TurnEnded():
                self._end_turn(event, at)
            case Compaction(by_user=True) if self.in_turn:
                self._end_turn(TurnEnded("done" if self.may_have_ended else "interrupted"), at)
            case SubagentStarted():
                self._launch(event, at)
            case SubagentEnded():
                self._end_subagent(event, at)
            case _:
                return
        self.active_at = max(self.active_at, at)

    def learn(self, news: Facts) -> None:
        self.opening = news.opening or self.opening
        for name, value in asdict(news).items():
            # A session belongs to the folder that it began in, wherever its shell goes later.
            if value is not None and not (name == "folder" and self.facts.folder):
                setattr(self.facts, name, value)

    def rewind(self, now: float) -> None:
        """Whatever has been logged has happened, whichever way the clock has moved since."""
        if not_after(self.active_at, now) == self.active_at:
            return
        self.active_at, self.prompted_at = now, min(self.prompted_at, now)
        self.answered_at = min(self.answered_at, now)
        self.ended_children = {each: min(at, now) for each, at in self.ended_children.items()}
        for turn in self.turns:
            turn.started_at, turn.ended_at = min(turn.started_at, now), turn.ended_at and min(turn.ended_at, now)
        for launch in self.launches.values():
            launch.at = min(launch.at, now)
        for tool in (*self.tools.values(), *self.approvals.values()):
            tool.at = min(tool.at, now)

    def skip(self) -> None:
        """Part of the log was passed over, and the results of open calls may have been in it."""
        self.tools = {tool_id: tool for tool_id, tool in self.tools.items() if tool_id in self.launches}
        self.approvals = {}

    def _take_aside(self, event: Event, at: float) -> None:
        if isinstance(event, Prompt) and event.kind == "command":
            self.first_command = self.first_command or one_line(event.text, LONGEST_OPENING)
            self.prompted_at = at

    def _take_prompt(self, at: float) -> None:
        # A prompt is never logged while a tool runs, so one that is still open died with its process.
        if self.turn and self.in_turn and (self.tools or self.may_have_ended):
            self._end_turn(TurnEnded("interrupted" if self.tools else "done"), self.active_at)
        self._reply, self._has_worked = "", True
        self._go_on(at)

    def _go_on(self, at: float) -> None:
        self.may_have_ended = False
        if not self.in_turn:
            self.turns.append(Turn(at))
            self.offered_plan, self.is_woken = None, False

    def _call(self, event: TurnStarted | TurnResumed | ToolCall, at: float) -> None:
        if isinstance(event, TurnResumed) and self.turn and self.turn.outcome == "done":
            self.turn.ended_at = None
        elif isinstance(event, ToolCall):
            if event.id in self._closed:
                return
            self.tools.setdefault(event.id, OpenTool(event, at, self._reply)).started |= event.started
            _forget_oldest(self.tools)
        self._go_on(at)

    def _answer(self, tool_id: str, at: float) -> None:
        self.may_have_ended, self.answered_at = False, max(self.answered_at, at)
        self.tools.pop(tool_id, None)
        self.approvals = {name: each for name, each in self.approvals.items() if each.call.id != tool_id}
        self._closed.append(tool_id)
        if (launch := self.launches.get(tool_id)) and not launch.background:
            self._end_launch(launch, at)

    def _end_turn(self, event: TurnEnded, at: float) -> None:
        last, reply, has_worked = self.turn, self._reply, self._has_worked
        self._reply, self._has_worked, self.approvals = "", False, {}
        if last and last.ended_at is not None:
            repeated = last.outcome == event.outcome and at - last.ended_at < SAME_ENDING_SECONDS
            if event.only_if_open or repeated:
                return
        self._go_on(at)
        turn = self.turns[-1]
        turn.ended_at, turn.outcome, turn.resets_at = at, event.outcome, event.resets_at
        turn.message = one_line(event.message or "", LONGEST_MESSAGE) or None
        turn.is_work = has_worked or event.outcome != "done"
        if has_worked and event.outcome == "done" and not reply:
            self.last_message = None  # an earlier turn's words must not pass for this one's
        for tool_id in list(self.tools):
            self._answer(tool_id, at)
        for launch in [each for each in self.launches.values() if not each.background]:
            self._end_launch(launch, at)

    def _launch(self, event: SubagentStarted, at: float) -> None:
        launch = self.launches.get(event.tool_id)
        if launch is None:
            is_running = event.child and any(each.child == event.child for each in self.launches.values())
            if is_running or (event.tool_id in self._closed and not event.background):
                return
            launch = self.launches[event.tool_id] = Launch(event.tool_id, at)
            _forget_oldest(self.launches)
        launch.label = launch.label or event.label
        launch.type = launch.type or event.type
        launch.child = event.child or launch.child
        launch.background = launch.background or event.background

    def _end_subagent(self, event: SubagentEnded, at: float) -> None:
        if event.wakes and not self.in_turn:
            self.is_woken = True
            if event.failure:
                # Until the parent hears of it, this is how its work has ended.
                self._end_turn(event.failure, at)
        for launch in list(self.launches.values()):
            if launch.tool_id == event.tool_id or (event.child and launch.child == event.child):
                self._end_launch(launch, at)

    def _end_launch(self, launch: Launch, at: float) -> None:
        del self.launches[launch.tool_id]
        if launch.child:
            self.ended_children[launch.child] = at
            _forget_oldest(self.ended_children)


def _forget_oldest(items: dict[str, OpenTool] | dict[str, Launch] | dict[str, float]) -> None:
    if len(items) > REMEMBERED_IDS:
        del items[next(iter(items))]
