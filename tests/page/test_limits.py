"""Plan limits in the top bar."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from agentloft.core import topics
from agentloft.core.model import Usage
from agentloft.core.spending import Spend
from tests.page.samples import plan_limits

OVERFLOW = "bar => bar.scrollWidth - bar.clientWidth"


def test_accounts_and_pools_are_shown_apart_and_the_fullest_are_never_left_out(show, stage):
    def report(*limits):
        stage.publish(topics.SPEND, Spend(Usage(), Usage(), Usage(), [], list(limits)))

    tab = show([])
    # A reset takes most room when it falls on another day, or a week ahead.
    late = plan_limits("claude", 100)
    for window, days in zip(late.windows, (1, 6.5), strict=True):
        window.resets_at = datetime.now(UTC) + timedelta(days=days)
    report(late, plan_limits("codex", 64))
    expect(tab(".limits-plan")).to_have_count(2)
    for width in 320, 360, 381, 390, 570:
        tab.page.set_viewport_size({"width": width, "height": 800})
        assert (tab(".limits-name").first.evaluate(OVERFLOW), tab(".limits").evaluate(OVERFLOW)) == (0, 0), width

    own, work = plan_limits("claude", 5, ".claude"), plan_limits("claude", 100, ".claude-work")
    spark = plan_limits("codex", 60, ".codex-" + "long" * 20, "codex_spark")
    report(own, work, spark)
    expect(tab(".limits-name")).to_contain_text([".claude", ".claude-work", "codex_spark"])
    expect(tab(".limits-plan")).to_contain_text(["5%", "100%", "60%"])
    for width in 320, 390, 600, 830, 1081, 1241, 1381:
        tab.page.set_viewport_size({"width": width, "height": 800})
        assert (tab(".top-bar").evaluate(OVERFLOW), tab(".limits").evaluate(OVERFLOW)) == (0, 0), width

    report(own, plan_limits("codex", 1, None, "codex"), work, spark)
    expect(tab(".limits-name")).to_contain_text([".claude-work", "codex_spark"])
    expect(tab(".limits")).to_contain_text("+2 more")
    tab(".limits").click()
    expect(tab(".limits-help h3")).to_contain_text([".claude", "codex · read", ".claude-work", "codex_spark"])
