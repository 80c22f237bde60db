import pytest

from agentloft.lan.reading import DroppedError
from agentloft.lan.team_key import sign
from agentloft.lan.writing import Sender
from agentloft.peer_discovery.peer_table import Arrival, PeerTable, figures
from tests.lan.samples import NOW, datagram

US = Sender("me", "desk", 30, "my-install")
OUR_TEAM = Sender("me", "desk", 30, "my-install", "key")


def hear(table, data, after=0, address="10.0.0.2"):
    """The reason why it was dropped, if it was."""
    try:
        table.hear(Arrival(data, address, NOW + after))
    except DroppedError as error:
        return error.reason
    return None


def listed(table, after=0):
    table.expire(NOW + after)
    return [peer.peer_id for peer in table.peers()]


def signed(after=0, **fields):
    return sign(datagram(sentAt=(NOW + after) * 1000, interval=5, **fields), "key")


@pytest.mark.parametrize(("fields", "lifetime"), [({"interval": 5}, 15), ({}, 90), ({"interval": 1e9}, 1800)])
def test_a_peer_lasts_three_intervals(fields, lifetime):
    table = PeerTable(US)
    hear(table, datagram(**fields))
    assert listed(table, lifetime) == ["ada"]
    assert listed(table, lifetime + 0.1) == []
    assert table.arrivals() == {}


def test_a_clock_set_back_keeps_nobody_forever():
    table = PeerTable(US)
    hear(table, datagram())
    assert listed(table, -3600) == []


def test_we_never_list_ourselves_but_do_list_a_clone():
    table = PeerTable(US)
    hear(table, datagram("me"))
    hear(table, datagram("my-last-launch", name="desk", installId="my-install"))
    hear(table, datagram("clone", installId="my-install"))
    assert listed(table) == ["clone"]


def test_a_relaunch_succeeds_its_installation_wherever_it_is():
    table = PeerTable(US)
    hear(table, datagram("old", name="ada", installId="one"))
    hear(table, datagram("twin", name="ada", installId="two"))
    hear(table, datagram("new", name="renamed", installId="one"), address="10.0.0.9")
    assert listed(table) == ["twin", "new"]


def test_two_agent_viewers_with_one_host_and_name_both_show_once_both_have_spoken_again():
    table = PeerTable(US)
    hear(table, datagram("a", name="ada"))
    hear(table, datagram("elsewhere", name="ada"), address="10.0.0.9")
    hear(table, datagram("b", name="ada"))
    assert listed(table) == ["b", "elsewhere"]
    hear(table, datagram("a", name="ada"), 1)
    hear(table, datagram("b", name="ada"), 2)
    assert listed(table) == ["a", "b", "elsewhere"]


def test_an_unchanged_peer_is_no_change():
    table = PeerTable(US)
    hear(table, datagram(agents=[{"id": 1, "age": 10}]))
    before = table.peers()
    hear(table, datagram(agents=[{"id": 1, "age": 40}]), 30.4)
    hear(table, datagram(agents=[{"id": 1, "age": 40}]), 30.4, address="10.9.9.9")
    assert table.peers() == before
    hear(table, datagram(agents=[{"id": 1, "age": 1}]), 60)
    assert table.peers()[0].agents[0].since.timestamp() == NOW + 59


@pytest.mark.parametrize("restarted", [False, True])
def test_a_replay_revives_nobody(restarted):
    table = PeerTable(OUR_TEAM)
    hear(table, signed())
    hear(table, signed(1, goodbye=True), 1)
    assert listed(table, 100) == []
    if restarted:
        table = PeerTable(OUR_TEAM, table.arrivals().values())
    assert hear(table, signed(), 100) == "replayed"
    assert listed(table, 122) == []
    assert hear(table, signed(), 122) == "stale"
    assert table.arrivals() == {}


def test_a_replayed_goodbye_removes_nobody():
    table = PeerTable(OUR_TEAM)
    hear(table, signed(goodbye=True))
    hear(table, signed(1), 1)
    assert hear(table, signed(goodbye=True), 2) == "replayed"
    assert listed(table, 2) == ["ada"]


def test_a_flood_pushes_out_nobody_and_stays_bounded():
    table = PeerTable(US)
    team = datagram("zoe", agents=[{"id": n} for n in range(20)])
    crowd = [{"id": n, "subagents": [{}] * 16} for n in range(100)]
    hear(table, team, address="10.0.0.3")
    drops = [hear(table, datagram(f"flood{n}", agents=crowd)) for n in range(150)]
    assert drops.count("tooManyPeers") == 22
    assert hear(table, datagram("newcomer"), address="10.0.0.4") is None
    for n in range(150):
        hear(table, datagram(f"spoof{n}", agents=crowd), address=f"10.1.0.{n}")
    assert hear(table, team, 1, address="10.0.0.3") is None
    peers = table.peers()
    assert (len(peers), peers[-1].name, len(peers[-1].agents)) == (256, "zoe", 20)
    assert sum(map(figures, peers)) < 7500
    assert {len(peer.agents) + peer.omitted for peer in peers} == {0, 20, 100}
