"""The demo's peer: real heartbeats, sent to the loopback address alone."""

import itertools
import socket
import time
import uuid

from agentloft.cli.demo.imitations import FIRST, SECOND
from agentloft.cli.demo.steps import Routine
from agentloft.core.clock import moment
from agentloft.core.model import Activity, Agent, Subagent
from agentloft.lan.writing import heartbeat_datagram

NAME = "build-server"
INTERVAL = 5
ACTIVITY_SECONDS = 30
ACTIVITIES = Activity("edit", "exports.py"), Activity("run"), Activity("read", "schema.sql"), None


def heartbeats(sender: socket.socket, port: int) -> Routine:
    peer_id, began = str(uuid.uuid4()), moment(time.time() - 420)
    subagent = Subagent("subagent", "Explore", activity=Activity("search"), type="Explore")
    for activity in itertools.cycle(ACTIVITIES):
        first = Agent("first", "", "working", source=FIRST.source, project="data-pipeline", since=began)
        first.activity, first.subagents = Activity("plan"), [subagent] if activity else []
        second = Agent(
            "second", "", "working" if activity else "waiting", source=SECOND.source, project="data-pipeline"
        )
        second.activity, second.since = activity, moment(time.time())
        # Often, so that it is heard as soon as the services listen.
        for _ in range(ACTIVITY_SECONDS):
            sender.sendto(heartbeat_datagram(peer_id, NAME, [first, second], INTERVAL), ("127.0.0.1", port))
            yield 1
