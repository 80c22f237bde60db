"""Reading a datagram that anyone may have sent.

It takes two steps, so that a flood costs only the first: `read_heartbeat` checks who speaks, and `read_peer`
cleans up what they said. A field that makes no sense reads as absent.
"""

import json
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args

from agentloft.core.clock import LATEST, moment
from agentloft.core.model import Activity, ActivityKind, Agent, Peer, Reason, Status, Subagent
from agentloft.core.text import base_name, one_line
from agentloft.lan.protocol import (
    LONGEST_ACTIVITY,
    LONGEST_INTERVAL,
    LONGEST_NAME,
    MOST_AGENTS,
    MOST_SUBAGENTS,
    SHORTEST_INTERVAL,
    URGENCY,
    VERSION,
)
from agentloft.lan.team_key import decrypt, is_authentic, is_signed

Word = TypeVar("Word", bound=str)
Drop = Literal["malformed", "unsupported", "unsigned", "wrongKey", "stale", "replayed", "tooManyPeers"]

EXPLANATIONS: dict[Drop, str] = {
    "malformed": "it is not a JSON object with a peerId and a list of agents",
    "unsupported": "it is not a version 1 heartbeat",
    "unsigned": "it is unsigned, and team_key is set here",
    "wrongKey": "it was signed with another team_key, or altered",
    "stale": "it is signed but old, or the two clocks differ by over two minutes",
    "replayed": "it is signed but no newer than the last one from that peer",
    "tooManyPeers": "the list of peers is full",
}

STATUSES: tuple[Status, ...] = get_args(Status)
REASONS: tuple[Reason, ...] = get_args(Reason)
ACTIVITY_KINDS: tuple[ActivityKind, ...] = get_args(ActivityKind)
FEW_AGENTS = 3
LARGEST_COUNT = 1_000_000
LONGEST_AGE = 10 * 365 * 86400

_PEER_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_TAG = re.compile(r"[0-9a-f]{1,32}")
_SOURCE = re.compile(r"[a-z][a-z0-9-]{0,23}")
# agent-viewer may send a path with dashes for slashes. Past the home folder, they cannot be told from real ones.
_ENCODED_HOME = re.compile(r"\A(?:[A-Za-z]-)?-(?:(?:home|Users)-[^-]+|root)-(?=.)")


class DroppedError(Exception):
    def __init__(self, reason: Drop) -> None:
        super().__init__(EXPLANATIONS[reason])
        self.reason = reason


@dataclass(frozen=True)
class Heartbeat:
    peer_id: str
    name: str
    install_id: str | None
    interval: float | None
    sent_at: float
    goodbye: bool
    omitted: int
    # Signed with our team key.
    trusted: bool
    unchecked_agents: list[Any]


def read_heartbeat(datagram: bytes, team_key: str = "") -> Heartbeat:
    """Raises `DroppedError`, and nothing else."""
    if team_key and not is_authentic(datagram, team_key):
        raise DroppedError("wrongKey" if is_signed(datagram) else "unsigned")
    try:
        fields = _json_object(datagram)
        if team_key and isinstance(encrypted := fields.get("encrypted"), str):
            fields |= _json_object(decrypt(encrypted, team_key))
    except (ValueError, RecursionError):
        raise DroppedError("malformed") from None
    if _number(fields.get("v"), VERSION) != VERSION or fields.get("type") != "heartbeat":
        raise DroppedError("unsupported")
    peer_id, agents = _matching(fields.get("peerId"), _PEER_ID), fields.get("agents")
    if peer_id is None or not isinstance(agents, list):
        raise DroppedError("malformed")
    interval = _number(fields.get("interval"), float("inf"))
    return Heartbeat(
        peer_id=peer_id,
        name=_text(fields.get("name")) or peer_id[:8],
        install_id=_matching(fields.get("installId"), _PEER_ID),
        interval=min(max(interval, SHORTEST_INTERVAL), LONGEST_INTERVAL) if interval else None,
        sent_at=(_number(fields.get("sentAt"), LATEST * 1000) or 0) / 1000,
        goodbye=fields.get("goodbye") is True,
        omitted=int(_number(fields.get("omitted"), LARGEST_COUNT) or 0),
        trusted=bool(team_key),
        unchecked_agents=agents,
    )


def read_peer(heartbeat: Heartbeat, address: str, heard_at: float, *, brief: bool = False) -> Peer:
    """Its most urgent agents, by number, and a count of the others. In `brief`, a few and without subagents."""
    entries = {
        entry["id"]: entry
        for entry in heartbeat.unchecked_agents
        if isinstance(entry, dict) and type(entry.get("id")) is int and 0 <= entry["id"] <= LARGEST_COUNT
    }
    kept = sorted(entries, key=lambda number: URGENCY[_status(entries[number])])[: FEW_AGENTS if brief else MOST_AGENTS]
    agents = [_agent(heartbeat.peer_id, number, entries[number], heard_at, brief) for number in sorted(kept)]
    omitted = heartbeat.omitted + len(entries) - len(kept)
    failures = {
        agent.id: tag
        for agent, number in zip(agents, sorted(kept), strict=True)
        if agent.status == "error" and (tag := _matching(entries[number].get("failure"), _TAG))
    }
    return Peer(heartbeat.peer_id, heartbeat.name, agents, address, omitted, heartbeat.trusted, failures)


def _json_object(content: bytes) -> dict[str, Any]:
    # Not msgspec, which refuses the half of an emoji that JavaScript leaves when it cuts a string.
    fields = json.loads(content.decode(errors="replace"))
    if not isinstance(fields, dict):
        raise DroppedError("malformed")
    return fields


def _agent(peer_id: str, number: int, entry: dict[str, Any], heard_at: float, brief: bool) -> Agent:
    agent_id, status, age = f"{peer_id}:{number}", _status(entry), _number(entry.get("age"), LONGEST_AGE)
    subagents = None if brief else entry.get("subagents")
    return Agent(
        id=agent_id,
        label=_text(entry.get("label")) or f"Agent #{number}",
        status=status,
        source=_matching(entry.get("source"), _SOURCE),
        project=_text(entry.get("project")) or _project(entry.get("projectDir")),
        reason=_one_of(entry.get("reason"), REASONS) if status == "blocked" else None,
        since=None if age is None else moment(heard_at - age),
        outcome="done" if status == "waiting" and entry.get("finished") is True else None,
        tool=_text(entry.get("tool")),
        current_tool=_text(entry.get("currentTool"), LONGEST_ACTIVITY),
        activity=_activity(entry.get("activity")),
        subagents=_subagents(agent_id, subagents[:MOST_SUBAGENTS]) if isinstance(subagents, list) else [],
    )


def _subagents(agent_id: str, entries: list[Any]) -> list[Subagent]:
    """None is known by its place in the list, which shifts when one before it ends."""
    subagents = []
    namesakes: Counter[str] = Counter()
    for entry in entries:
        if not isinstance(entry, dict):
            continue
        label = _text(entry.get("label")) or "Subagent"
        # agent-viewer sends no tag, but its label is the subagent's task.
        tag = _matching(entry.get("tag"), _TAG) or f"{zlib.crc32(label.encode()):x}"
        namesakes[tag] += 1
        subagents.append(
            Subagent(
                tool_id=f"{agent_id}:{tag}:{namesakes[tag]}",
                label=label,
                current_tool=_text(entry.get("currentTool"), LONGEST_ACTIVITY),
                activity=_activity(entry.get("activity")),
                status="blocked" if entry.get("exactStatus") == "blocked" else "working",
            )
        )
    return subagents


def _status(entry: dict[str, Any]) -> Status:
    return _one_of(entry.get("exactStatus"), STATUSES) or _one_of(entry.get("status"), STATUSES) or "working"


def _activity(value: object) -> Activity | None:
    if isinstance(value, dict) and (kind := _one_of(value.get("kind"), ACTIVITY_KINDS)):
        return Activity(kind, _text(value.get("target")))
    return None


def _project(value: object) -> str | None:
    return _text(_ENCODED_HOME.sub("", base_name(value))) if isinstance(value, str) else None


def _text(value: object, limit: int = LONGEST_NAME) -> str | None:
    return one_line(value, limit) or None if isinstance(value, str) else None


def _matching(value: object, pattern: re.Pattern[str]) -> str | None:
    return value if isinstance(value, str) and pattern.fullmatch(value) else None


def _one_of(value: object, words: tuple[Word, ...]) -> Word | None:
    return next((word for word in words if word == value), None)


def _number(value: object, highest: float) -> float | None:
    return value if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= highest else None
