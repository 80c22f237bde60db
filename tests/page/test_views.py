"""Every view of the demo, on a desktop and on a phone."""

import pytest
from playwright.sync_api import expect

from tests.page.visit import DESKTOP, PHONE

# What shows that a view has its data.
VIEWS = {
    "office": ".office-floor canvas",
    "list": ".agent-row",
    "dashboard": ".agent-card",
    "sessions": ".view-sessions a",
    "cost": ".chart-part",
    "settings": ".service",
    "waits": ".waits-table code",
}


def each_view(tab):
    for view, content in VIEWS.items():
        tab.switch_to(view)
        expect(tab(content).first).to_be_attached()
        yield view


@pytest.mark.parametrize(
    ("size", "theme"), [(DESKTOP, "light"), (DESKTOP, "dark"), (PHONE, "light")], ids=["light", "dark", "phone"]
)
def test_each_view_fits_and_is_accessible(demo, visit, size, theme):
    tab = visit(demo, size=size, color_scheme=theme, reduced_motion="reduce")
    expect(tab("html")).to_have_attribute("data-theme", theme)
    for view in each_view(tab):
        expect(tab(".needs")).to_be_visible()
        expect(tab(".limits")).to_contain_text("46%")
        expect(tab(".demo-label")).to_be_visible()
        assert tab.sideways_scroll() == 0, view
        assert tab.serious_findings() == [], view


@pytest.mark.parametrize(
    ("locale", "language", "needs_you", "settings"),
    [
        ("zh-CN", "zh-Hans", "需要你", "设置"),
        ("zh-TW", "zh-Hant", "需要你", "設定"),
        ("de-DE", "en", "Needs you", "Settings"),
    ],
    ids=["simplified", "traditional", "other"],
)
def test_the_language_is_the_browsers(demo, visit, locale, language, needs_you, settings):
    tab = visit(demo, size=PHONE, locale=locale, reduced_motion="reduce")
    expect(tab("html")).to_have_attribute("lang", language)
    expect(tab(".needs-title")).to_contain_text(needs_you)
    expect(tab(".tab").last).to_have_text(settings)
    for view in each_view(tab):
        assert tab.sideways_scroll() == 0, view


def test_each_view_has_a_key_and_a_url(demo, visit):
    tab = visit(demo)
    for number, view in enumerate(VIEWS, 1):
        tab.page.keyboard.press(str(number))
        expect(tab(f".view-{view}")).to_be_visible()
    tab.page.go_back()
    tab.page.reload()
    expect(tab(".view-settings")).to_be_visible()


def test_the_cost_view_shows_the_ledgers_figures(demo, visit):
    tab = visit(demo, "cost?period=all&stack=source")
    expect(tab(".legend li")).to_contain_text(["Claude Code", "Codex", "Other"])
    # Only the past has this project, so its figure stands still.
    rows = demo.ui.get("/api/stats/report", params={"by": "project"}).json()["rows"]
    cost = next(row["totalCost"] for row in rows if row["key"] == "data-pipeline")
    expect(tab(".by-project tr", has_text="data-pipeline")).to_contain_text(f"${cost:,.2f}")
    tab(".chart").press("ArrowLeft")
    expect(tab(".chart-readout")).to_contain_text("Week of")
    tab(".by-session a.icon-button").first.click()
    expect(tab(".view-sessions")).to_contain_text("pytest")
