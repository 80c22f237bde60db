"""Questions to the parser about the time that agents stood blocked, and its answers."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from agentloft.core.model import RequestKind, Shape
from agentloft.core.spending import Covered

State = Literal["working", "blocked", "idle"]


class ReportWaits(Shape):
    """Dates are as people type them. An empty field means any."""

    since: str = ""
    until: str = ""
    timezone: str = ""
    projects: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    # In place of the dates, from a command, whose time zone may not be the parser's.
    span: tuple[float | None, float | None] | None = None


class ReadTimeline(Shape):
    day: str = "today"
    timezone: str = ""
    projects: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)


class Cause(Struct, frozen=True):
    """What a prompt was about. It holds no argument, path, question or plan."""

    kind: RequestKind
    # A command's first words, or a tool's name. Several if it was one of them, and none if nothing told.
    subjects: tuple[str, ...] = ()
    certain: bool = True


class Waited(Shape):
    prompts: int = 0
    seconds: float = 0
    median_seconds: float = 0
    longest_seconds: float = 0
    # How many of the prompts no signal reported.
    inferred_prompts: int = 0
    # True if a prompt went on while we did not watch, so that it may have taken longer.
    is_floor: bool = False


class CauseRow(Waited, kw_only=True):
    kind: RequestKind
    subjects: tuple[str, ...]
    certain: bool


class ProjectRow(Waited, kw_only=True):
    project: str | None


class WaitReport(Shape):
    span: Covered
    # When the oldest spell that is kept began.
    recorded_since: datetime | None
    totals: Waited
    rows: list[CauseRow]
    projects: list[ProjectRow]
    # Filters that match no agent at any time, and so may be misspelt.
    doubts: list[str]


class TimelineSpell(Shape, omit_defaults=True):
    state: State
    # Seconds since the epoch.
    start: float
    end: float
    cause: Cause | None = None
    is_floor: bool = False


class AgentDay(Shape):
    id: str
    label: str
    source: str
    project: str | None
    spells: list[TimelineSpell]


class Timeline(Shape):
    start: datetime
    end: datetime
    agents: list[AgentDay]
