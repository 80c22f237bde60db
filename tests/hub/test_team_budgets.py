"""A team's budgets on its members' machines."""

import json
import sys
import time

from playwright.sync_api import expect

from tests.hub.test_members import A_DOLLAR, at_noon, two_at_work
from tests.page.visit import Visit
from tests.services.test_notifier import NOTE_DOWN, configure
from tests.support.loft import MEMBER_TOKEN
from tests.support.waiting import eventually


def noting_notices(machine):
    (notes := machine.home / "notes.jsonl").touch()
    configure(machine, sys.executable, "-c", NOTE_DOWN, notes)
    return lambda: [each for each in map(json.loads, notes.read_text().split("\n")[:-1]) if each["kind"] == "budget"]


def put(hub, **budget):
    return hub.api.put("/api/budgets", json=budget).raise_for_status().json()


def test_a_member_is_warned_once_for_each_crossing_also_across_a_restart(plain_team, page):
    hub = at_noon(plain_team.hub()).start().ready()
    ada, _ = two_at_work(plain_team, hub)
    put(hub, period="day", limit=8)
    ada.set(upstream_token=MEMBER_TOKEN)
    notices = noting_notices(at_noon(ada))
    running = ada.up()
    assert [each["message"] for each in eventually(notices)] == ["Used $7.00 of the $8.00 per day"]
    running.terminate()
    running.wait()
    ada.up()

    tab = Visit(page, ada, "list")
    banner = tab(".banner[data-kind=budget]")
    expect(banner).to_contain_text("Daily budget (team): $7.00 of $8.00")
    banner.get_by_role("link").click()
    expect(tab(".budget input")).to_have_value("8")
    banner.get_by_role("button").click()
    expect(banner).to_have_count(0)

    for limit in 50, 8:
        put(hub, period="day", limit=limit)
    ada.work_now([3], output=A_DOLLAR // 2)
    expect(banner).to_be_visible()
    eventually(lambda: len(notices()) > 1)
    assert [each["title"] for each in notices()] == ["agentloft: 80% of a team budget (ada)"] * 2
    assert tab.unexpected_errors() == []


def test_a_member_watches_no_other_machines_budget_or_session(team, hub):
    ada, _ = two_at_work(team, hub)
    for scope in {"agentId": "BOB"}, {"agentId": "ada/Claude"}, {"project": "~/Blog"}:
        put(hub, period="month", limit=5, **scope)
    session = put(hub, period="session", limit=5)
    hub.api.put(f"/api/budgets/{session['id']}", json={"limit": "$7"}).raise_for_status()
    with ada.scratch.open() as ledger:
        watched = hub.api.get("/api/budgets", params={"machine": ledger.machine}).json()["budgets"]
    assert [(each["limit"], each["session"], each["agentId"], each["project"]) for each in watched] == [
        (7, "ada", None, None),
        (5, None, None, "blog"),
        (5, None, "ada/claude", None),
    ]


def test_members_learn_no_folder_title_or_hidden_name_from_a_budget(plain_team):
    hub = plain_team.hub()
    hub.set(hidden_projects=["merger"])
    hub.scratch.claude(
        "s0", {"type": "user", "message": {"role": "user", "content": "Layoffs"}, "cwd": "/home/dev/acme/shop"}
    )
    for number, project in enumerate(["acme/shop", "acme/merger"]):
        hub.scratch.spend(2 - number, time.time(), f"s{number}", project)
    for arguments in "--project /home/dev/acme", "--project ~/acme/next", "--per session":
        hub.cli("budget", "set", "9", *arguments.split())
    hub.start().ready().api.headers["Authorization"] = f"Bearer {MEMBER_TOKEN}"
    assert [each["project"] for each in hub.api.get("/api/budgets").json()["budgets"]] == [
        None,
        "(hidden), shop",
        "next",
    ]
    for route in "/api/budgets", "/api/stats/budget?project=shop", "/api/stats/budget?session=s0", "/metrics":
        text = hub.api.get(route).raise_for_status().text
        assert [word for word in ("acme", "merger", "Layoffs") if word in text] == []
