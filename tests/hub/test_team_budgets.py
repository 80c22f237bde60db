"""A team's budgets on its members' machines."""

import contextlib
import json
import sys
import time

from playwright.sync_api import expect

from agentloft.cost_api.spend_publisher import SETTLING_SECONDS
from tests.hub.test_members import A_DOLLAR, at_noon, two_at_work
from tests.page.visit import Visit
from tests.services.test_notifier import NOTE_DOWN, configure
from tests.support.loft import API_TOKEN, MEMBER_TOKEN
from tests.support.push_server import PushServer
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


def test_a_notifier_that_starts_late_pushes_each_warning_once_and_no_title(plain_team):
    hub = at_noon(plain_team.hub()).start()
    ada = at_noon(plain_team.machine("ada", hub))
    ada.scratch.claude("ada", {"type": "user", "message": {"role": "user", "content": "Layoffs"}, "cwd": "/src/shop"})
    ada.work_now([1], output=9 * A_DOLLAR)
    put(hub.ready(), period="session", limit=5)
    put(hub, period="day", limit=10, project="Shop")
    server = plain_team.enter_context(contextlib.closing(PushServer()))
    ada.paths.config.write_text(f'notify_urls = ["json://{server.address}"]\n{ada.paths.config.read_text()}')
    ada.run("broker")
    ada.run("cost-api")
    ada.ready()
    eventually(lambda: ada.api.get("/api/health").json()["uptime_ms"] > (SETTLING_SECONDS + 0.5) * 1000)
    ada.run("notifier")
    assert [(each["title"], each["message"].partition("\n")[0]) for each in server.wait_for(2)] == [
        ("agentloft: 100% of a team budget (ada)", "Used $9.00 of the $5.00 per session, in session ada"),
        ("agentloft: 80% of a team budget (ada)", "Used $9.00 of the $10.00 per day for shop"),
    ]


def test_a_backup_replaces_no_newer_budget_and_narrows_no_folders(plain_team):
    old, new = plain_team.hub("old").start(), plain_team.hub("new").start()
    old.scratch.spend(1, project="acme/shop")
    plain_team.machine("ada", old.ready()).work([9]).push()
    for limit, project in (100, "/home/dev/acme"), (10, "shop"), (1, "Next"):
        old.cli("budget", "set", limit, "--project", project)
    old.cli("ledger", "backup", backup := old.home / "backup.sqlite")
    put(new.ready(), period="day", limit=2, project="next")
    old.env |= {"AGENTLOFT_UPSTREAM_URL": new.api_url, "AGENTLOFT_UPSTREAM_TOKEN": API_TOKEN}
    done = old.cli("push", "--from", backup)
    assert ("Restored 1 budget." in done.stdout, "Left out the budget of /home/dev/acme." in done.stderr) == (
        True,
        True,
    )
    kept = new.api.get("/api/budgets").json()["budgets"]
    assert {each["project"]: each["limit"] for each in kept} == {"next": 2, "shop": 10}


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
