"""All that leaves this machine about an agent is chosen here.

`label`, `current_tool`, `detail` and `folder` hold prompts, command lines and paths, so they are never read.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from agentloft.core.model import Activity, ActivityKind, Agent, Reason, Status, Subagent
from agentloft.core.text import one_line
from agentloft.lan.protocol import LONGEST_NAME, MOST_SUBAGENTS, URGENCY, base_name

# Each activity without its target, and with it. Only a file's or a tool's name is shared as a target.
WORDS: dict[ActivityKind, tuple[str, str | None]] = {
    "think": ("Thinking", None),
    "read": ("Reading", "Reading {}"),
    "edit": ("Editing", "Editing {}"),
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


@dataclass(frozen=True)
class SharedSubagent:
    type: str | None
    activity: Activity | None
    text: str | None


@dataclass(frozen=True)
class SharedAgent:
    # Only to find its number by; it is not sent.
    id: str
    status: Status
    reason: Reason | None
    since: datetime | None
    source: str | None
    project: str | None
    tool: str | None
    activity: Activity | None
    text: str | None
    subagents: list[SharedSubagent]


def shared_agents(agents: Iterable[Agent], hidden_projects: Iterable[str] = ()) -> list[SharedAgent]:
    """What may be said of the agents outside the hidden projects, the most urgent first."""
    hidden = {project.casefold() for project in hidden_projects}
    shown = [_shared_agent(agent) for agent in agents if not (agent.project and agent.project.casefold() in hidden)]
    return sorted(shown, key=lambda agent: URGENCY[agent.status])


def _shared_agent(agent: Agent) -> SharedAgent:
    tool, activity = _name(agent.tool), _shared_activity(agent.activity)
    if agent.status == "blocked":
        text: str | None = BLOCKED_WORDS[agent.reason] + (f": {tool}" if tool and agent.reason == "permission" else "")
    elif agent.status == "error":
        text = "Stopped by an error"
    else:
        # agent-viewer shows this text in place of the status, so an agent at rest must have none.
        text = _in_words(activity) if agent.status == "working" else None
    return SharedAgent(
        id=agent.id,
        status=agent.status,
        reason=agent.reason,
        since=agent.since,
        source=agent.source,
        project=_name(agent.project),
        tool=tool,
        activity=activity,
        text=text,
        subagents=[_shared_subagent(subagent) for subagent in agent.subagents[:MOST_SUBAGENTS]],
    )


def _shared_subagent(subagent: Subagent) -> SharedSubagent:
    activity = _shared_activity(subagent.activity)
    return SharedSubagent(_name(subagent.type), activity, _in_words(activity))


def _shared_activity(activity: Activity | None) -> Activity | None:
    if activity is None:
        return None
    return Activity(activity.kind, _name(activity.target) if WORDS[activity.kind][1] else None)


def _in_words(activity: Activity | None) -> str | None:
    if activity is None:
        return None
    bare, with_target = WORDS[activity.kind]
    return with_target.format(activity.target) if with_target and activity.target else bare


def _name(text: str | None) -> str | None:
    return one_line(base_name(text or ""), LONGEST_NAME) or None
