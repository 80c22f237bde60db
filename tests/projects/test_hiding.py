"""A hidden project stays hidden under each of its names, and gives its folders away in no other's."""

import json

import pytest

from agentloft.core.config import change_settings
from agentloft.ledger.masks import unmatched
from agentloft.ledger.outbox import MachineOutbox
from tests.privacy.test_heartbeats import shown
from tests.projects.desk import Desk
from tests.support.loft import MEMBER_TOKEN
from tests.support.waiting import eventually

API = "git@example.com:a/api"
REPOSITORIES = f"repo clientA/api {API}; repo copy {API}; worktree copy fix; repo clientB/api; mkdir shop"
FOLDERS = "clientA/api", "fix", "clientB/api", "shop"


@pytest.mark.parametrize(
    ("entry", "visible"),
    [
        ("api", ["shop"]),
        ("clientA/api", ["clientB/api", "shop"]),
        ("~/CLIENTA/*", ["clientB/api", "shop"]),
        ("clientA", ["clientB/api", "shop"]),
        ("copy", ["clientB/api", "shop"]),
        ("clientB/api", ["clientA/api", "clientA/api", "shop"]),
    ],
)
def test_the_lan_and_a_hub_hear_of_the_same_projects(desk, loft, imitate, entry, visible):
    desk.run(REPOSITORIES)
    for folder in FOLDERS:
        worker = imitate("claude", str(desk.home / folder)).appear()
        worker.prompt("Go")
        worker.reply("Done.")
    worker.prompt("More")
    worker.tool("edit", f"{desk.home}/fix/plan.md")
    agents = shown(loft, hidden_projects=[entry])
    assert sorted(each.get("project", each["projectDir"]) for each in agents) == visible
    assert ("plan.md" in json.dumps(agents)) == ("clientA/api" in visible)
    with desk.scratch.open() as ledger:
        push = MachineOutbox(ledger.database, ledger.machine).next_push(100, [entry])
        assert {thread.project for thread in push.threads} == {*visible, "(hidden)"}
        assert unmatched(ledger.database, [entry, "clientC/api"]) == ["clientC/api"]


def test_a_token_learns_no_more_of_a_hidden_project_than_the_name_that_it_gave(desk, loft):
    def asked(route, token=None, **parameters):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return loft.api.get(f"/api/stats/{route}", params=parameters, headers=headers).raise_for_status().json()

    def rows(token=None, **parameters):
        return {row["key"]: row["inputTokens"] for row in asked("report", token, by="project", **parameters)["rows"]}

    desk.run(REPOSITORIES).work(*FOLDERS).rows()
    loft.cli("config", "set", "hidden_projects", "clientA")
    loft.cli("budget", "set", "9", "--project", "copy")
    loft.run("cost-api")
    eventually(lambda: loft.api.get("/api/budgets").is_success, timeout=60)
    assert rows() == rows(MEMBER_TOKEN) == {"(hidden)": 3, "clientB/api": 4, "shop": 8}
    assert [each["project"] for each in loft.api.get("/api/budgets").json()["budgets"]] == ["(hidden)"]
    assert (rows(project="api"), rows(project="copy")) == ({"api": 3, "clientB/api": 4}, {"copy": 3})
    assert rows(MEMBER_TOKEN, project="api") == {"clientB/api": 4}
    for guess in "copy", "x/copy", "clientA/api":
        assert rows(MEMBER_TOKEN, project=guess) == {}
        assert not asked("budget", MEMBER_TOKEN, project=guess)["hasLimit"]


def test_a_hidden_clone_stays_hidden_from_a_hub_once_it_takes_another_name(plain_team):
    hub = plain_team.hub().start().ready()
    ada = plain_team.machine("ada", hub)
    change_settings(ada.paths, {"hidden_projects": ["copy"]})
    desk = Desk(ada.scratch).run(REPOSITORIES)
    for folder in "fix", "clientA/api":
        desk.work(folder).rows()
        ada.push()
    assert hub.rows("project") == {"(hidden)": 2}
