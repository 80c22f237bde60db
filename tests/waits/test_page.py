import time

from playwright.sync_api import expect

from tests.page.visit import PHONE
from tests.waits.samples import spell
from tests.waits.test_reports import MIDNIGHT


def test_it_shows_what_agents_wait_on_now_and_any_day_of_forty_agents_on_a_phone(loft, imitate, recorder, visit):
    markup = "<img src=x> " + "long " * 14
    for number in range(40):
        start, who = MIDNIGHT + 9 * 3600 + number * 600, {"agent": f"pi:{number}", "label": markup, "project": "docs"}
        recorder.file.save([spell(start, 1800, **who), spell(start + 1800, 300, "git push", **who)])
    recorder.file.save([spell(time.time() - 86400, 3120, "alembic upgrade", project="api")])
    loft.up()
    tab = visit(loft, "waits", size=PHONE)
    expect(tab(".waits-headline h2")).to_have_text("Agents stood blocked for 52m, at 1 prompt")

    agent = imitate("claude").appear()
    agent.prompt("Tidy the cart")
    agent.tool("run", "npm test", asks=True)
    expect(tab(".waits-causes tbody tr")).to_contain_text(["alembic upgrade", "npm test"])
    tab(".waits-projects a", has_text="shop").press("Enter")
    expect(tab(".waits-causes tbody tr")).to_have_count(1)
    expect(tab(".waits-projects a")).to_be_focused()
    expect(tab(".waits-row")).to_contain_text(["Tidy the cart shop"])
    tab(".waits-toolbar .button").click()

    day = tab(".waits-picker input")
    today = day.input_value()
    day.fill("2025-06-12")
    expect(tab(".waits-day")).to_contain_text("No agent was seen on this day.")
    tab.page.go_back()
    expect(day).to_have_value(today)
    expect(tab(".waits-row").first).to_be_visible()

    day.fill("2025-06-11")
    expect(tab(".waits-day")).to_contain_text("No agent was seen on this day.")
    tab.page.get_by_label("The day before").click()
    expect(tab(".waits-row")).to_have_count(40)
    tab(".waits-row").first.click()
    expect(tab(".waits-row").first).to_contain_text("<img src=x>")
    expect(tab(".waits-details p")).to_contain_text("Working 30m · Blocked 5m · Idle 0s")
    expect(tab(".waits-details li")).to_have_text(["09:30git push5m"])
    work, wait = (tab(f".waits-bar [data-state={state}]").first.bounding_box() for state in ("working", "blocked"))
    assert work["x"] < wait["x"] < work["x"] + work["width"] + 1
    assert (tab.sideways_scroll(), tab.serious_findings()) == (0, [])
