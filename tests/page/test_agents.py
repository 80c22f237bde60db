"""Agents and subagents in the strip, the List and the Dashboard."""

import contextlib
import re

import pytest
from playwright.sync_api import expect

from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from agentloft.sources.openclaw.imitation import OpenClawImitation
from tests.page.visit import PHONE

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


@contextlib.contextmanager
def busy(loft, kind=ClaudeImitation, **options):
    with kind(loft.home, "/home/dev/shop", **options) as agent:
        agent.prompt("Round the total")
        yield agent


def test_the_empty_page_points_to_the_demo_and_the_firewall(running, visit):
    tab = visit(running)
    expect(tab(".no-agents")).to_contain_text("agentloft demo")
    tab.switch_to("list")
    expect(tab(".no-peers")).to_contain_text(re.compile(f"UDP {running.udp_port}.*firewall.*WSL2.*mirrored"))
    assert tab.serious_findings() == []


@pytest.mark.parametrize("kind", [ClaudeImitation, CodexImitation, OpenClawImitation])
def test_a_subagent_arrives_and_leaves(running, visit, kind):
    tab = visit(running)
    with busy(running, kind) as agent:
        expect(tab(".chip")).to_have_count(1)
        child = agent.launch("tests")
        chip = tab(".chip-subagent")
        expect(chip).to_have_attribute("data-key", re.compile(f"^{agent.id}:."))
        expect(chip.locator(".subagent-title")).to_have_text("ContractorSUB")
        expect(chip.locator("a")).to_have_attribute("title", re.compile("tests"))
        agent.finish(child)
        expect(chip).to_have_count(0)
        expect(tab(".chip")).to_have_count(1)
    expect(tab(".chip")).to_have_count(0)


def test_several_subagents_come_and_go_while_another_view_is_shown(running, visit):
    tab = visit(running)
    with busy(running) as agent:
        first, second, third = (agent.launch(task) for task in ("One", "Two", "Three"))
        expect(tab(".chip-task")).to_have_text(["One", "Two", "Three"])
        tab.switch_to("list")
        agent.finish(second)
        fourth = agent.launch("Four")
        expect(tab(".subagent-row .cell-task > :first-child")).to_have_text(["One", "Three", "Four"])
        tab.switch_to("office")
        expect(tab(".chip-task")).to_have_text(["One", "Three", "Four"])
        assert tab.keys(".chip") == [agent.id, *(f"{agent.id}:{child.tool_id}" for child in (first, third, fourth))]
        tab.switch_to("dashboard")
        for child in first, third, fourth:
            agent.finish(child)
        expect(tab(".card-subagents")).to_have_count(0)
        tab.switch_to("office")
        expect(tab(".chip")).to_have_count(1)


def test_a_phone_pages_the_strip_three_by_three(running, visit):
    tab = visit(running, size=PHONE, locale="zh-CN")
    with busy(running) as agent:
        children = [agent.launch(f"Task {number}") for number in range(10)]
        expect(tab(".strip-pager span")).to_have_text("1 / 2")
        corners = [(box["x"], box["y"]) for box in (chip.bounding_box() for chip in tab(".chip").all())]
        assert [len(set(axis)) for axis in (corners, *zip(*corners, strict=True))] == [9, 3, 3]
        tab(".strip-pager button").last.click()
        expect(tab(".subagent-title")).to_have_text(["外包SUB"] * 2)
        for child in children[:2]:
            agent.finish(child)
        expect(tab(".strip-pager")).to_have_count(0)
        expect(tab(".chip")).to_have_count(9)


@pytest.mark.parametrize(("view", "selector"), [("list", ".agent-row"), ("dashboard", ".agent-card")])
def test_a_row_or_card_tells_all_and_opens_the_transcript(running, visit, view, selector):
    tab = visit(running, view)
    with busy(running, branch="fix/cents") as agent:
        agent.tool("edit", "/home/dev/shop/cart.py", cache_read=150_000, output=9000)
        running.agent(id=agent.id, currentTool="Editing cart.py")
        for text in "Working", "Editing cart.py", "shop · fix/cents", agent.model, "/h":
            expect(tab(selector)).to_contain_text(text)
        cost = running.agent(id=agent.id)["usage"]["totalCost"]
        expect(tab(selector)).to_contain_text(f"${cost:.2f}")
        expect(tab(".context-gauge")).to_have_attribute("title", re.compile(r"Context: 1\d\dK of"))
        tab(".status-badge").click()
        expect(tab.page).to_have_url(re.compile(f"#/sessions/{agent.id}$"))


def test_a_new_name_survives_live_updates_and_a_reload(running, visit):
    tab = visit(running, "list")
    with busy(running) as agent:
        tab.page.get_by_role("button", name="Rename").click()
        expect(tab(".agent-name input")).to_be_focused()
        tab.page.keyboard.type("Cart 1")
        agent.tool("read", "/home/dev/shop/tax.py")
        expect(tab(".agent-row")).to_contain_text("Reading tax.py")
        tab.page.keyboard.type("23\n")
        running.agent(id=agent.id, label="Cart 123")
        tab.page.reload()
        expect(tab(".agent-name a")).to_have_text("Cart 123")


def test_text_from_logs_stays_text_and_never_widens_the_page(running, visit):
    tab = visit(running, size=PHONE)
    with busy(running, branch=MARKUP, model=MARKUP + "m" * 40) as agent:
        agent.name(MARKUP)
        agent.launch(MARKUP)
        agent.tool("run", f"echo {MARKUP}{'x' * 500}")
        agent.ask_permission()
        expect(tab(".need code")).to_contain_text(MARKUP)
        for view in "list", "dashboard", "cost", "office":
            tab.switch_to(view)
            expect(tab("main")).to_contain_text("<img src=x")
            expect(tab("img, b")).to_have_count(0)
            assert tab.sideways_scroll() == 0, view
