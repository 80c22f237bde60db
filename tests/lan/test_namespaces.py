"""Hosts on a LAN of their own, which broadcast to everyone on the real port, as they do by default."""

import contextlib

import pytest

from agentloft.sources.claude.imitation import ClaudeImitation
from tests.lan.namespaces import Lan, NoNamespacesError
from tests.support.waiting import eventually

# Each wait is shorter than the heartbeat interval, so whatever arrives was sent as news.
# `python -m benchmarks.peers` times the same steps.


@pytest.fixture
def lan(tmp_path):
    try:
        lan = Lan(tmp_path, "ada", "bob", "cyd")
    except NoNamespacesError as error:
        pytest.skip(str(error))
    with contextlib.closing(lan):
        yield lan
        for host in lan.hosts:
            print(host.loft.output() if host.loft.output_file.exists() else "")


def test_three_hosts_find_each_other_share_a_blocked_agent_and_survive_a_cut(lan):
    ada, bob, cyd = lan.hosts
    lan.namespaces[0].ip("route add default via 10.77.0.254")
    for host in lan.hosts:
        host.up()
    assert [peer.address for peer in ada.sees("bob", "cyd")] == ["10.77.0.2", "10.77.0.3"]
    bob.sees("ada", "cyd")
    cyd.sees("ada", "bob")

    with ClaudeImitation(ada.loft.home, "/home/dev/shop") as agent:
        agent.prompt("Delete the secret plans")
        agent.tool("run", "rm -r /home/dev/secret")
        agent.ask_permission()
        for host in bob, cyd:
            host.sees_agent(status="blocked", project="shop", current_tool="Needs approval: Bash", source="claude")
        assert "secret" not in ada.sharing.datagram

        # Or it would take three times 30 s to be missed.
        ada.set(heartbeat_interval=0.5)
        eventually(lambda: '"interval":0.5' in ada.sharing.datagram)
        lan.switch.ip("link set port1 nomaster")
        bob.sees("cyd")
        cyd.sees("bob")
        lan.switch.ip("link set port1 master lan")
        for host in bob, cyd:
            host.sees_agent(status="blocked")


def test_a_lost_network_shows_in_health_and_a_new_one_is_used_at_once(lan):
    ada, bob, _ = lan.hosts
    lan.namespaces[0].ip("link set eth0 down", "address flush dev eth0")
    ada.start("broker", "peer-broadcast")
    bob.start("broker", "peer-discovery")
    eventually(lambda: "No network" in ada.problems("peer-broadcast"))

    lan.namespaces[0].ip("address add 10.77.0.11/24 dev eth0", "link set eth0 up")
    assert bob.sees("ada")[0].address == "10.77.0.11"
    eventually(lambda: ada.health["peer-broadcast"].state == "running")


@pytest.mark.parametrize("interface", ["docker0", "wg0"])
def test_a_bridge_or_vpn_is_used_only_if_it_is_named(lan, interface):
    ada, bob, _ = lan.hosts
    lan.namespaces[0].ip(
        "link set eth0 down", f"link set eth0 name {interface} up", f"route add default dev {interface}"
    )
    bob.start("broker", "peer-discovery")
    ada.start("broker", "peer-broadcast")
    eventually(lambda: "broadcast_interfaces" in ada.problems("peer-broadcast"))
    bob.sees()

    ada.set(broadcast_interfaces=[interface])
    bob.sees("ada")
