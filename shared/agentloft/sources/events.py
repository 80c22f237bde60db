"""What happened in a session, in words that all agents share. Status and transcripts are both made from these."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from typing import ClassVar, Literal, Self

from msgspec import Struct, field

from agentloft.core.clock import parse_time
from agentloft.core.model import ActivityKind, Outcome, Question
from agentloft.core.text import one_line
from agentloft.sources.logs import Log
from agentloft.sources.records import Record, parse_record

LONGEST_KIND = 60
MOST_KINDS = 10


class Facts(Struct):
    """Something learnt about the session, which changes no status. None means no news."""

    folder: str | None = None
    branch: str | None = None
    model: str | None = None
    title: str | None = None
    # One that the user gave it, which outranks any later `title`.
    chosen_title: str | None = None
    # Of a log that began in an earlier file: its first prompt, and its first record's time.
    opening: str | None = None
    started_at: float | None = None
    context_tokens: int | None = None
    context_window: int | None = None
    # Of a subagent's log: the name of the log that launched it, and the tool call that did.
    parent: str | None = None
    tool_id: str | None = None
    # True if its parent may have no record of launching it.
    unannounced: bool | None = None
    # The address of its repository.
    remote: str | None = None
    # The ids of the other sources' sessions that do this one's work.
    inner_sessions: list[str] | None = None
    # True if its agent has logged that it closed it, and False once it goes on.
    closed: bool | None = None


class Prompt(Struct):
    """What the user typed. Only a `request` starts a turn: the agent carries out the others without its model.

    A `command`, such as `!git push`, names a session that has no request. A `control`, such as `/model`, never does.
    """

    text: str
    kind: Literal["request", "command", "control"] = "request"


class Reply(Struct):
    text: str
    # True in formats that do not say whether the turn goes on after it.
    maybe_last: bool = False


class Thought(Struct):
    text: str


class Note(Struct):
    """Text that the agent's harness put into the conversation. It starts nothing."""

    text: str


class Compaction(Struct):
    # True if the user asked for it, which they can do only between turns.
    by_user: bool = False


class Fork(Struct):
    """What came before this was inherited from another session, which is named by its id."""

    origin: str
    # True if that cannot be shown, as its log is gone.
    is_missing: bool = False


class Action(Struct, frozen=True):
    kind: ActivityKind
    # As `Activity.target`: safe to share.
    target: str | None
    # "Editing cart.py"
    phrase: str
    # The command, question, path or pattern: cleaned and cut, and as it was logged.
    detail: str | None = None
    subject: str | None = None


class Change(Struct):
    """An edit, as either two texts or a patch."""

    path: str
    before: str = ""
    after: str = ""
    patch: str | None = None
    # `write` gives a whole file, which may or may not be new. `cell` gives a whole cell of a notebook.
    kind: Literal["edit", "create", "write", "delete", "cell"] = "edit"
    moved_to: str | None = None
    # True if it replaces every occurrence of `before`.
    everywhere: bool = False
    # True if the log does not hold the lines that it replaces or deletes.
    lacks_old: bool = False
    failed: bool = False

    @classmethod
    def writing(cls, path: str, content: str) -> Self:
        return cls(path, after=content, kind="write", lacks_old=True)

    @classmethod
    def replacing(cls, path: str, before: str, after: str, everywhere: object = False) -> Self:
        """To replace nothing is to make the file."""
        return cls(path, before, after, kind="edit" if before else "create", everywhere=everywhere in (True, "true"))


class ToolCall(Struct):
    id: str
    name: str
    action: Action
    input: Record | str
    changes: list[Change] = field(default_factory=list)
    # True if only the user can answer it.
    asks_user: bool = False
    questions: list[Question] = field(default_factory=list)
    is_plan: bool = False
    # True for a progress record, written as a call starts to run. The conversation also holds the call.
    started: bool = False
    # Whether the user is asked before such a call, where the call and the session's policy tell.
    may_prompt: bool | None = None
    # True if it may run beside its neighbours, or in another order than they were logged in.
    unordered: bool = False
    # True if its script may as well leave it out, or repeat it.
    conditional: bool = False
    # False if a script might change it before it is made, or make another in its place.
    is_verbatim: bool = True
    # Of a script: the calls that it makes, which are asked about one by one.
    steps: "list[ToolCall]" = field(default_factory=list)
    # Of an input that is a script: its language, the arguments of its commands and web searches where it spells them
    # out, all that it says of its commands, and whether it does more than those and `changes`.
    language: str = ""
    parts: list[Record] = field(default_factory=list)
    commands: str | None = None
    does_more: bool = False
    # True if its record says that another session made it, from which this one was forked.
    is_copy: bool = False


class ToolResult(Struct):
    id: str
    text: str
    failed: bool = False
    # True if it says that the file which its call wrote is new.
    created: bool = False


class Edited(Struct):
    """What a call did to files, where the log tells more than the call itself. It comes before the call's result."""

    # None if the log says only that some script did it.
    id: str | None
    changes: list[Change]


class CommandOutput(ToolResult):
    """What a command that the user typed has printed. It follows that `Prompt`, and has no call and no id."""


class StepEnded(Struct):
    """A call, or one of a script's `steps`, is over. Its result is logged later."""

    id: str


class ApprovalAsked(Struct):
    """The log itself says that a call waits for the user. It may say so before it has the call."""

    id: str
    # As it is put to the user, under the id of the logged one.
    call: ToolCall


class ApprovalEnded(Struct):
    id: str


class PlanOffered(Struct):
    """The agent asks, once its turn has ended, whether to carry this out. None withdraws it."""

    text: str | None


class TurnStarted(Struct):
    pass


class TurnResumed(Struct):
    """The reply that seemed to end the turn did not: its calls were logged after it."""


class TurnEnded(Struct):
    outcome: Outcome = "done"
    message: str | None = None
    resets_at: float | None = None
    # True for a marker that also follows failures, and so must not overrule them.
    only_if_open: bool = False


class SubagentStarted(Struct):
    """Given again when more is known, or when a finished subagent is woken."""

    tool_id: str
    label: str | None = None
    type: str | None = None
    # The name or alias of its log.
    child: str | None = None
    # True if it outlives its tool call.
    background: bool = False


class SubagentEnded(Struct):
    tool_id: str | None = None
    child: str | None = None
    # True if its parent takes another turn to hear of it.
    wakes: bool = False
    # If the model's server refused it.
    failure: TurnEnded | None = None


Event = (
    Facts
    | Prompt
    | Reply
    | Thought
    | Note
    | Compaction
    | Fork
    | ToolCall
    | ToolResult
    | Edited
    | StepEnded
    | ApprovalAsked
    | ApprovalEnded
    | PlanOffered
    | TurnStarted
    | TurnResumed
    | TurnEnded
    | SubagentStarted
    | SubagentEnded
)


def is_aside(event: Event) -> bool:
    """Whether it passed between the user and the agent's program, so that it neither starts a turn nor ends one."""
    return isinstance(event, CommandOutput) or (isinstance(event, Prompt) and event.kind != "request")


class EventReader(ABC):
    """Turns lines into events. Given a log's first line, it can go on from any other."""

    # A line with one of these still matters long after it was written; others can be skipped in a huge log.
    landmarks: ClassVar[tuple[bytes, ...]]
    # A line with an editing call, an `Edited` that names no call, a `Fork` or only a new folder has one of these.
    edit_marks: ClassVar[tuple[bytes, ...]] = (b"",)
    # True if a log's first line says when it began, and what a fork copies after that keeps its older time.
    copies_predate_header: ClassVar[bool] = False

    def __init__(self, log: Log) -> None:
        self.log = log
        # The time of the last record that had one.
        self.at: float | None = None
        self.broken_lines = 0
        # By kind: the records that `note_unknown` was told of.
        self.unknown = Counter[str]()

    def read(self, line: bytes) -> list[Event]:
        record = parse_record(line)
        if record is None:
            self.broken_lines += not line.isspace()
            return []
        self.at = parse_time(record.get("timestamp")) or self.at
        return list(self.events(record))

    @abstractmethod
    def events(self, record: Record) -> Iterator[Event]:
        """Unknown records give none."""

    def note_unknown(self, kind: object) -> None:
        """For a record that is neither understood nor known to say nothing. `doctor` names it."""
        if (name := one_line(str(kind or "no type"), LONGEST_KIND)) in self.unknown or len(self.unknown) < MOST_KINDS:
            self.unknown[name] += 1

    def facts_beside(self) -> Facts | None:
        """What the agent keeps about this log in another file."""
        return None
