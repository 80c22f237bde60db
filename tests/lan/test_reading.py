import json
from unittest.mock import ANY

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agentloft.core import bus
from agentloft.core.clock import moment
from agentloft.core.model import Activity, Agent, Peer, Subagent
from agentloft.core.text import printable
from agentloft.lan import heartbeat_datagram
from agentloft.lan.reading import DroppedError, read_heartbeat, read_peer
from agentloft.lan.team_key import sign
from tests.lan.samples import AGENT_VIEWER, NOW, blocked, datagram


def read(data, key=""):
    return read_peer(read_heartbeat(data, key), "10.0.0.2", NOW)


def why_dropped(data, key=""):
    with pytest.raises(DroppedError) as caught:
        read(data, key)
    return caught.value.reason


def test_agent_viewers_datagram():
    peer_id = "7d0c1f0e-5b1a-4c57-9d0e-3f6a2b8c9d10"
    helper = Subagent(ANY, "explore codebase", "Searching")
    reading = Agent(
        f"{peer_id}:1", "Agent #1", "working", project="shop", current_tool="Reading cart.py", subagents=[helper]
    )
    assert read(AGENT_VIEWER) == Peer(peer_id, "ada-laptop", [reading], "10.0.0.2")


def test_our_extra_fields_survive_a_difference_of_clocks():
    [agent] = read(heartbeat_datagram("me", "desk", [blocked(since=moment(NOW - 5040))], 30, NOW - 5000)).agents
    assert (agent.status, agent.reason, agent.source, agent.tool) == ("blocked", "permission", "claude", "Bash")
    assert (agent.since, agent.activity) == (moment(NOW - 40), Activity("run"))


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("-home-dev-shop", "shop"),
        ("-Users-ada-web-shop", "web-shop"),
        ("C--Users-ada-shop", "shop"),
        ("/srv/shop/", "shop"),
        ("my-home-page", "my-home-page"),
        ("", None),
    ],
)
def test_a_project_given_as_a_path(sent, shown):
    assert read(datagram(agents=[{"id": 1, "projectDir": sent}])).agents[0].project == shown


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "malformed"),
        (b"[1]", "malformed"),
        (b"[" * 60000, "malformed"),
        (b'{"v":' + b"1" * 5000 + b"}", "malformed"),
        (datagram("../../etc"), "malformed"),
        (datagram(agents=None), "malformed"),
        (datagram(v="1"), "unsupported"),
        (datagram(v=True), "unsupported"),
        (datagram(v=2), "unsupported"),
        (datagram(type="hello"), "unsupported"),
    ],
    ids=range(10),
)
def test_what_is_not_a_heartbeat_is_dropped(data, reason):
    assert why_dropped(data) == reason


def test_a_bad_field_costs_only_itself():
    odd = {"id": 2, "status": "napping", "subagents": None, "currentTool": "cut \ud83d", "age": float("nan")}
    [agent] = read(datagram(agents=[None, {"id": "1"}, {"id": True}, odd])).agents
    assert agent == Agent("ada:2", "Agent #2", "working", current_tool="cut \ufffd")


def test_too_many_agents_keep_the_urgent_and_count_the_rest():
    peer = read(datagram(agents=[*({"id": n} for n in range(1, 500)), {"id": 500, "status": "waiting"}], omitted=7))
    assert (len(peer.agents), peer.agents[-1].id, peer.omitted) == (100, "ada:500", 407)


@pytest.mark.parametrize(("sent", "used"), [(5, 5), (1e-9, 0.5), (10**400, 600), (-1, None), ("5", None)], ids=range(5))
def test_the_senders_interval_is_kept_within_bounds(sent, used):
    assert read_heartbeat(datagram(interval=sent)).interval == used


def test_a_team_key_admits_only_its_own_signature():
    signed = sign(datagram(), "ours")
    assert read(signed) == read(datagram())
    assert (read(signed, "ours").trusted, read(signed).trusted, read(datagram(trusted=True)).trusted) == (
        True,
        False,
        False,
    )
    assert why_dropped(datagram(), "ours") == "unsigned"
    assert why_dropped(signed, "theirs") == "wrongKey"


@given(st.data())
def test_no_altered_byte_passes_the_signature(data):
    signed = bytearray(sign(AGENT_VIEWER, "ours"))
    signed[data.draw(st.integers(0, len(signed) - 1))] ^= data.draw(st.integers(1, 255))
    assert why_dropped(bytes(signed), "ours") in ("wrongKey", "unsigned")


texts = st.text(st.characters()) | st.sampled_from(["\x1b[2J\x1b]0;x\x07", "\ud800", "\u202e", "x" * 3000, "a\nb"])
words = st.sampled_from(["blocked", "waiting", "active", "permission", "edit", "claude"])
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.just(10**400) | texts | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=4,
)


def objects(required, *names, **shaped):
    optional = dict.fromkeys(names, anything) | {name: shape | anything for name, shape in shaped.items()}
    return st.fixed_dictionaries(required, optional=optional)


activities = objects({"kind": words}, "target")
subagents = st.lists(objects({}, "label", "currentTool", activity=activities) | anything, max_size=20)
agents = objects(
    {"id": st.integers(-1, 5)},
    *("label", "projectDir", "status", "currentTool", "exactStatus", "reason", "age", "source", "tool"),
    activity=activities,
    subagents=subagents,
)
heartbeats = objects(
    {"v": st.just(1), "type": st.just("heartbeat"), "peerId": st.just("ada"), "agents": st.lists(agents | anything)},
    *("name", "interval", "installId", "sentAt", "goodbye", "omitted"),
)


@st.composite
def damaged(draw):
    start = draw(st.integers(0, len(AGENT_VIEWER)))
    return AGENT_VIEWER[:start] + draw(st.binary(max_size=8)) + AGENT_VIEWER[start + draw(st.integers(0, 8)) :]


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


@given(st.binary() | damaged() | heartbeats.map(lambda fields: json.dumps(fields).encode()))
@example(datagram(name="\x1b[2J" + "x" * 3000, agents=[{"id": 1, "label": "\ud800\n\u202e", "age": 1e300}]))
def test_any_datagram_is_dropped_or_made_harmless(data):
    try:
        peer = read(data)
    except DroppedError:
        return
    assert bus.decode(bus.encode(peer), Peer) == peer
    assert len({agent.id for agent in peer.agents}) == len(peer.agents) <= 100
    assert all(len(agent.subagents) <= 16 for agent in peer.agents)
    for text in strings_in(json.loads(msgspec.json.encode(peer))):
        assert 0 < len(text) <= 120
        assert text == printable(text).replace("\n", "")
