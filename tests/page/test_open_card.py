"""A card of Needs you opens to the whole request."""

import re

import pytest
from playwright.sync_api import expect

from agentloft.core.model import Candidate, FileDiff, Option, Question
from tests.office.gateway import agent
from tests.page.samples import COMMAND, blocked, every_request, failed, finished, limited
from tests.page.visit import DESKTOP, PHONE

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def open_by_link(tab, name):
    tab.page.evaluate("id => { location.hash = `#/list?need=${id}` }", f"claude:{name}")
    card = tab(f'.open-need[data-key="claude:{name}"]')
    expect(card).to_be_visible()
    return card


def test_each_kind_of_request_is_whole(show):
    tab = show(every_request())
    card = open_by_link(tab, "command")
    assert card.locator("pre").inner_text() == f"set -e\n{COMMAND}"
    expect(card).to_contain_text("shop · main · claude · account .claude-work")
    expect(card.locator(".request-note")).to_have_count(0)

    expect(open_by_link(tab, "mcp").locator("figure")).to_contain_text(re.compile("create_issue.*one cent", re.DOTALL))

    card = open_by_link(tab, "edit")
    expect(card.locator("[data-kind=removed]")).to_have_text(["- return sum(items)"])
    expect(card.locator("[data-kind=added]")).to_have_count(2)
    expect(card.locator("figcaption")).to_have_text(["Edit/shop/cart.py+2 −1"])
    expect(card).to_contain_text("1,234 characters are left out")

    card = open_by_link(tab, "question")
    expect(card.locator("li")).to_contain_text(["many writers", "SQLite", "Lint"])
    expect(card).to_contain_text("Which checks?Choose any")

    card = open_by_link(tab, "plan")
    expect(card).to_contain_text("Has a plan")
    expect(card).to_contain_text("Move table number 60.")

    expect(open_by_link(tab, "subagent")).to_contain_text("The subagent “Clean up” asks.")

    card = open_by_link(tab, "unsure")
    expect(card).to_contain_text("It is one of these 2.")
    expect(card.locator("pre")).to_have_text(["npm test", "rm -rf build"])

    card = open_by_link(tab, "unwritten")
    expect(card).to_contain_text("Look at its terminal.")
    expect(card.locator(".inferred")).to_be_visible()


@pytest.mark.parametrize(("size", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "phone"])
def test_every_open_card_fits_and_passes_axe(show, size, scheme):
    agents = [*every_request(), failed("failed"), limited("limited"), finished("finished")]
    tab = show(agents, size=size, color_scheme=scheme, reduced_motion="reduce")
    tab(".needs-more").click()
    # Only the header is new, and the rows behind an open card would be judged against it.
    tab("main").evaluate("main => { main.hidden = true }")
    assert tab.serious_findings() == []
    tab(".needs-more").click()
    for each in agents:
        box = open_by_link(tab, each.label).bounding_box()
        assert box["x"] >= 0
        assert box["x"] + box["width"] <= size["width"]
        assert box["y"] + box["height"] <= size["height"]
        assert tab.serious_findings() == [], each.label


def test_a_request_stays_text(show):
    text = MARKUP + "x" * 900
    agents = [
        blocked("a", text, tool=text, subagent=text, changes=[FileDiff(text, f"+{text}")]),
        blocked("b", text, "question", questions=[Question(text, [Option(text, text)])]),
        blocked("c", text, certain=False, candidates=[Candidate(text, text, text)] * 2),
        blocked("d", text, "plan"),
    ]
    tab = show(agents, size=PHONE)
    for each in agents:
        body = open_by_link(tab, each.label).locator(".open-need-body")
        expect(body).to_contain_text(text)
        expect(tab("img, b")).to_have_count(0)
        assert body.evaluate("body => body.scrollWidth - body.clientWidth") == tab.sideways_scroll() == 0


def test_the_keyboard_opens_closes_and_reaches_the_transcript(show):
    tab = show([blocked("a", "make")])
    tab.expect_error("503")
    keyboard, button = tab.page.keyboard, tab(".need-body")
    button.focus()
    keyboard.press("Enter")
    expect(tab(".open-need")).to_be_focused()
    expect(button).to_have_attribute("aria-expanded", "true")
    keyboard.press("Escape")
    expect(tab(".open-need")).to_have_count(0)
    expect(button).to_be_focused()

    keyboard.press("Space")
    expect(tab(".open-need")).to_be_focused()
    for key in "Tab", "Tab", "Tab", "Enter":
        keyboard.press(key)
    expect(tab.page).to_have_url(re.compile("#/sessions/claude:a$"))
    expect(tab(".open-need")).to_have_count(0)


def test_a_link_opens_a_card_on_any_view_and_again_after_it_was_closed(show):
    tab = show([blocked("a", "make")], view="office?need=claude:a")
    expect(tab(".open-need pre")).to_have_text("make")
    tab.page.get_by_role("button", name="Close").click()
    expect(tab.page).to_have_url(re.compile("#/office$"))
    open_by_link(tab, "a")
    tab("main").click(position={"x": 5, "y": 5})
    expect(tab(".open-need")).to_have_count(0)


def test_a_link_that_is_followed_late_says_so(show):
    tab = show([agent("a")])
    expect(open_by_link(tab, "a")).to_contain_text("It no longer needs you.")
    expect(open_by_link(tab, "b")).to_contain_text("That agent is not running.")


def test_an_open_card_follows_the_next_request_and_closes_once_answered(show, stage):
    tab = show([blocked("a", "make")])
    tab(".need-body").click()
    expect(tab(".open-need pre")).to_have_text("make")
    stage.show([blocked("a", "make install")])
    expect(tab(".open-need pre")).to_have_text("make install")
    stage.show([agent("a")])
    expect(tab(".open-need")).to_have_count(0)
    stage.show([blocked("a", "make clean")])
    expect(tab(".need")).to_contain_text("make clean")
    expect(tab(".open-need")).to_have_count(0)
