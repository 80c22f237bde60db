"""The Sessions view in Chromium. The tests share one agentloft, and each writes sessions of its own."""

import contextlib
import re
import socket

import pytest
from playwright.sync_api import expect

from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from tests.page.visit import PHONE, Visit
from tests.sessions.writing import ESCAPES, MARKUP, Clock, converse
from tests.support.loft import Loft
from tests.support.waiting import eventually

HISTORY = 130


@pytest.fixture(scope="module")
def loft(tmp_path_factory):
    with contextlib.closing(Loft(tmp_path_factory.mktemp("home"))) as loft:
        for number in range(HISTORY):
            converse(CodexImitation(loft.home, "/archive", clock=Clock(200 + number)), 1, f"chore-{number}")
        loft.env["AGENTLOFT_PROCESS_SCAN_INTERVAL"] = "0.5"
        loft.up()
        yield loft


@pytest.fixture
def past(loft):
    return lambda folder="/shop": ClaudeImitation(loft.home, folder, clock=Clock())


@pytest.fixture
def visit(page, loft):
    """Opens the view, at a session once that is in the ledger. An error in the console fails the test."""
    tabs = []

    def opened(agent=None):
        if agent:
            eventually(lambda: loft.ui.get(f"/api/sessions/{agent.id}").json().get("session", {}).get("cost"))
        tabs.append(Visit(page, loft, f"sessions/{agent.id}" if agent else "sessions"))
        return tabs[-1]

    yield opened
    assert [error for tab in tabs for error in tab.unexpected_errors()] == []


def link_to(tab, agent):
    return tab(f'.session-link[href$="{agent.id}"]')


def top_of(locator):
    return locator.bounding_box()["y"]


def scroll_up(tab, pixels):
    tab.page.evaluate("pixels => scrollBy(0, -pixels)", pixels)
    expect(tab(".jumps button").first).to_be_visible()


def test_a_transcript_shows_each_kind_of_entry(visit, page, past):
    agent = past()
    agent.prompt("<system-reminder>Boilerplate.</system-reminder>")
    agent.prompt("Round the total")
    agent.result(agent.tool("edit", "/shop/cart.py", before="return x", after="return round(x)"))
    agent.result(agent.tool("run", "pytest -q"), "x" * 9000 + " the very end", failed=True)
    agent.finish(agent.launch("audit"), "All clear.")
    agent.reply("It is **fixed**.\n\n```python\ndef total(): ...\n```")
    agent.fail("The server is overloaded.")
    tab = visit(agent)

    expect(tab(".entry-reply strong")).to_have_text("fixed")
    expect(tab('.entry-reply [data-kind="keyword"]')).to_have_text("def")
    expect(tab(".notice")).to_contain_text("The server is overloaded.")
    expect(tab(".turn-cost")).to_contain_text(f"5 requests · {tab('.session-total').inner_text()}")
    expect(tab(".transcript")).not_to_contain_text("Boilerplate")
    tab(".entry-note button").first.click()
    expect(tab(".transcript")).to_contain_text("Boilerplate")
    page.get_by_role("button", name="Edit cart.py").click()
    expect(tab('[data-kind="added"]')).to_have_text("+return round(x)")
    page.get_by_role("button", name="Run pytest -q failed").click()
    expect(tab(".part-cut")).to_contain_text("1,013 more characters")
    assert tab.serious_findings() == []
    page.get_by_role("button", name="Show more").click()
    expect(tab(".tool-result[data-failed]")).to_contain_text("the very end")

    page.get_by_role("link", name="Open subagent").click()
    expect(tab(".entry-reply")).to_have_text("All clear.")
    expect(tab('.subagent-link[aria-current="page"]')).to_contain_text("audit")
    tab(".parent-link").click()
    expect(tab(".reader")).to_have_attribute("data-session", agent.id)


def test_it_pages_backward_without_moving_and_each_session_keeps_its_place(visit, page, past):
    long, other = converse(past(), 100, "long"), converse(past(), 1, "other")
    tab = visit(long)
    expect(page.locator("#main").get_by_text("Did long 99.")).to_be_in_viewport()
    expect(tab(".turn-cost")).to_have_count(40)
    first = tab(".transcript").get_by_text("Do long 60.")
    top = first.evaluate("row => { scrollTo(0, 0); return row.getBoundingClientRect().top }")
    expect(tab(".turn-cost")).to_have_count(80)
    assert top_of(first) == pytest.approx(top, abs=2)

    link_to(tab, other).click()
    expect(page.locator("#main").get_by_text("Did other 0.")).to_be_visible()
    page.go_back()
    expect(first).to_be_in_viewport()
    assert top_of(first) == pytest.approx(top, abs=2)
    tab.switch_to("list")
    page.go_back()
    expect(first).to_be_in_viewport()
    page.get_by_role("button", name="Jump to end").click()
    expect(page.locator("#main").get_by_text("Did long 99.")).to_be_in_viewport()


def test_a_new_session_is_followed_unless_the_reader_has_scrolled_up_or_picked_one(visit, page, loft):
    with contextlib.ExitStack() as running:

        def start(topic):
            agent = converse(running.enter_context(CodexImitation(loft.home, "/shop")), 15, topic)
            expect(tab(".follow-file")).to_contain_text(agent.session_id)
            return agent

        tab = visit()
        start("first")
        expect(page.locator("#main").get_by_text("Did first 14.")).to_be_in_viewport()
        second = start("second")
        expect(page.locator("#main").get_by_text("Did second 14.")).to_be_in_viewport()

        scroll_up(tab, 1000)
        converse(second, 1, "below")
        expect(page.locator("#main").get_by_text("Did below 0.")).to_be_attached()
        expect(page.locator("#main").get_by_text("Did below 0.")).not_to_be_in_viewport()
        third = start("third")
        expect(link_to(tab, third).get_by_role("img", name="Unread")).to_be_visible()
        expect(tab(".reader")).to_have_attribute("data-session", second.id)
        page.get_by_role("button", name="Jump to live").click()
        expect(page.locator("#main").get_by_text("Did third 14.")).to_be_in_viewport()
        expect(link_to(tab, third).get_by_role("img", name="Unread")).to_have_count(0)

        link_to(tab, third).click()
        start("fourth")
        expect(page.get_by_role("button", name="Jump to live")).to_be_visible()
        expect(tab(".reader")).to_have_attribute("data-session", third.id)
        expect(tab(".session-group h2").first).to_have_text("Live")


def test_the_sidebar_filters_and_loads_older_sessions_as_it_scrolls(visit, page, past):
    visit(converse(past(), 1)).page.get_by_label("Project").select_option("archive")
    links = page.locator(".session-link")
    expect(links).to_have_count(100)
    facts = r"Do chore-0 0\.\$0\.\d\dCodex · archive · ended\d\d:\d\d · [0-9a-f]{8}"
    expect(links.first).to_have_text(re.compile(facts))
    links.last.scroll_into_view_if_needed()
    expect(links).to_have_count(HISTORY)
    assert page.locator(".session-group h2").count() >= HISTORY // 24
    page.get_by_label("Source").select_option("claude")
    expect(page.get_by_text("No session matches these filters.")).to_be_visible()


def test_a_search_hit_opens_at_its_place(visit, page, past):
    agent = converse(past(), 60, "before")
    agent.prompt("请把购物车总价四舍五入")
    converse(agent, 100, "after")
    tab = visit(agent)
    expect(page.get_by_role("searchbox")).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.insert_text("总价")
    expect(tab(".hit mark")).to_have_text("总价")
    tab(".hit").click()
    for _ in "followed", "reloaded":
        expect(tab("[data-found]")).to_contain_text("购物车总价")
        expect(tab("[data-found]")).to_be_in_viewport()
        page.reload()

    def reached_the_end():
        page.evaluate("scrollBy(0, 5000)")
        return page.locator("#main").get_by_text("Did after 99.").count()

    eventually(reached_the_end)


def test_the_resume_command_is_copied_and_the_session_exported(visit, page, past):
    agent = converse(past("/my shop"), 1)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(agent)
    page.get_by_role("button", name="Copy resume command").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == f"cd '/my shop' && claude --resume {agent.session_id}"
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert download.value.suggested_filename == f"claude-{agent.session_id}.md"
    assert "> Do step 0.\n\nDid step 0." in download.value.path().read_text()


def test_a_log_that_is_rewritten_or_deleted_while_it_is_read(visit, page, past):
    agent = converse(past(), 3)
    tab = visit(agent)
    expect(page.locator("#main").get_by_text("Did step 2.")).to_be_visible()
    agent.path.write_text("".join(line for line in agent.path.read_text().splitlines(True) if "step 1" not in line))
    expect(tab(".entry-reply")).to_have_text(["Did step 0.", "Did step 2."])
    cost = tab(".session-total").inner_text()
    agent.path.unlink()
    expect(tab(".placard")).to_contain_text(f"has been deletedIts cost is still on record: {cost}")
    expect(page.get_by_role("link", name="Export")).to_have_count(0)


def test_what_a_log_says_stays_inert(visit, page, past):
    with socket.create_server(("127.0.0.1", 0)) as image_host:
        text = ESCAPES + MARKUP.format(port=image_host.getsockname()[1])
        agent = past("/<b>shop")
        agent.prompt(text)
        agent.result(agent.tool("run", text), text)
        agent.reply(text)
        tab = visit(agent)
        tab(".entry-tool button").click()
        expect(tab(".tool-result")).to_contain_text("<script>window.ran = true</script>")
        expect(tab(".entry-reply")).to_contain_text("<script>window.ran = true</script>")
        page.get_by_role("searchbox").fill("<script>")
        expect(tab(".hit mark")).to_have_text(["<script>"] * 3)

        expect(tab("main :is(script, img, iframe, b)")).to_have_count(0)
        expect(tab(".entry a")).to_have_text(["[image: tracker]"])
        assert not re.search("[\x1b\x07\x9b\u202e]", tab("body").text_content())
        assert page.evaluate("window.ran") is None
        image_host.setblocking(False)
        with pytest.raises(BlockingIOError):
            image_host.accept()


def test_on_a_phone_the_sidebar_is_a_drawer(visit, page, past):
    wide, other = past(), converse(past(), 1, "other")
    wide.prompt("w" * 300)
    wide.reply(f"```\n{'code ' * 80}\n```\n\n|{'a|' * 40}\n|{'-|' * 40}")
    page.set_viewport_size(PHONE)
    tab = visit(wide)
    expect(tab(".entry-reply table")).to_be_visible()
    expect(tab(".sidebar")).to_be_hidden()
    assert tab.sideways_scroll() == 0
    page.get_by_role("button", name="Sessions").click()
    link_to(tab, other).click()
    expect(page.locator("#main").get_by_text("Did other 0.")).to_be_in_viewport()
    expect(tab(".sidebar")).to_be_hidden()


def test_an_unknown_session_says_so(visit, page, loft):
    tab = visit()
    tab.expect_error("404")
    page.goto(f"{loft.url}/#/sessions/claude:..%2F..%2Fnothing")
    expect(tab(".placard")).to_contain_text("There is no such session")


@pytest.mark.parametrize(
    "path", ["/api/sessions?limit=0", "/api/sessions?cursor=x", "/api/search?q=", "/api/sessions/a/entries?after=-1"]
)
def test_a_bad_request_is_refused_in_words(loft, path):
    answer = loft.ui.get(path)
    assert answer.status_code in (400, 422)
    assert answer.json()["error"]
