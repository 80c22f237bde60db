"""What each of a hub's tokens may see and do, and what a slow hub must not do to the page."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.page.visit import Visit
from tests.support.loft import API_TOKEN, MEMBER_TOKEN
from tests.support.scratch_ledger import NOON, response
from tests.support.waiting import eventually

A_DOLLAR = 200_000
TITLE = "Plan the layoffs"


def with_token(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture
def owned_hub(plain_team):
    """A SQLite hub whose owner works in a hidden project, below it, and in an open one."""
    hub = plain_team.hub()
    hub.set(hidden_projects=["merger"])
    prompt = {"type": "user", "message": {"role": "user", "content": TITLE}, "cwd": "/src/merger"}
    hub.scratch.claude("s0", prompt)
    for number, project in enumerate(["merger", "merger/dataroom", "shop"]):
        hub.scratch.spend(2**number, NOON + number, session=f"s{number}", project=project)
    hub.cli("budget", "set", "9", "--project", "merger")
    hub.up()
    return hub


def test_titles_and_hidden_projects_go_only_to_the_owners_page_and_commands(plain_team, owned_hub):
    hub = owned_hub
    assert hub.rows("project", "totalCost", project="merger") == {"merger": 1}
    plain_team.machine("ada", hub).work([7], output=8 * A_DOLLAR, project="merger-news").push()
    for token in API_TOKEN, MEMBER_TOKEN:
        hub.api.headers.update(with_token(token))
        assert hub.rows("project", "totalCost") == {"(hidden)": 3, "merger-news": 8, "shop": 4}
        assert hub.rows("machine", "totalCost", project="(hidden)") == {"hub": 3}
        assert hub.rows(project="merger") == hub.rows(project="dataroom") == {}
        questions = "report?by=session&split=project", "report?split=project", "budget?session=s0"
        for route in (*(f"/api/stats/{each}" for each in questions), "/api/budgets", "/metrics"):
            text = hub.api.get(route, headers={"x-agentloft-local": "guess"}).raise_for_status().text
            assert "(hidden)" in text
            assert not [each for each in (TITLE, 'merger"', "dataroom") if each in text]

    question = "/api/stats/report?by=session&split=project"
    for text in hub.ui.get(question).text, hub.cli("debug", "cost-api", question).stdout:
        assert (TITLE in text, "dataroom" in text) == (True, True)
    assert TITLE in json.dumps(hub.usage("--by", "session"))

    hub.paths.config.write_text(hub.paths.config.read_text().replace("hidden_projects", "hidden_project"))
    assert hub.rows("project", "totalCost") == {"(hidden)": 7, "merger-news": 8}


def test_a_hidden_project_shows_no_client_or_branch_and_a_member_gets_no_branch_at_all(plain_team):
    hub = plain_team.hub()
    hub.set(hidden_projects=["merger"], clients={"Secret": ["merger"], "Acme": ["shop", "blog"]})
    for number, (project, branch) in enumerate([("merger", "layoffs"), ("shop", "vat")]):
        row = response(number, output_tokens=1) | {"cwd": f"/src/{project}", "gitBranch": branch}
        hub.scratch.claude(project, row)
    hub.catch_up()
    ada = plain_team.machine("ada", hub.start().ready())
    ada.work([7], project="blog").push()
    assert hub.rows("client") == {"(hidden)": 1, "Acme": 2}
    assert hub.rows("branch") == {"(hidden)": 1, "(no branch)": 1, "vat": 1}
    assert hub.rows(client="Secret") == hub.rows(branch="layoffs") == {}
    assert hub.rows("session", "branch") == {"merger": None, "shop": "vat", "ada": None}

    ada.set(upstream_token=MEMBER_TOKEN)
    rows = ada.usage("--team", "--by", "client", "--project", "shop", "--project", "blog")["rows"]
    assert [(row["key"], row["requestCount"]) for row in rows] == [("Acme", 2)]
    hub.api.headers.update(with_token(MEMBER_TOKEN))
    assert set(hub.rows("session", "branch").values()) == {None}
    for question in "by=branch", "split=account", "branch=vat":
        assert "never go to a hub" in hub.api.get(f"/api/stats/report?{question}").text


def test_a_hidden_project_is_pushed_under_no_name_and_a_doubt_holds_the_push(plain_team):
    hub = plain_team.hub().start().ready()
    ada = plain_team.machine("ada", hub).work([1], project="merger/dataroom").work([2], session="open")
    good = ada.paths.config.read_text()
    ada.paths.config.write_text(good + 'hidden_project = ["merger"]\n')
    assert "nothing is sent" in ada.cli("push", check=False).stderr
    ada.run("cost-api")
    eventually(lambda: "Calls are kept" in ada.output())
    assert hub.rows() == {}
    ada.paths.config.write_text(good + 'hidden_projects = ["merger"]\n')
    eventually(lambda: hub.rows("project") == {"(hidden)": 1, "shop": 1})

    hub.cli("budget", "set", "9", "--project", "merger")
    assert not ada.api.get("/api/stats/budget", params={"project": "merger"}).json()["hasLimit"]


def test_a_budget_does_not_confirm_a_guess_at_a_hidden_name(owned_hub):
    def asked(project):
        return owned_hub.api.get(f"/api/stats/budget?project={project}", headers=with_token(MEMBER_TOKEN)).json()

    owned_hub.cli("budget", "set", "0.01", "--project", "merger")
    assert asked("merger") == asked("nothing")


def test_a_hubs_backup_takes_no_hidden_name_to_the_next_hub(plain_team, owned_hub):
    plain_team.machine("ada", owned_hub).work([7], project="blog").push()
    successor, backup = plain_team.hub("next").start().ready(), owned_hub.home / "backup.sqlite"
    owned_hub.cli("ledger", "backup", backup)
    owned_hub.env |= {"AGENTLOFT_UPSTREAM_URL": successor.api_url, "AGENTLOFT_UPSTREAM_TOKEN": API_TOKEN}
    assert "hidden project merger" in owned_hub.cli("push", "--from", backup).stderr
    assert successor.rows("project") == {"(hidden)": 2, "blog": 1, "shop": 1}
    assert successor.api.get("/api/budgets").json() == {"budgets": []}


def test_a_member_pushes_and_reads_but_changes_no_budget(team, hub):
    budget = hub.api.put("/api/budgets", json={"period": "day", "limit": 10}).json()
    ada = team.machine("ada", hub).work_now([1], output=A_DOLLAR)
    ada.set(upstream_token=MEMBER_TOKEN)
    ada.cli("push")
    assert "$1.00 used" in ada.cli("budget", "--team").stdout
    for command in ["set", "99"], ["remove", budget["id"]]:
        refused = ada.cli("budget", *command, "--team", check=False)
        assert (refused.returncode, "can only push and read" in refused.stderr) == (1, True)
    # A hub on PostgreSQL would pass this on to itself, with its own token.
    assert hub.api.delete(f"/api/team/budgets/{budget['id']}", headers=with_token(MEMBER_TOKEN)).status_code == 403
    assert [each["limit"] for each in hub.api.get("/api/budgets").json()["budgets"]] == [10]


def test_a_frozen_hub_shows_nothing_of_ours_as_the_teams_and_holds_nothing_up(plain_team, page):
    hub = plain_team.hub().start().ready()
    hub.api.put("/api/budgets", json={"period": "day", "limit": 70}).raise_for_status()
    ada = plain_team.machine("ada", hub).work_now([1], output=A_DOLLAR)
    ada.set(upstream_token=MEMBER_TOKEN)
    ada.cli("budget", "set", "5")
    ada.up()
    tab = Visit(page, ada, "cost")
    expect(tab(".budget input")).to_have_value("5")
    with ThreadPoolExecutor(60) as pool:
        hub.process.send_signal(signal.SIGSTOP)
        try:
            waiting = [pool.submit(ada.ui.get, "/api/team/budgets", timeout=120) for _ in range(60)]
            page.get_by_role("link", name="Team", exact=True).click()
            expect(tab(".view-cost")).to_contain_text("Asking the hub")
            expect(tab(".budget, .tile, .by-project")).to_have_count(0)

            other = Visit(page.context.new_page(), ada, "settings")
            other("#setting-subagent_name").fill("Helper")
            other("#setting-subagent_name").press("Enter")
            expect(other("[data-setting=subagent_name] .saved")).to_contain_text("Saved")
            ada.ui.get("/api/stats/cost").raise_for_status()
            assert not any(each.done() for each in waiting)
        finally:
            hub.process.send_signal(signal.SIGCONT)
    expect(tab(".budget input")).to_have_value("70")
    expect(tab(".budget input")).to_be_disabled()
    expect(tab(".budgets button")).to_have_count(0)
