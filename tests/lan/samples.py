"""Agents and datagrams for the tests of this folder."""

import json

from agentloft.core.model import Activity, Agent

NOW = 1_800_000_000.0

# Byte for byte as agent-viewer's protocol is documented.
AGENT_VIEWER = (
    b'{"v": 1, "type": "heartbeat", "peerId": "7d0c1f0e-5b1a-4c57-9d0e-3f6a2b8c9d10", "name": "ada-laptop",'
    b' "agents": [{"id": 1, "label": "Agent #1", "projectDir": "shop", "status": "active",'
    b' "currentTool": "Reading cart.py", "subagents": [{"label": "explore codebase", "currentTool": "Searching"}]}]}'
)


def agent(session="s1", status="working", **fields):
    defaults = {"label": "Fix the cart", "source": "claude", "project": "shop"}
    return Agent(id=f"claude:{session}", status=status, **{**defaults, **fields})


def blocked(session="s1", **fields):
    return agent(session, "blocked", reason="permission", tool="Bash", activity=Activity("run", "rm"), **fields)


def datagram(peer_id="ada", **fields):
    """A heartbeat written without our own code."""
    defaults = {"v": 1, "type": "heartbeat", "peerId": peer_id, "name": peer_id, "agents": []}
    return json.dumps({**defaults, **fields}).encode()
