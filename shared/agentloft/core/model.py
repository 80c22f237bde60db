"""Agents and peers, exactly as the HTTP API shows them. Fields may be added, never renamed or removed."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from agentloft.core.edits import Remark
from agentloft.core.user_messages import Message

Status = Literal["working", "blocked", "waiting", "rate_limited", "error"]
Reason = Literal["permission", "question", "dialog"]
RequestKind = Literal["permission", "question", "plan", "dialog"]
Outcome = Literal["done", "interrupted", "error", "rate_limited"]
# How much of an agent names a hidden project. Each takes in those before it.
HiddenPart = Literal["nothing", "details", "label", "project"]
ActivityKind = Literal[
    "think", "read", "edit", "run", "search", "web", "delegate", "wait", "ask", "plan", "cost", "tool"
]

# Of an agent, whether its log or the user gave it.
LONGEST_LABEL = 80


class Shape(Struct, rename="camel"):
    """Anything that leaves a process: its fields are camelCase on the bus and in JSON."""


class Unlogged(Shape, gc=False):
    """The part of a usage that only an agent's own closing total reveals, such as titles and compaction."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    total_cost: float = 0.0


class Usage(Shape):
    """`input_tokens` is uncached input, and `output_tokens` includes reasoning."""

    request_count: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    total_cost: float = 0.0
    unpriced_tokens: int = 0
    # True if more was spent than the logs tell.
    output_is_floor: bool = False
    # The figures above include it.
    unlogged: Unlogged = field(default_factory=Unlogged)


class Activity(Shape):
    """What `current_tool` says, in parts, so that it can be translated and acted out."""

    kind: ActivityKind
    # A file's base name, a program's name or a tool's name; never a path or a command line.
    target: str | None = None


class KnownAs(Shape):
    """A project's former names and the folders of its clones, by any of which it can be hidden."""

    names: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)


class ToolFile(Shape):
    """Where the file lies that an activity names, so that one in a hidden project can be told."""

    path: str
    # With every link followed.
    real_path: str
    project: str
    known_as: KnownAs = field(default_factory=KnownAs)


class Subagent(Shape):
    tool_id: str
    # Its task, in a few words.
    label: str
    current_tool: str | None = None
    activity: Activity | None = None
    type: str | None = None
    # Opens its transcript; None until its log is known.
    id: str | None = None
    since: datetime | None = None
    tool_file: ToolFile | None = None
    # `blocked` if it is the one that asks.
    status: Literal["working", "blocked"] = "working"


class Option(Shape):
    label: str
    description: str | None = None


class Question(Shape):
    text: str
    options: list[Option] = field(default_factory=list)
    multiple: bool = False


class FileDiff(Shape):
    path: str
    # Each line begins with `+`, `-`, a space or `@@`.
    diff: str
    moved_to: str | None = None
    remarks: list[Remark] = field(default_factory=list)


class Candidate(Shape):
    """One of the calls that an uncertain request may be about."""

    tool: str
    text: str
    subagent: str | None = None


class Request(Shape):
    """What a blocked agent waits for. Control characters in it are spelt out, so nothing in it is hidden."""

    # Stays the same for as long as one prompt is open.
    id: str
    kind: RequestKind
    tool: str | None = None
    # The whole command, path, question or plan. None until the agent has written it down.
    text: str | None = None
    # The labels of the options of `questions`.
    options: list[str] = field(default_factory=list)
    # The label of the subagent that asks.
    subagent: str | None = None
    certain: bool = False
    answerable: bool = False
    questions: list[Question] = field(default_factory=list)
    changes: list[FileDiff] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    # How many characters of `text` and `changes` are left out, past the size limit.
    cut: int = 0
    # Internal: the responder's name for it, while that can pass an answer on.
    handle: str | None = None


class StatusChange(Shape):
    status: Status
    at: datetime


class ContextUse(Shape):
    tokens: int
    window: int | None


class TerminalWindow(Shape):
    """A window, tab or pane of a terminal program."""

    app: Literal["iTerm2", "Terminal", "kitty", "WezTerm"]
    # Internal: its number and the program's socket, where it is not found by its tty.
    id: str | None = None
    socket: str | None = None


class Agent(Shape):
    """A live session. Of a peer's agent, whatever its heartbeat does not say is None."""

    id: str
    label: str
    status: Status
    session_id: str | None = None
    source: str | None = None
    project: str | None = None
    model: str | None = None
    reason: Reason | None = None
    inferred: bool | None = None
    since: datetime | None = None
    tool: str | None = None
    current_tool: str | None = None
    usage: Usage | None = None
    subagents: list[Subagent] = field(default_factory=list)

    # True if `label` is a name or a title. Any other may be the start of the first prompt.
    named: bool | None = None
    activity: Activity | None = None
    tool_since: datetime | None = None
    tool_file: ToolFile | None = None
    request: Request | None = None
    # Its request in one line, or the message of its error or limit.
    detail: str | None = None
    # How its last turn ended, and the start of its last reply.
    outcome: Outcome | None = None
    last_message: str | None = None
    # The name of the agent's own folder, where its source has several.
    account: str | None = None
    resets_at: datetime | None = None
    # None until its first turn has ended.
    finished_at: datetime | None = None
    history: list[StatusChange] = field(default_factory=list)
    folder: str | None = None
    known_as: KnownAs | None = None
    # Internal: what a remote's own `hidden_projects` cover of its agent. None if it could not tell.
    hidden_part: HiddenPart | None = None
    branch: str | None = None
    pid: int | None = None
    tty: str | None = None
    tmux_pane: str | None = None
    tmux_socket: str | None = None
    terminal_window: TerminalWindow | None = None
    subagent_cost: float | None = None
    output_is_floor: bool | None = None
    # USD per hour.
    burn_rate: float | None = None
    context: ContextUse | None = None


class Peer(Shape):
    peer_id: str
    name: str
    agents: list[Agent]
    address: str | None = None
    # Agents that did not fit into its heartbeat.
    omitted: int = 0
    # True if it holds our team key. Anyone can send a heartbeat, so no other peer may cause a notice.
    trusted: bool = False
    # By the id of a failed agent, a name for that failure which outlasts a restart of either machine.
    failures: dict[str, str] = field(default_factory=dict)
    # Internal: True for one of the remotes, which shows as a peer while its link is lost.
    is_remote: bool = False


class Remote(Shape):
    """Another of the user's own machines."""

    name: str
    state: Literal["connected", "unreachable", "refused"]
    # Only while it is connected. Their ids, and their subagents', are those of `core/remotes.py`.
    agents: list[Agent] = field(default_factory=list)
    # Why it is not connected, and what to do.
    problem: Message | None = None
    # Internal: who it was on the LAN when it last answered.
    peer_id: str | None = None
    # Internal: by how many seconds its clock is ahead of ours. Its agents' times are by ours.
    clock_ahead: float = 0
    # Internal: its `machine_name`, by which a hub's reports know it.
    machine_name: str | None = None


class Follow(Shape):
    """The session that the page shows unasked, and why."""

    mode: Literal["process", "fallback", "idle"]
    reason: str
    # A fixed word for `reason`, to translate by.
    cause: Literal["held", "no_log_yet", "untied", "newest", "no_logs", "no_agent", "holds_nothing", "paused"]
    file: str | None = None
    pid: int | None = None
    id: str | None = None
    paused: bool = False


class SourceSummary(Shape):
    source: str
    title: str
    badge: str
    limits_from: Literal["log", "status_line"] | None
    folders: list[str]
    found: bool
    sessions: int
    live: int
    # True while status comes from the logs alone; `note` then says why.
    inferred: bool
    note: str | None
    note_message: Message | None
    broken_lines: int
