"""All that leaves this machine about an agent is chosen here.

There are two forms. The general one has statuses and kinds of activity, in our own words alone. The detailed one adds
the names of projects, files and tools. Neither has a prompt, a request, a reply, an account or a path.
"""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from agentloft.core.hidden_projects import HiddenProjects
from agentloft.core.list_cache import ListCache
from agentloft.core.model import Activity, ActivityKind, Agent, HiddenPart, KnownAs, Reason, Status, Subagent, ToolFile
from agentloft.core.notice_texts import details_of
from agentloft.core.text import base_name, one_line
from agentloft.lan.protocol import LONGEST_NAME, MOST_SUBAGENTS, URGENCY

# Each activity without its target, and with it. Only a file's or a tool's name is shared as a target.
WORDS: dict[ActivityKind, tuple[str, str | None]] = {
    "think": ("Thinking", None),
    "read": ("Reading a file", "Reading {}"),
    "edit": ("Editing a file", "Editing {}"),
    "run": ("Running a command", None),
    "search": ("Searching", None),
    "web": ("Searching the web", None),
    "delegate": ("Delegating", None),
    "wait": ("Waiting on a task", None),
    "ask": ("Asking a question", None),
    "plan": ("Planning", None),
    "cost": ("Checked its cost", None),
    "tool": ("Using a tool", "Using {}"),
}
BLOCKED_WORDS: dict[Reason | None, str] = {
    "permission": "Needs approval",
    "question": "Has a question",
    "dialog": "Needs an answer",
    None: "Needs an answer",
}
SUBAGENT_TAG_BYTES = 3
FAILURE_TAG_BYTES = 8

_WORD_OR_PATH = re.compile(r"[\w.~/-]*\w")


@dataclass(frozen=True)
class SharedSubagent:
    # Tells it from its siblings, so that it stays the same one when another ends.
    tag: str
    is_blocked: bool
    type: str | None
    activity: Activity | None

    @property
    def text(self) -> str | None:
        return BLOCKED_WORDS[None] if self.is_blocked else _in_words(self.activity)


@dataclass(frozen=True)
class SharedAgent:
    # Only to find its number by; it is not sent.
    id: str
    status: Status
    reason: Reason | None
    since: datetime | None
    activity: Activity | None
    subagents: list[SharedSubagent]
    # Tells this failure from any other, also after a restart, so that one which a peer dismissed stays dismissed.
    failure: str | None
    # True if it waits because its work is done, and not after an Esc, a compaction or a limit's reset.
    has_finished: bool
    source: str | None = None
    project: str | None = None
    tool: str | None = None

    @property
    def text(self) -> str | None:
        if self.status == "blocked":
            return BLOCKED_WORDS[self.reason] + (f": {self.tool}" if self.tool and self.reason == "permission" else "")
        if self.status == "error":
            return "Stopped by an error"
        # agent-viewer shows this text in place of the status, so an agent at rest must have none.
        return _in_words(self.activity) if self.status == "working" else None


class PrivacyFilter:
    def __init__(self, hidden_projects: Iterable[str]) -> None:
        self._hidden = HiddenProjects(hidden_projects)
        self._forms = ListCache[Agent, SharedAgent](lambda agent: _shared_agent(agent, self._hidden))

    def shared(self, agents: Iterable[Agent]) -> list[SharedAgent]:
        """The detailed form of the agents outside the hidden projects, the most urgent first."""
        shown = (agent for agent in agents if not (self._hidden and is_hidden(self._hidden, agent, agent.folder)))
        return sorted(self._forms.map(shown), key=lambda agent: URGENCY[agent.status])


def shared_agents(agents: Iterable[Agent], hidden_projects: Iterable[str] = ()) -> list[SharedAgent]:
    return PrivacyFilter(hidden_projects).shared(agents)


def in_general(agent: SharedAgent) -> SharedAgent:
    """Built anew, so that a field which is added later stays out until it is named here."""
    subagents = [SharedSubagent(each.tag, each.is_blocked, None, _kind_only(each.activity)) for each in agent.subagents]
    activity = _kind_only(agent.activity)
    return SharedAgent(
        agent.id, agent.status, agent.reason, agent.since, activity, subagents, agent.failure, agent.has_finished
    )


def is_hidden(hidden: HiddenProjects, subject: Agent | ToolFile, *paths: str | None) -> bool:
    known_as = subject.known_as or KnownAs()
    return hidden.covers(subject.project, *paths, *known_as.folders) or any(map(hidden.covers, known_as.names))


def hidden_part(hidden: HiddenProjects, agent: Agent) -> HiddenPart:
    """What a push about it must leave out."""
    if not hidden:
        return "nothing"
    if is_hidden(hidden, agent, agent.folder):
        return "project"
    if mentions_hidden(hidden, agent.label):
        return "label"
    in_hidden = (file := agent.tool_file) and is_hidden(hidden, file, file.path, file.real_path)
    return "details" if in_hidden or mentions_hidden(hidden, details_of(agent)) else "nothing"


def mentions_hidden(hidden: HiddenProjects, text: str) -> bool:
    # An MCP tool is `mcp__server__tool`, and a project's own server often has its name.
    return any(map(hidden.covers, _WORD_OR_PATH.findall(text.replace("__", " "))))


def _shared_agent(agent: Agent, hidden: HiddenProjects) -> SharedAgent:
    # An MCP tool is `mcp__server__tool`, and a project's own server often has its name.
    names_hidden = any(map(hidden.covers, (agent.tool or "").split("__")))
    return SharedAgent(
        id=agent.id,
        status=agent.status,
        reason=agent.reason,
        since=agent.since,
        activity=_kind_only(agent.activity) if names_hidden else _shared_activity(agent, hidden),
        subagents=[_shared_subagent(agent, each, hidden) for each in agent.subagents[:MOST_SUBAGENTS]],
        failure=_tag(agent, str(agent.since), FAILURE_TAG_BYTES) if agent.status == "error" else None,
        has_finished=_has_finished(agent),
        source=agent.source,
        project=_project_name(agent.project or ""),
        tool=None if names_hidden else _name(agent.tool),
    )


def _has_finished(agent: Agent) -> bool:
    """A peer sees only that it stopped working, so the turn must have ended since it last began to."""
    if agent.status != "waiting" or agent.outcome != "done" or agent.finished_at is None:
        return False
    return all(change.at <= agent.finished_at for change in agent.history if change.status == "working")


def _shared_subagent(agent: Agent, subagent: Subagent, hidden: HiddenProjects) -> SharedSubagent:
    tag = _tag(agent, subagent.tool_id, SUBAGENT_TAG_BYTES)
    return SharedSubagent(tag, subagent.status == "blocked", _name(subagent.type), _shared_activity(subagent, hidden))


def _tag(agent: Agent, subject: str, size: int) -> str:
    """It gives nothing away: the session's id is random, and is never sent."""
    return hashlib.blake2s(f"{agent.id} {subject}".encode(errors="replace"), digest_size=size).hexdigest()


def _shared_activity(actor: Agent | Subagent, hidden: HiddenProjects) -> Activity | None:
    activity, file = actor.activity, actor.tool_file
    in_hidden = file and is_hidden(hidden, file, file.path, file.real_path)
    if activity is None or in_hidden or not WORDS[activity.kind][1]:
        return _kind_only(activity)
    return Activity(activity.kind, _name(activity.target))


def _kind_only(activity: Activity | None) -> Activity | None:
    return activity and Activity(activity.kind)


def _in_words(activity: Activity | None) -> str | None:
    if activity is None:
        return None
    bare, with_target = WORDS[activity.kind]
    return with_target.format(activity.target) if with_target and activity.target else bare


def _project_name(project: str) -> str | None:
    """It may hold the folders that tell it from a namesake, but a whole path never leaves."""
    return _name(project) if re.match(r"/|[A-Za-z]:|.*\\", project) else one_line(project, LONGEST_NAME) or None


def _name(text: str | None) -> str | None:
    return one_line(base_name(text or ""), LONGEST_NAME) or None
