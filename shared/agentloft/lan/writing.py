"""Turning agents into one datagram that always fits."""

import bisect
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import msgspec

from agentloft.core.model import Agent
from agentloft.core.text import base_name
from agentloft.lan.privacy import SharedAgent, SharedSubagent, in_general, shared_agents
from agentloft.lan.protocol import LARGEST_SENT, MOST_AGENTS, VERSION, WIRE_STATUS
from agentloft.lan.team_key import SIGNATURE_SIZE, encrypt, sign


@dataclass(frozen=True)
class Sender:
    peer_id: str
    name: str
    interval: float
    install_id: str | None = None
    team_key: str = ""
    # With this set, anyone reads only this name and the general form. `name` and the details are for the team alone.
    public_name: str | None = None


class Detail(IntEnum):
    """Each level adds to the one below it."""

    STATUS = 0
    ACTIVITY = 1
    SUBAGENTS = 2
    PARTS = 3


def heartbeat_datagram(
    peer_id: str, name: str, agents: Sequence[Agent], interval: float, now: float | None = None
) -> bytes:
    """With details in clear text, and agents numbered by their place in the list. `now` is the present by default."""
    numbers = {agent.id: number for number, agent in enumerate(agents, 1)}
    sender = Sender(peer_id, name, interval)
    return write_heartbeat(sender, shared_agents(agents), numbers, time.time() if now is None else now)


def write_heartbeat(sender: Sender, agents: Sequence[SharedAgent], numbers: Mapping[str, int], now: float) -> bytes:
    """`agents` come the most urgent first. Detail gives way to the size limit, and then the last of them."""

    def body(count: int, detail: Detail) -> bytes:
        def entries(shown: Iterable[SharedAgent]) -> list[dict[str, object]]:
            return [_agent_entry(agent, numbers[agent.id], detail, now) for agent in shown]

        kept, encrypted = agents[:count], None
        if sender.team_key:
            encrypted = encrypt(msgspec.json.encode({"name": sender.name, "agents": entries(kept)}), sender.team_key)
        clear = entries(kept if sender.public_name is None else map(in_general, kept))
        return _body(sender, now, agents=clear, omitted=len(agents) - count or None, encrypted=encrypted)

    room = LARGEST_SENT - SIGNATURE_SIZE
    most = min(len(agents), MOST_AGENTS)
    for detail in reversed(Detail):
        if len(whole := body(most, detail)) <= room:
            return _signed(whole, sender)
    fitting = bisect.bisect_right(range(1, most), room, key=lambda count: len(body(count, Detail.STATUS)))
    return _signed(body(fitting, Detail.STATUS), sender)


def write_goodbye(sender: Sender, now: float) -> bytes:
    # A heartbeat without agents, rather than a type of its own, so that agent-viewer clears them too.
    return _signed(_body(sender, now, agents=[], goodbye=True), sender)


def _body(sender: Sender, now: float, **fields: object) -> bytes:
    head = _present(v=VERSION, type="heartbeat", peerId=sender.peer_id, name=sender.public_name or sender.name)
    extras = _present(interval=sender.interval, installId=sender.install_id, sentAt=round(now * 1000))
    return msgspec.json.encode(head | _present(**fields) | extras)


def _signed(body: bytes, sender: Sender) -> bytes:
    return sign(body, sender.team_key) if sender.team_key else body


def _agent_entry(agent: SharedAgent, number: int, detail: Detail, now: float) -> dict[str, object]:
    subagents = agent.subagents if detail >= Detail.SUBAGENTS else []
    return _present(
        id=number,
        label=f"Agent #{number}",
        projectDir=base_name(agent.project or ""),
        # A reader takes `projectDir` for a path, and keeps only its last part.
        project=agent.project if "/" in (agent.project or "") else None,
        status=WIRE_STATUS[agent.status],
        # To agent-viewer, this text is all that tells a blocked or failed agent from a finished one.
        currentTool=agent.text if detail >= Detail.ACTIVITY or agent.status != "working" else None,
        subagents=[_subagent_entry(subagent, detail) for subagent in subagents],
        exactStatus=agent.status,
        reason=agent.reason,
        age=max(0, round(now - agent.since.timestamp())) if agent.since else None,
        failure=agent.failure,
        finished=agent.has_finished or None,
        source=agent.source,
        tool=agent.tool if detail >= Detail.PARTS else None,
        activity=_activity_entry(agent, detail),
    )


def _subagent_entry(subagent: SharedSubagent, detail: Detail) -> dict[str, object]:
    return _present(
        label=subagent.type or "Subagent",
        currentTool=subagent.text,
        tag=subagent.tag,
        exactStatus="blocked" if subagent.is_blocked else None,
        activity=_activity_entry(subagent, detail),
    )


def _activity_entry(actor: SharedAgent | SharedSubagent, detail: Detail) -> dict[str, object] | None:
    if actor.activity is None or detail < Detail.PARTS:
        return None
    return _present(kind=actor.activity.kind, target=actor.activity.target)


def _present(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}
