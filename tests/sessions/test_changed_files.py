"""The list of changed files in Chromium."""

import contextlib
import re
import shutil
import time

import pytest
from playwright.sync_api import expect

from agentloft.core.devices import Devices
from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from tests.page.visit import Visit
from tests.sessions.looking import SMALL_PHONE, drawn, visible_match
from tests.sessions.writing import Clock, converse, edit
from tests.support.loft import Loft
from tests.support.scratch_ledger import DATA
from tests.support.waiting import eventually

RECORDING = DATA / "edits/claude-code-2.1.358/home"
RECORDED = f"claude:{next(RECORDING.glob('.claude/projects/*/*.jsonl')).stem}"
PATCHED = "codex:01a2cde8-e3c3-7fe0-9495-e0e6922d75de"


@pytest.fixture(scope="module")
def loft(tmp_path_factory):
    with contextlib.closing(Loft(tmp_path_factory.mktemp("home"))) as loft:
        for recording in RECORDING, DATA / "edits/codex-0.177.4/home":
            shutil.copytree(recording, loft.home, dirs_exist_ok=True)
        loft.up()
        yield loft


def visit(page, loft, session_id, query=""):
    eventually(lambda: loft.ui.get(f"/api/sessions/{session_id}").json().get("session", {}).get("cost"))
    return Visit(page, loft, f"sessions/{session_id}{query}")


def test_a_paired_device_may_read_them_and_a_stranger_may_not(loft):
    devices, route = Devices(loft.paths), f"/api/sessions/{RECORDED}/changes"
    token = devices.pair(devices.new_code("phone", time.time()), time.time())
    eventually(lambda: loft.ui.get(route).json().get("files"))
    for url, name in (route, "files"), (f"{route}/diffs?path=prices.py", "edits"):
        answer = loft.ui.get(url, headers={"Authorization": f"Bearer {token}"})
        assert (bool(answer.json()[name]), answer.headers["Cache-Control"]) == (True, "no-store")
        assert loft.ui.get(url, headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_from_the_heading_to_a_diff_to_its_call_and_back_by_keyboard(page, loft):
    tab = visit(page, loft, RECORDED)
    page.get_by_role("link", name="Changed files").press("Enter")
    expect(tab(".changes h3")).to_have_text("16 files changed")
    expect(tab(".changed-files a", has_text="prices.py")).to_contain_text("+4 −4")
    unsure = tab(".changed-files a", has_text="sub.txt")
    expect(unsure).to_contain_text("+2 −?")
    unsure.press("Enter")
    expect(tab(".changes h3")).to_be_focused()
    expect(tab(".file-edits")).to_contain_text("Subagent: Tidy the notes")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(tab("[data-found]")).to_contain_text("the log does not say what was there before")
    expect(tab("[data-found]")).to_be_focused()
    page.go_back()
    expect(tab(".file-edits pre")).to_have_text("+t +u")
    page.go_back()
    expect(unsure).to_be_focused()
    assert tab.unexpected_errors() == []


def test_it_fits_a_small_phone_and_follows_a_live_session(page, loft):
    page.set_viewport_size(SMALL_PHONE)
    agent = converse(ClaudeImitation(loft.home, "/shop", clock=Clock()), 1)
    path = f"{'deep/' * 20}<b>&file=#?.py"
    tab = visit(page, loft, agent.id)
    tab(".actions-button").click()
    page.get_by_role("link", name="Changed files").click()
    expect(tab(".changes h3")).to_have_text("No file has been edited")
    edit(agent.launch("Helper"), path)

    def check():
        assert min(link.bounding_box()["height"] for link in tab(".changes :is(a, button)").all()) >= 44
        assert (tab.sideways_scroll(), tab.serious_findings()) == (0, [])

    expect(tab(".changed-files code")).to_have_text(path)
    check()
    tab(".changed-files a").click()
    expect(tab(".file-edits > li")).to_have_count(1)
    for _ in range(59):
        edit(agent, path)
    expect(tab(".changes-title")).to_contain_text("+60 −60")
    page.reload()
    page.get_by_role("button", name="Show later edits (35)").click()
    expect(tab(".file-edits > li")).to_have_count(50)
    check()
    assert tab.unexpected_errors() == []


@pytest.mark.parametrize(("path", "name"), [("empty.txt", "empty.txt"), ("lib/moved.py", "move.py")])
def test_a_patch_of_many_files_opens_at_the_one_that_was_chosen(page, loft, path, name):
    page.set_viewport_size(SMALL_PHONE)
    tab = visit(page, loft, PATCHED, f"?show=changes&file={path}")
    page.get_by_role("link", name="In transcript").click()
    eventually(lambda: visible_match(tab) == name)


def test_a_file_is_not_taken_for_one_whose_name_ends_the_same(page, loft):
    agent = converse(CodexImitation(loft.home, "/shop", clock=Clock()), 1)
    # The imitation patches one file, so the other comes in through its path.
    both = "data.py\n" + "+filler\n" * 200 + "*** Update File: a.py"
    agent.result(agent.tool("edit", both, before="old", after="new"))
    tab = visit(page, loft, agent.id, "?show=changes&file=a.py")
    page.get_by_role("link", name="In transcript").click()
    expect(tab("[data-found] .part-title", has_text=re.compile("^a.py"))).to_be_in_viewport()


@pytest.mark.parametrize(("session_id", "remark"), [(PATCHED, "file deletion"), (RECORDED, "every occurrence")])
def test_a_folded_edit_says_what_its_path_does_not(page, loft, session_id, remark):
    expect(visit(page, loft, session_id)(".fold-toggle .edit-remarks", has_text=remark).first).to_be_visible()


def test_a_diff_that_names_its_own_file_far_down_opens_at_its_start(page, loft):
    agent = converse(ClaudeImitation(loft.home, "/shop", clock=Clock()), 1)
    agent.result(agent.tool("edit", "/shop/big.py", before="old", after=f"{'line ' * 20_000}big.py"))
    tab = visit(page, loft, agent.id, "?show=changes&file=big.py")
    page.get_by_role("link", name="In transcript").click()
    expect(tab("[data-found] [data-kind=removed]")).to_contain_text("old")


def test_the_list_stands_still_when_a_file_is_added_above(page, loft):
    agent = converse(ClaudeImitation(loft.home, "/shop", clock=Clock()), 1)
    for number in range(50):
        edit(agent, f"/shop/m{number}.py")
    tab = visit(page, loft, agent.id, "?show=changes&file=")
    expect(tab(".changes h3")).to_have_text("50 files changed")
    page.evaluate("scrollTo(0, 400)")
    drawn(tab)
    row = tab(".changed-files a", has_text="m30.py")
    top = row.bounding_box()["y"]
    edit(agent, "/shop/a.py")
    expect(tab(".changes h3")).to_have_text("51 files changed")
    assert row.bounding_box()["y"] == pytest.approx(top, abs=1)


def test_an_open_call_gets_its_real_diff_when_it_ends(page, loft):
    agent = converse(ClaudeImitation(loft.home, "/shop", clock=Clock()), 1)
    call = agent.tool("edit", "/shop/a.py", before="a", after="b")
    tab = visit(page, loft, agent.id)
    tab(".entry-tool .fold-toggle").click()
    expect(tab("[data-part=diff] .part-title")).to_have_text("/shop/a.py")
    agent.result(call, "No.", failed=True)
    expect(tab("[data-part=diff] .part-title")).to_contain_text("not applied")
