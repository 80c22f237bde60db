"""The Cost view of a freelancer, whose browser says that it is noon on Monday, 15 June 2026."""

import contextlib
import itertools
import re

import pytest
from playwright.sync_api import expect

from agentloft.core.clock import parse_time
from agentloft.core.config import change_settings
from tests.page.visit import PHONE, Visit, visiting
from tests.support.loft import Loft
from tests.support.scratch_ledger import ScratchLedger, response
from tests.support.waiting import eventually

NOW = "2026-06-15T12:00:00Z"
CLIENTS = {"Acme": ["shop", "商店"], "Globex": ["blog"]}
MARKUP = "<b>a&b=c</b>" + "-long" * 30
# When, the project, its branch, and dollars.
CALLS = [
    ("04-01T00:00", "shop", "main", 5),
    ("04-30T23:59", "shop", "main", 5),
    ("05-01T00:00", "shop", "main", 1),
    ("05-15T11:00", "shop", "fix/cart", 2),
    ("05-15T13:00", "商店", "main", 4),
    ("05-31T23:59", "shop", "main", 8),
    *((f"06-{day:02}T09:00", "blog", MARKUP, 1) for day in range(1, 7)),
]


@pytest.fixture(scope="module")
def freelancer(tmp_path_factory):
    with contextlib.closing(Loft(tmp_path_factory.mktemp("home"))) as loft:
        scratch = ScratchLedger(loft.home)
        for number, (when, project, branch, dollars) in enumerate(CALLS):
            call = response(number, parse_time(f"2026-{when}:00Z"), "claude-haiku-4-5", output_tokens=dollars * 200_000)
            scratch.claude(f"s{number}", call | {"cwd": f"/home/dev/{project}", "gitBranch": branch})
        scratch.claude("odd", response(99, parse_time("2026-04-10T09:00:00Z"), "own", output_tokens=7))
        change_settings(loft.paths, {"clients": CLIENTS})
        loft.up()
        eventually(lambda: loft.ui.get("/api/stats/tokens?period=all").json().get("requestCount") == len(CALLS) + 1)
        yield loft


@pytest.fixture
def cost(freelancer, browser):
    def at(page, query, now):
        page.clock.set_system_time(now)
        return Visit(page, freelancer, f"cost?{query}")

    with visiting(browser) as open_visit:
        yield lambda query="", now=NOW, **options: open_visit(lambda page: at(page, query, now), **options)


def words(text):
    """A browser puts thin spaces around a range's dash."""
    return re.compile(r"\s\u2013\s".join(map(re.escape, text.split(" - "))))


def names(tab):
    return tab(".cost-report .breakdown-name")


def test_last_months_invoice_takes_three_clicks_and_back_undoes_them(freelancer, cost):
    tab = cost()
    tab.page.get_by_role("link", name="Last month").click()
    expect(tab(".cost-span")).to_contain_text(words("May 1 - 31, 2026"))
    tab(".cost-report tr", has_text="Acme").locator("td").last.click()
    expect(names(tab)).to_have_text(["shop", "main", "fix/cart", "商店", "main"])
    expect(tab(".cost-report tfoot td")).to_have_text(["4", "3M", "$10.00", "$15.00"])
    with tab.page.expect_download() as download:
        tab.page.get_by_role("link", name="Download CSV").click()
    flags = "--client", "Acme", "--by", "project,branch", "--since", "2026-05", "--until", "2026-05", "--csv"
    assert download.value.path().read_bytes() == freelancer.cli("usage", *flags).stdout.encode()
    assert download.value.suggested_filename == "Acme-2026-05-01-to-2026-05-31-by-project-branch.csv"

    tab.page.get_by_role("link", name="fix/cart", exact=True).click()
    tab.page.reload()
    expect(tab(".cost-chip strong")).to_have_text(["Acme", "shop", "fix/cart"])
    expect(names(tab)).to_contain_text(["May 15, 11:00 · shop · fix/cart"])
    assert tab.serious_findings() == []
    tab.page.go_back()
    expect(tab(".cost-chip strong")).to_have_text(["Acme"])
    tab(".cost-chip").press("Enter")
    expect(names(tab)).to_have_text(["Acme", "shop", "商店"])
    expect(tab(".cost-scope")).to_be_focused()


def test_the_file_has_the_commands_bytes_in_any_zone(freelancer):
    asked = {"by": "session", "split": "hour", "project": ["shop", "商店"], "timezone": "asia/tokyo"}
    flags = [
        f"--{name}={value}" for name, given in asked.items() for value in ([given] if isinstance(given, str) else given)
    ]
    assert (
        freelancer.ui.get("/api/report.csv", params=asked).content
        == freelancer.cli("usage", "--csv", *flags).stdout.encode()
    )
    for bad in "since=soon", "timezone=Mars", "client=Nobody", "by=day&by=model&by=project", "ledger=team":
        assert freelancer.ui.get(f"/api/report.csv?{bad}").status_code == 400, bad


def test_a_comparison_is_like_for_like_and_says_what_it_compared(cost):
    tab = cost("period=month")
    total = tab("[data-tile=total]")
    expect(total).to_contain_text(words("$6.00+100%Compared with $3.00 in May 1 - 15, 2026, up to 12:0"))
    earlier = tab.page.get_by_role("button", name="The period before")
    earlier.click()
    expect(total).to_contain_text(words("$15.00+50% in known costCompared with ≥$10.00 in Apr 1 - 30, 2026"))
    earlier.click()
    expect(total).to_contain_text("≥$10.00Not compared: no calls in Mar")
    tab.page.get_by_label("First day").fill("2026-04-16")
    tab.page.get_by_label("Last day").fill("2026-05-15")
    expect(total).to_contain_text("$12.00Not compared: your history covers only part of Mar 17")


@pytest.mark.parametrize(
    ("now", "first", "last", "since", "until"),
    [
        ("2026-03-31T10:00:00+02:00", "2026-03-01", "2026-03-31", "2026-02-01", "2026-02-28"),
        ("2026-01-01T00:00:00+01:00", "2026-01-01", "2026-01-31", "2025-12-01", "2025-12-01T00:01"),
        ("2026-03-29T10:00:00+02:00", "2026-03-23", "2026-03-29", "2026-03-16", "2026-03-22T10:01"),
        (NOW, "2026-01-01", "2026-03-31", "2025-10-01", "2025-12-31"),
    ],
)
def test_the_period_before_at_the_calendars_edges(cost, now, first, last, since, until):
    page = cost(now=now, timezone_id="Europe/Berlin").page
    page.clock.set_fixed_time(now)
    before = "(range) => import('/ui/cost/ranges.js').then((module) => module.datesBefore(range))"
    assert page.evaluate(before, {"first": first, "last": last}) == {"since": since, "until": until}


def test_a_forecast_explains_itself_and_needs_enough_to_go_on(cost):
    tab = cost()
    # Calls begin on 31 May. The two whole weeks since cost $6 and nothing, and 15.5 days are left.
    tile = tab("[data-tile=forecast]")
    expect(tile).to_contain_text("about$13If the month goes on like the last 2 weeks.")
    expect(tile).to_contain_text("$6 like the quietest, $20 like the busiest.")
    tab(".by-project a", has_text="shop").click()
    expect(tile).to_contain_text("Too little to go on")
    expect(cost("project=blog", now="2026-06-10T12:00:00Z")("[data-tile=forecast]")).to_contain_text("Too little")


def test_a_row_of_time_narrows_the_dates_and_odd_names_stay_text_on_a_phone(cost):
    tab = cost("period=all&by=month&split=branch", size=PHONE)
    tab.page.get_by_role("link", name=MARKUP, exact=True).click()
    expect(tab(".cost-chip strong")).to_have_text(MARKUP)
    expect(tab(".cost-span")).to_contain_text("Jun 1, 2026 to now")
    expect(tab(".cost-report tfoot")).to_contain_text("$6.00")
    assert tab.sideways_scroll() == 0


def test_the_stated_dates_are_those_of_the_figures(cost):
    tab = cost("since=2026-05&until=2026-05")
    expect(tab(".cost-span")).to_contain_text(words("May 1 - 31, 2026"))
    expect(tab(".view-cost .problem")).to_have_count(0)
    first = tab.page.get_by_label("First day")
    first.fill("1999-01-01")
    first.blur()
    expect(first).to_have_value("2026-05-01")

    tab.page.evaluate("location.hash = '#/cost?since=2026-08-01'")
    expect(tab(".cost-span")).to_contain_text("From Aug 1, 2026 on")
    with tab.page.expect_download() as download:
        tab.page.get_by_role("link", name="Download CSV").click()
    assert download.value.suggested_filename == "usage-2026-08-01-by-client-project.csv"

    tab.page.evaluate("location.hash = '#/cost?period=lastmonth&until=2026-02-30&by=<b>&project=shop'")
    expect(tab(".view-cost .problem")).to_contain_text("has period=lastmonth & until=2026-02-30 & by=<b>, which")


def test_the_charts_dates_stand_apart_on_the_narrowest_phone(cost):
    dates = cost("period=lastMonth", size={"width": 320, "height": 700}, locale="zh-TW")(".chart-date")
    expect(dates.nth(1)).to_be_visible()
    boxes = [date.bounding_box() for date in dates.all()]
    assert all(left["x"] + left["width"] + 8 < right["x"] for left, right in itertools.pairwise(boxes))


def test_without_clients_their_grouping_points_to_settings(running, visit):
    tab = visit(running, "cost", PHONE)
    tab("select[name=by]").select_option("client")
    tab(".client-advice a").click()
    expect(tab("section.clients")).to_be_focused()
    expect(tab("#new-client")).to_be_in_viewport()
    tab.page.evaluate("location.hash = '#/settings/services'")
    expect(tab("section.services h2")).to_be_in_viewport()
    tab.page.reload()
    expect(tab("section.services")).to_be_focused()
