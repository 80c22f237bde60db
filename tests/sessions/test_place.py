"""Opening a search hit, and keeping the reader's place, in Chromium. The tests share one agentloft."""

import contextlib
import re

import pytest
from playwright.sync_api import expect

from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from tests.page.visit import DESKTOP, Visit, visiting
from tests.sessions.looking import SMALL_PHONE, drawn, open_hit, visible_match
from tests.sessions.writing import Clock, converse
from tests.support.loft import Loft
from tests.support.waiting import eventually

LINES = "".join(f"echo line {number}\n" for number in range(300))
PROSE = "Words that say little.\n\n" * 300
# What is searched for, and how it comes to be in a log.
HITS = {
    "end-of-command": lambda agent: agent.tool("run", f"{LINES}echo end-of-command"),
    "past-the-first-cut": lambda agent: agent.tool("run", f"{LINES * 4}echo past-the-first-cut\n{LINES}"),
    "in-a-prompt": lambda agent: agent.prompt(f"{PROSE}in-a-prompt\n{PROSE}"),
    "in-a-reply": lambda agent: agent.reply(f"{PROSE * 3}in-a-reply\n\n{PROSE}"),
    "far_to_the_right": lambda agent: agent.reply(f"{PROSE}```\n{'wide ' * 300}far_to_the_right\n```"),
    "last-cell": lambda agent: agent.reply(f"|{'heading|' * 40}last-cell|\n|{'-|' * 41}"),
    "def tokens(1": lambda agent: agent.reply(f"{PROSE}```python\ndef tokens(1): ...\n```"),
    "is **bold** now": lambda agent: agent.reply(f"{PROSE}It is **bold** now.\n\n{PROSE}"),
    "example.com/目标": lambda agent: agent.reply(f"{PROSE}See [this](https://example.com/目标).\n\n{PROSE}"),
    "/shop/deep/path.py": lambda agent: agent.tool("edit", "/shop/deep/path.py", before="x", after=LINES),
    'say "\\d+"': lambda agent: agent.tool("search", 'say "\\d+"'),
}


@pytest.fixture(scope="module")
def loft(tmp_path_factory):
    with contextlib.closing(Loft(tmp_path_factory.mktemp("home"))) as loft:
        loft.env["AGENTLOFT_PROCESS_SCAN_INTERVAL"] = "0.5"
        loft.up()
        yield loft


@pytest.fixture
def past(loft):
    return lambda: ClaudeImitation(loft.home, "/shop", clock=Clock())


@pytest.fixture
def visit(browser, loft):
    """Opens the view, at a session once that is in the ledger."""

    def opened(agent=None, size=DESKTOP):
        if agent:
            eventually(lambda: loft.ui.get(f"/api/sessions/{agent.id}").json().get("session", {}).get("cost"))
        view = f"sessions/{agent.id}" if agent else "sessions"
        return open_visit(lambda page: Visit(page, loft, view), size, has_touch=size != DESKTOP)

    with visiting(browser) as open_visit:
        yield opened


def said(tab, text):
    return tab(".transcript").get_by_text(text)


def top_of(locator):
    return locator.bounding_box()["y"]


@pytest.fixture(scope="module")
def haystack(loft):
    agent = ClaudeImitation(loft.home, "/shop", clock=Clock())
    for write in HITS.values():
        write(converse(agent, 5))
    return converse(agent, 50)


@pytest.mark.parametrize("size", [DESKTOP, SMALL_PHONE], ids=["desktop", "phone"])
def test_a_hit_opens_with_its_match_in_view(visit, haystack, size):
    tab = visit(haystack, size)
    for text in HITS:
        open_hit(tab, text.upper())
        eventually(lambda: visible_match(tab) == text)  # noqa: B023 - called at once
        assert tab.sideways_scroll() == 0


def test_a_match_far_into_a_text_is_loaded_with_what_is_around_it(visit, past):
    agent = past()
    agent.reply(f"{'a ' * 300_000}beyond-the-last-cut{' z' * 300_000}")
    tab = visit(agent, SMALL_PHONE)
    open_hit(tab, "beyond-the-last-cut")
    for _ in "followed", "reloaded":
        eventually(lambda: visible_match(tab) == "beyond-the-last-cut")
        expect(tab(".part-cut")).to_contain_text(["568,000 earlier characters", "568,019 more characters"])
        tab.page.reload()
    eventually(lambda: visible_match(tab))
    tab.page.get_by_role("button", name="Show more").click()
    expect(tab(".part-cut")).to_contain_text(["568,000 earlier characters", "120,019 more characters"])
    tab.page.get_by_role("button", name="Show the start").click()
    expect(tab(".part-cut")).to_contain_text(["688,019 more characters"])


@pytest.mark.parametrize("size", [DESKTOP, SMALL_PHONE], ids=["desktop", "phone"])
def test_clicking_a_hit_again_returns_to_it(visit, haystack, size):
    tab = visit(haystack, size)
    for leave in "scrollBy(0, 3000)", "document.querySelector('[data-found] pre').scrollTop = 0", None:
        open_hit(tab, "end-of-command")
        eventually(lambda: visible_match(tab))
        if leave:
            tab.page.evaluate(leave)
            drawn(tab)
            assert not visible_match(tab)


def test_typing_keeps_the_hits_until_the_next_come_and_enter_searches_again(visit, past):
    agent = past()
    agent.reply("总价 is zongjia, typed once.")
    tab = visit(agent)
    field, asked = tab.page.get_by_role("searchbox"), []
    tab.page.on("request", lambda request: "/api/search" in request.url and asked.append(request.url))
    field.fill("zongjia, ")
    expect(tab(".hit mark")).to_have_text("zongjia,")
    tab(".session-list").evaluate("""list => new MutationObserver(() => {
        window.flickered ||= !list.querySelector(".hit") && performance.now() - window.typedAt < 400
    }).observe(list, { childList: true, subtree: true })""")
    field.evaluate("field => field.addEventListener('input', () => { window.typedAt = performance.now() })")
    field.press_sequentially("typed")
    expect(tab(".hit mark")).to_have_text("zongjia, typed")
    assert not tab.page.evaluate("window.flickered")

    agent.reply("It is zongjia, typed twice.")
    field.press("Enter")
    expect(tab(".hit")).to_have_count(2)

    field.select_text()
    asked.clear()
    keyboard = tab.page.context.new_cdp_session(tab.page)
    for letters in "zo", "zong", "zong'jia":
        keyboard.send("Input.imeSetComposition", {"text": letters, "selectionStart": 0, "selectionEnd": 0})
        drawn(tab)
    keyboard.send("Input.insertText", {"text": "总价"})
    expect(tab(".hit mark")).to_have_text(["总价"])
    assert not [url for url in asked if "q=zo" in url]


def test_back_from_a_subagent_returns_to_where_the_reader_was(visit, past):
    agent = past()
    agent.prompt("The hit before a subagent")
    converse(agent, 15).finish(agent.launch("audit"), "All clear.")
    tab = visit(converse(agent, 15))
    open_hit(tab, "hit before a subagent")
    eventually(lambda: visible_match(tab))
    link = tab.page.get_by_role("link", name="Open subagent")
    link.evaluate("link => link.scrollIntoView({ block: 'center' })")
    drawn(tab)
    top = top_of(link)
    link.click()
    expect(tab(".entry-reply")).to_have_text(["All clear."])
    tab.page.go_back()
    expect(link).to_be_in_viewport()
    assert top_of(link) == pytest.approx(top, abs=2)


def test_a_result_keeps_its_own_scroll_position(visit, past):
    agent, others = past(), [converse(past(), 1) for _ in range(8)]
    agent.result(agent.tool("run", "make"), LINES)
    tab = visit(agent)
    tab(".entry-tool button").click()
    result = tab(".tool-result pre")
    result.evaluate("box => { box.scrollTop = 1500 }")
    drawn(tab)
    # Only the last few transcripts stay loaded.
    for elsewhere in others[:1], others:
        for each in *elsewhere, agent:
            tab(f'.session-link[href$="{each.id}"]').click()
            expect(tab(".reader")).to_have_attribute("data-session", each.id)
        expect(result).to_have_js_property("scrollTop", 1500)
    tab.switch_to("list")
    tab.page.go_back()
    expect(result).to_have_js_property("scrollTop", 1500)


def test_opening_the_last_call_keeps_it_in_view_and_goes_on_following(visit, loft):
    with ClaudeImitation(loft.home, "/shop") as first, contextlib.ExitStack() as running:
        tab = visit()
        converse(first, 15).result(first.tool("run", "make"), LINES)
        call = tab.page.get_by_role("button", name="Run make")
        call.click()
        expect(tab(".tool-result pre")).to_be_in_viewport(ratio=1)
        expect(tab(".jumps button")).to_have_count(0)
        converse(first, 5, "later")
        expect(said(tab, "Did later 4.")).to_be_attached()
        expect(tab(".jumps button")).to_have_text("Jump to live")
        expect(call).to_be_in_viewport()
        converse(running.enter_context(CodexImitation(loft.home, "/api")), 1, "next")
        expect(said(tab, "Did next 0.")).to_be_in_viewport()


def test_cards_that_come_and_go_above_a_transcript_do_not_stop_following(visit, loft):
    with ClaudeImitation(loft.home, "/shop") as agent:
        converse(agent, 10)
        tab = visit(size=SMALL_PHONE)
        for number in range(3):
            agent.prompt("Go on.")
            call = agent.tool("run", "make", asks=True)
            expect(tab('.need[data-kind="blocked"]')).to_be_visible()
            assert tab('.need[data-kind="blocked"] .need-body').bounding_box()["height"] >= 42
            agent.result(call, "Built.")
            agent.reply(f"Done {number}.")
            expect(said(tab, f"Done {number}.")).to_be_in_viewport()
            expect(tab(".needs")).to_be_hidden()
            expect(tab(".jumps button")).to_have_count(0)


def test_a_paused_transcript_stands_still(visit, loft):
    with ClaudeImitation(loft.home, "/shop") as agent:
        converse(agent, 15, "early")
        tab = visit()
        last = said(tab, "Did early 14.")
        expect(last).to_be_in_viewport()
        tab.page.get_by_role("button", name="Pause").click()
        expect(tab(".follow")).to_contain_text("Paused")
        top = top_of(last)
        converse(agent, 10, "late")
        expect(tab(".jumps button")).to_have_text("Jump to end")
        expect(said(tab, "Did late 9.")).to_be_attached()
        assert top_of(last) == pytest.approx(top, abs=2)
        tab.page.get_by_role("button", name="Resume", exact=True).click()
        expect(said(tab, "Did late 9.")).to_be_in_viewport()


def test_an_agent_that_has_no_log_yet_causes_no_error(visit, loft):
    with ClaudeImitation(loft.home, "/shop") as agent:
        tab = visit()
        tab(f'.session-link[href$="{agent.id}"]').click()
        expect(tab(".placard")).to_contain_text("The first prompt will appear here.")
        agent.prompt("Begin")
        expect(tab(".entry-prompt")).to_contain_text("Begin")


def test_a_call_opened_while_the_server_is_down_fills_when_it_returns(browser, home):
    with contextlib.closing(Loft(home)) as loft, visiting(browser) as open_visit:
        agent = ClaudeImitation(home, "/shop", clock=Clock())
        agent.result(agent.tool("run", "make"), "It is built.")
        services = loft.up()
        tab = open_visit(lambda page: Visit(page, loft, f"sessions/{agent.id}"))
        for error in "net::ERR_", "503":
            tab.expect_error(error)
        expect(tab(".entry-tool")).to_be_visible()
        services.terminate()
        services.wait()
        tab(".entry-tool button").click()
        expect(tab(".tool-result .problem")).to_be_visible()
        loft.up()
        expect(tab(".tool-result pre")).to_have_text("It is built.")
        expect(tab(".entry .problem")).to_have_count(0)


def test_on_a_phone_back_closes_the_drawer_which_leaves_no_step_behind(visit, past):
    first, second = converse(past(), 1, "first"), converse(past(), 1, "second")
    tab = visit(first, SMALL_PHONE)
    page, opener = tab.page, tab.page.get_by_role("button", name="Sessions")
    for close in page.go_back, page.get_by_role("button", name="Close").tap:
        opener.tap()
        expect(tab(".sidebar")).to_be_visible()
        close()
        expect(tab(".sidebar")).to_be_hidden()
        page.wait_for_function("() => !history.state.drawer")
        expect(page).to_have_url(re.compile(f"{first.id}$"))
    opener.tap()
    tab(f'.session-link[href$="{second.id}"]').tap()
    expect(said(tab, "Did second 0.")).to_be_visible()
    expect(tab(".sidebar")).to_be_hidden()
    page.go_back()
    expect(said(tab, "Did first 0.")).to_be_visible()
    expect(tab(".sidebar")).to_be_hidden()
    page.go_back()
    expect(page).to_have_url("about:blank")


@pytest.mark.parametrize("size", [DESKTOP, SMALL_PHONE], ids=["desktop", "phone"])
def test_the_keyboard_neither_scrolls_from_the_bars_nor_goes_under_them(visit, past, size):
    agent = past()
    for number in range(60):
        agent.result(agent.tool("run", f"make {number}"), "Built.")
    tab = visit(agent, size)
    last = tab.page.get_by_role("button", name="Run make 59")
    expect(last).to_be_in_viewport()
    top = top_of(last)
    for _ in range(10):
        tab.page.keyboard.press("Tab")
        assert top_of(last) == top
    last.focus()
    heading = tab(".session-heading").bounding_box()
    for _ in range(35):
        tab.page.keyboard.press("Shift+Tab")
        assert top_of(tab(":focus")) >= heading["y"] + heading["height"]


def test_the_focus_enters_the_drawer_and_leaves_it_for_the_button_or_the_hit(visit, haystack):
    tab = visit(haystack, SMALL_PHONE)
    page, opener = tab.page, tab.page.get_by_role("button", name="Sessions")
    opener.press("Enter")
    expect(page.get_by_role("button", name="Close")).to_be_focused()
    expect(tab(".reader")).to_have_js_property("inert", True)
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()
    page.wait_for_function("() => !history.state.drawer")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("deep/path.py")
    expect(tab(".hit mark")).to_have_text("deep/path.py")
    tab(".hit").press("Enter")
    expect(tab("[data-found]")).to_be_focused()
    page.keyboard.press("Tab")
    expect(tab("[data-found] .fold-toggle")).to_be_focused()


def test_on_a_phone_the_bars_are_low_and_the_controls_large(visit, past):
    def small_controls():
        return tab(".view-sessions :is(a, button, input, select):visible").evaluate_all(
            "all => all.filter(each => Math.min(each.offsetWidth, each.offsetHeight) < 44).map(each => each.outerHTML)"
        )

    agent = past()
    agent.finish(agent.launch("audit"), "All clear.")
    agent.result(agent.tool("run", "make"), LINES * 3)
    tab = visit(agent, SMALL_PHONE)
    tab.page.get_by_role("button", name="Run make").tap()
    expect(tab(".part-cut")).to_be_visible()
    eventually(lambda: top_of(tab(".session-heading")) + tab(".session-heading").bounding_box()["height"] <= 100)
    tab.page.get_by_role("button", name="Actions").tap()
    expect(tab.page.get_by_role("link", name="Export")).to_be_visible()
    assert (small_controls(), tab.serious_findings()) == ([], [])
    tab.page.get_by_role("link", name="Open subagent").tap()
    expect(tab(".parent-link")).to_be_visible()
    tab.page.get_by_role("button", name="Sessions").tap()
    expect(tab(".subagent-link")).to_be_visible()
    assert small_controls() == []
