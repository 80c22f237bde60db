import pytest

from agentloft.lan.reading import DroppedError
from agentloft.lan.team_key import sign
from agentloft.lan.writing import Sender
from agentloft.peer_discovery.roster import Arrival, Roster, figures
from tests.lan.samples import NOW, datagram

US = Sender("me", "desk", 30, "my-install")
OUR_TEAM = Sender("me", "desk", 30, "my-install", "key")


def hear(roster, data, after=0, address="10.0.0.2"):
    """The reason why it was dropped, if it was."""
    try:
        roster.hear(Arrival(data, address, NOW + after))
    except DroppedError as error:
        return error.reason
    return None


def listed(roster, after=0):
    roster.expire(NOW + after)
    return [peer.peer_id for peer in roster.peers()]


def signed(after=0, **fields):
    return sign(datagram(sentAt=(NOW + after) * 1000, interval=5, **fields), "key")


@pytest.mark.parametrize(("fields", "lifetime"), [({"interval": 5}, 15), ({}, 90), ({"interval": 1e9}, 1800)])
def test_a_peer_lasts_three_intervals(fields, lifetime):
    roster = Roster(US)
    hear(roster, datagram(**fields))
    assert listed(roster, lifetime) == ["ada"]
    assert listed(roster, lifetime + 0.1) == []
    assert roster.arrivals() == {}


def test_a_clock_set_back_keeps_nobody_forever():
    roster = Roster(US)
    hear(roster, datagram())
    assert listed(roster, -3600) == []


def test_we_never_list_ourselves_but_do_list_a_clone():
    roster = Roster(US)
    hear(roster, datagram("me"))
    hear(roster, datagram("my-last-launch", name="desk", installId="my-install"))
    hear(roster, datagram("clone", installId="my-install"))
    assert listed(roster) == ["clone"]


def test_a_relaunch_succeeds_its_installation_wherever_it_is():
    roster = Roster(US)
    hear(roster, datagram("old", name="ada", installId="one"))
    hear(roster, datagram("twin", name="ada", installId="two"))
    hear(roster, datagram("new", name="renamed", installId="one"), address="10.0.0.9")
    assert listed(roster) == ["twin", "new"]


def test_two_agent_viewers_with_one_host_and_name_both_show_once_both_have_spoken_again():
    roster = Roster(US)
    hear(roster, datagram("a", name="ada"))
    hear(roster, datagram("elsewhere", name="ada"), address="10.0.0.9")
    hear(roster, datagram("b", name="ada"))
    assert listed(roster) == ["b", "elsewhere"]
    hear(roster, datagram("a", name="ada"), 1)
    hear(roster, datagram("b", name="ada"), 2)
    assert listed(roster) == ["a", "b", "elsewhere"]


def test_an_unchanged_peer_is_no_change():
    roster = Roster(US)
    hear(roster, datagram(agents=[{"id": 1, "age": 10}]))
    before = roster.peers()
    hear(roster, datagram(agents=[{"id": 1, "age": 40}]), 30.4)
    hear(roster, datagram(agents=[{"id": 1, "age": 40}]), 30.4, address="10.9.9.9")
    assert roster.peers() == before
    hear(roster, datagram(agents=[{"id": 1, "age": 1}]), 60)
    assert roster.peers()[0].agents[0].since.timestamp() == NOW + 59


@pytest.mark.parametrize("restarted", [False, True])
def test_a_replay_revives_nobody(restarted):
    roster = Roster(OUR_TEAM)
    hear(roster, signed())
    hear(roster, signed(1, goodbye=True), 1)
    assert listed(roster, 100) == []
    if restarted:
        roster = Roster(OUR_TEAM, roster.arrivals().values())
    assert hear(roster, signed(), 100) == "replayed"
    assert listed(roster, 122) == []
    assert hear(roster, signed(), 122) == "stale"
    assert roster.arrivals() == {}


def test_a_replayed_goodbye_removes_nobody():
    roster = Roster(OUR_TEAM)
    hear(roster, signed(goodbye=True))
    hear(roster, signed(1), 1)
    assert hear(roster, signed(goodbye=True), 2) == "replayed"
    assert listed(roster, 2) == ["ada"]


def test_a_flood_pushes_out_nobody_and_stays_bounded():
    roster = Roster(US)
    team = datagram("zoe", agents=[{"id": n} for n in range(20)])
    crowd = [{"id": n, "subagents": [{}] * 16} for n in range(100)]
    hear(roster, team, address="10.0.0.3")
    drops = [hear(roster, datagram(f"flood{n}", agents=crowd)) for n in range(150)]
    assert drops.count("tooManyPeers") == 22
    assert hear(roster, datagram("newcomer"), address="10.0.0.4") is None
    for n in range(150):
        hear(roster, datagram(f"spoof{n}", agents=crowd), address=f"10.1.0.{n}")
    assert hear(roster, team, 1, address="10.0.0.3") is None
    peers = roster.peers()
    assert (len(peers), peers[-1].name, len(peers[-1].agents)) == (256, "zoe", 20)
    assert sum(map(figures, peers)) < 7500
    assert {len(peer.agents) + peer.omitted for peer in peers} == {0, 20, 100}
