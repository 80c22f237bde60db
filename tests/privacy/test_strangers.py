"""Anyone on the LAN can send a heartbeat, so only the team's may interrupt the user."""

import sys
import time

from playwright.sync_api import expect

from agentloft.core.clock import moment
from agentloft.core.config import change_settings
from agentloft.lan.privacy import shared_agents
from agentloft.lan.writing import Sender, write_heartbeat
from tests.lan.samples import agent
from tests.page.test_needs_you import NOTE_ALERTS
from tests.page.test_peers import send
from tests.page.visit import Visit
from tests.services.test_notifier import NOTE_DOWN, configure
from tests.support.waiting import eventually

ALERTS_ON = 'localStorage["agentloft.sound"] = localStorage["agentloft.desktop"] = true;'


def block_a_peer(loft, name, team_key):
    for status in "working", "blocked":

        def is_heard(status=status):
            agents = shared_agents([agent(status=status, reason="permission", since=moment(time.time()))])
            sender = Sender(name, name, 60, team_key=team_key)
            send(loft, write_heartbeat(sender, agents, {agents[0].id: 1}, time.time()))
            peers = loft.ui.get("/api/agent-activity").json()["peers"]
            return [(peer["name"], each["status"]) for peer in peers for each in peer["agents"]] == [(name, status)]

        eventually(is_heard)


def test_only_a_peer_with_the_team_key_causes_a_notice_sound_or_notification(loft, page):
    notes = loft.home / "notes.jsonl"
    notes.touch()
    configure(loft, sys.executable, "-c", NOTE_DOWN, notes)
    loft.up()
    page.add_init_script(NOTE_ALERTS + ALERTS_ON)
    tab = Visit(page, loft, "office")
    tab.switch_to("list")
    block_a_peer(loft, "stranger", "")
    expect(tab(".need")).to_contain_text("stranger")
    assert tab(".need").inner_text().count("Needs approval") == 1
    assert page.evaluate("[alerts, notes]") == [[], 0]

    change_settings(loft.paths, {"team_key": "our key"})
    block_a_peer(loft, "mate", "our key")
    eventually(lambda: page.evaluate("notes > 0 && alerts.length > 0"))
    assert "[mate]" in eventually(notes.read_text)
    assert "stranger" not in notes.read_text() + str(page.evaluate("alerts"))


def test_the_page_offers_details_when_a_peer_appears(loft, page):
    loft.up()
    tab = Visit(page, loft, "settings")
    expect(tab(".datagram pre")).to_contain_text("heartbeat")
    expect(tab(".datagram pre")).not_to_contain_text("test-machine")
    expect(tab(".banner")).to_have_count(0)
    block_a_peer(loft, "stranger", "")
    page.get_by_role("button", name="Share details").click()
    expect(tab(".datagram pre")).to_contain_text("test-machine")
    expect(tab(".banner")).to_have_count(0)
    assert loft.cli("config", "get", "share_details").stdout == "true\n"
