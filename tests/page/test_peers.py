"""Other machines' agents on the page."""

import socket
import time

from playwright.sync_api import expect

from agentloft.core.clock import moment
from agentloft.core.model import Agent, Subagent
from agentloft.lan.writing import Sender, heartbeat_datagram, write_goodbye
from agentloft.sources.claude.imitation import ClaudeImitation
from tests.page.visit import PHONE

NAME = "<b>lab</b>"


def send(loft, datagram):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.sendto(datagram, ("127.0.0.1", loft.udp_port))


def test_a_peers_agents_follow_ours_under_its_name_and_are_read_only(running, visit):
    long_ago = moment(time.time() - 3600)
    remote = [
        Agent("a", "", "blocked", reason="permission", tool="Bash", project="api", since=long_ago),
        Agent("b", "", "working", project="api", subagents=[Subagent("t", "Secret task", type="Explore")]),
    ]
    tab = visit(running, "list")
    with ClaudeImitation(running.home, "/home/dev/shop") as local:
        local.name("Ours")
        local.prompt("Go")
        local.tool("ask", "Which one?")
        send(running, heartbeat_datagram("lab-id", NAME, remote, interval=60))
        expect(tab(".need strong")).to_have_text(["Ours", f"[{NAME}] Agent #1"])
        expect(tab(".need a")).to_have_count(1)
        for view in "dashboard", "list":
            tab.switch_to(view)
            expect(tab(".machine h2")).to_have_text(["This machine", NAME])
            expect(tab(".no-peers")).to_have_count(0)
            group = tab("[data-peer]")
            expect(group).to_contain_text("Explore")
            expect(group.locator("a, input, .icon-button, b")).to_have_count(0)
            tooltips = group.locator("[title]").evaluate_all("all => all.map(each => each.title)")
            assert tooltips
            assert all(tooltip.startswith(f"[{NAME}] ") for tooltip in tooltips), tooltips
            group.locator(".status-badge").first.click()
            assert tab.page.url.endswith(f"#/{view}")
        send(running, write_goodbye(Sender("lab-id", NAME, 60), time.time()))
        expect(tab(".machine h2")).to_have_text(["This machine"])
        expect(tab(".need strong")).to_have_text(["Ours"])


def test_a_crowded_lan_is_folded(running, visit):
    tab = visit(running, "list", size=PHONE)
    crowd = [Agent(str(number), "", "blocked", project="p" * 60) for number in range(20)]
    for number in range(8):
        send(running, heartbeat_datagram(f"peer-{number}", f"{number}{'n' * 60}", crowd, interval=60))
    expect(tab(".needs-count")).to_have_text("160")
    expect(tab(".agent-row")).to_have_count(100)
    tab("[data-peer] h2 button").last.click()
    expect(tab(".agent-row")).to_have_count(120)
    assert tab.sideways_scroll() == 0
