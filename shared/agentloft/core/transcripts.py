"""What can be asked about sessions over the query socket, and the answers. A session is named by its id alone."""

from datetime import datetime
from typing import Any, Literal

from msgspec import field

from agentloft.core.edits import Remark
from agentloft.core.model import Activity, Shape

# Text, or `[tag, attributes, *children]`. It is never HTML, so nothing in it can be mistaken for markup.
Node = str | list[Any]

EntryKind = Literal["prompt", "reply", "thought", "note", "compaction", "fork", "tool", "result", "subagent", "stop"]
# `written`: whole, and the log does not say whether it was new.
FileStatus = Literal["created", "written", "edited", "moved", "deleted"]

PAGE_ENTRIES = 80
# In characters. More than the longest is given only as plain text.
FIRST_CUT = 8_000
LONGEST_CUT = 512_000


class ListSessions(Shape):
    """Answered by a `SessionList`. An empty filter means any."""

    source: str = ""
    project: str = ""
    cursor: str = ""
    limit: int = 100


class DescribeSession(Shape):
    """Answered by a `SessionDetail`."""

    id: str


class ReadPage(Shape):
    """Answered by a `Page`: the one that begins at `after`, or ends at `before`, or else the last."""

    id: str
    before: int | None = None
    after: int | None = None
    # Of the page that ended at `after`.
    mark: str | None = None


class ReadEntry(Shape):
    """Answered by a list of `Part`."""

    id: str
    key: str
    limit: int = FIRST_CUT
    # A text that the parts are to show, such as a hit's `match`.
    find: str = ""


class ReadEntryText(Shape):
    """Answered by all of the entry, as a string."""

    id: str
    key: str


class PriceTurns(Shape):
    """Answered by a `TurnCost` for each start, in milliseconds. A turn lasts until the next; the last has no end."""

    id: str
    starts: list[int]


class Search(Shape):
    """Answered by `Findings`, after a short while at most."""

    text: str
    source: str = ""
    project: str = ""
    session: str = ""
    cursor: str = ""


class Export(Shape):
    """Answered by an `Excerpt`."""

    id: str
    after: int = 0
    # As the excerpt before gave them.
    written: list[str] = field(default_factory=list)


class ListChanges(Shape):
    """Answered by `ChangedFiles`, after a short while at most."""

    id: str
    cursor: int = 0


class ReadChanges(Shape):
    """Answered by `FileEdits`, after a short while at most: some of one file's, from the `start`th on."""

    id: str
    path: str
    start: int = 0
    cursor: int = 0


class Session(Shape):
    """A session or a subagent. A session's cost includes that of its subagents."""

    id: str
    short_id: str
    source: str
    parent: str | None
    title: str | None
    project: str | None
    folder: str | None
    started_at: datetime | None
    last_at: datetime | None
    cost: float = 0.0
    unpriced_tokens: int = 0
    subagent_count: int = 0
    # As in `Usage`.
    output_is_floor: bool = False


class SessionList(Shape):
    sessions: list[Session]
    # Asks for the next older ones: the last one's start in milliseconds, a space and its id. None after the oldest.
    cursor: str | None
    # What there is to filter by.
    sources: list[str]
    projects: list[str]


class SessionDetail(Shape):
    session: Session
    subagents: list[Session]
    # None once the log has been deleted.
    file: str | None
    resume_command: str | None


class Entry(Shape, omit_defaults=True):
    """One thing in a transcript. A `result` or `subagent` belongs to the `tool` with its `tool_id`, on any page.

    A `result` without one is what a command printed that the user typed.
    """

    # Its line's offset in the log, a dot, and its place in that line.
    key: str
    kind: EntryKind
    at: datetime | None = None
    # One line about it, for what is shown folded.
    text: str = ""
    # Of a prompt or a reply.
    part: "Part | None" = None
    tool_id: str | None = None
    tool: str | None = None
    activity: Activity | None = None
    # Of a `tool`: what its edits do that their paths do not tell.
    remarks: list[Remark] = field(default_factory=list)
    # Of a `fork`: true if the turns before it are missing.
    failed: bool = False
    # Of a `stop`: `interrupted`, `error` or `rate_limited`.
    outcome: str | None = None
    # Of a `subagent`: the id of its transcript. Of a `fork`: that of the session that was forked.
    child: str | None = None


class Part(Shape):
    kind: Literal["text", "markdown", "code", "diff"]
    title: str | None
    body: list[Node]
    # How many characters were left out after it, and before it.
    cut: int
    # Of a diff.
    remarks: list[Remark] = field(default_factory=list)
    skipped: int = 0


class Page(Shape):
    entries: list[Entry] = field(default_factory=list)
    start: int = 0
    end: int = 0
    mark: str = ""
    # Whether the log goes on after `end`.
    more: bool = False
    # When the turn that is under way at `start` began, if that is near.
    turn_at: datetime | None = None
    # True if the log is no longer what the page before was read from.
    rewritten: bool = False
    deleted: bool = False


class TurnCost(Shape):
    cost: float = 0.0
    requests: int = 0
    unpriced: bool = False
    # As in `Usage`.
    output_is_floor: bool = False


class Hit(Shape):
    key: str
    kind: EntryKind
    at: datetime | None
    before: str
    match: str
    after: str


class SessionHits(Shape):
    session: Session
    hits: list[Hit]
    # True if the session holds more, which a search of it alone gives.
    more: bool = False


class Findings(Shape):
    found: list[SessionHits]
    # Goes on with the search; None once every log has been read.
    cursor: str | None
    searched: int
    total: int


class ChangedFile(Shape):
    # From the session's folder, if it is inside.
    path: str
    status: FileStatus
    moved_from: str | None
    edits: int
    added: int
    removed: int
    # True where the logs do not hold enough for an exact count.
    added_is_unsure: bool
    removed_is_unsure: bool


class ChangedFiles(Shape):
    files: list[ChangedFile] = field(default_factory=list)
    # How many subagents' logs are gone or unreadable.
    missing_logs: int = 0
    # While the logs are still being read, there is only this, to ask again with.
    cursor: int | None = None


class FileEdit(Shape):
    # The transcript that has its call, and the call's key.
    session: str
    key: str
    at: datetime | None
    part: Part
    added: int
    removed: int
    added_is_unsure: bool
    removed_is_unsure: bool
    # The name of `session`, if that is a subagent.
    subagent: str | None


class FileEdits(Shape):
    edits: list[FileEdit] = field(default_factory=list)
    # As in `ChangedFiles`.
    cursor: int | None = None


class Excerpt(Shape):
    markdown: str
    # Where the next one begins; None at the end.
    next: int | None
    # The keys of later entries that it holds already: results stand under their calls.
    written: list[str]
