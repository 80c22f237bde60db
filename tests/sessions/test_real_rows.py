"""How the page shows a command that the user typed, and a fork."""

from playwright.sync_api import expect

from tests.page.visit import Visit
from tests.sessions.looking import SMALL_PHONE
from tests.sources.real_transcripts import copy_logs
from tests.sources.test_codex_forks import FORK, ORIGINAL
from tests.support.waiting import eventually

TYPED = "claude:5605f1e9-2856-4297-a087-aa743850e60e"
FAILED = "codex:01a2cde8-4a3c-7190-bc9a-07702e591955"


def test_a_command_has_its_output_and_a_fork_its_origin(page, loft):
    for name in "claude-unanswered", "codex-typed", "codex-forks":
        copy_logs(loft, name)
    loft.up()
    eventually(lambda: all(loft.ui.get(f"/api/sessions/{each}").is_success for each in (TYPED, FAILED, FORK, ORIGINAL)))
    tab = Visit(page, loft, f"sessions/{TYPED}")
    expect(tab(".entry-prompt")).to_contain_text("!git push origin hotfix")
    tab(".entry-result .fold-toggle").click()
    expect(tab(".entry-result pre")).to_contain_text("failed to push some refs")

    page.evaluate("id => { location.hash = `#/sessions/${id}` }", FAILED)
    expect(tab(".entry-result:has(.tag)")).to_contain_text(["Exit code 1"])

    page.set_viewport_size(SMALL_PHONE)
    page.evaluate("id => { location.hash = `#/sessions/${id}` }", FORK)
    expect(tab(".entry-prompt")).to_contain_text(["Add a coupon", "Try percentages"])
    assert tab(".entry-fork a").bounding_box()["height"] >= 44
    tab(".entry-fork a").click()
    expect(tab(".entry-prompt")).to_contain_text(["Add a coupon", "Taken back", "After the rewind"])
    assert tab.unexpected_errors() == []
