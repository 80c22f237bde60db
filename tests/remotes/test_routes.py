"""A remote's ids in the gateway's routes, with two whole machines that have added each other."""

import contextlib
import shlex
from urllib.parse import quote

import pytest

from agentloft.core.config import change_settings
from agentloft.core.remotes import FORWARDED_HEADER
from agentloft.sources.claude.imitation import ClaudeImitation
from tests.remotes.machines import Box, connect, remote, remote_agent, write_remote
from tests.sessions.writing import Clock, converse, edit
from tests.support.imitations import Imitations
from tests.support.loft import UI_TOKEN, Loft
from tests.support.waiting import eventually

REPORT = "/api/remotes/report"
EACH = 7


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Their sessions take turns in time. One log is on both machines."""
    with (
        contextlib.closing(Loft(tmp_path_factory.mktemp("here"))) as here,
        contextlib.closing(Box(tmp_path_factory.mktemp("box"))) as box,
        contextlib.closing(Imitations(box.home)) as box.imitate,
    ):
        for number in range(2 * EACH):
            machine, folder = [(here, "/shop"), (box, "/api")][number % 2]
            converse(ClaudeImitation(machine.home, folder, clock=Clock(10 + 5 * number)), 4, "chore")
        twin = converse(ClaudeImitation(here.home, "/shop", clock=Clock(22)), 1, "twin")
        copy = box.home / twin.path.relative_to(here.home)
        copy.parent.mkdir(parents=True)
        copy.write_bytes(twin.path.read_bytes())
        box.env["TZ"] = "Pacific/Kiritimati"
        write_remote(box, "laptop", here.url, UI_TOKEN)
        connect(here, box)
        remote(box, "laptop", state="connected")
        eventually(lambda: len(here.ui.get("/api/sessions").json()["sessions"]) == 2 * EACH + 2)
        yield here, box


def pages(loft, path, **parameters):
    cursor = ""
    while cursor is not None:
        page = loft.ui.get(path, params={**parameters, "cursor": cursor}).raise_for_status().json()
        assert page["missing"] == []
        yield page
        cursor = page["cursor"]


@pytest.mark.parametrize("limit", [1, 2, 3, 7, 100])
def test_the_list_has_each_session_of_both_machines_once_and_newest_first(pair, limit):
    here, _ = pair
    listed = [each for page in pages(here, "/api/sessions", limit=limit) for each in page["sessions"]]
    ids, starts = [each["id"] for each in listed], [each["startedAt"] for each in listed]
    assert len(ids) == len(set(ids)) == 2 * EACH + 2
    assert sum(each.startswith("box@claude:") for each in ids) == EACH + 1
    assert starts == sorted(starts, reverse=True)


def test_a_filter_holds_on_every_machine_and_offers_the_projects_of_all(pair):
    (page,) = pages(pair[0], "/api/sessions", project="api")
    assert [each["id"][:4] for each in page["sessions"]] == ["box@"] * EACH
    assert page["projects"] == ["api", "shop"]


def test_a_search_goes_through_every_machine_and_then_through_one_session(pair):
    here, _ = pair
    answers = list(pages(here, "/api/search", q="chore"))
    ids = {each["session"]["id"] for page in answers for each in page["found"]}
    assert (len(ids), sum("@" in each for each in ids)) == (2 * EACH, EACH)
    assert answers[-1]["searched"] == answers[-1]["total"] == 2 * EACH + 2
    chosen = next(each for each in ids if "@" in each)
    found = [each for page in pages(here, "/api/search", q="chore", session=chosen) for each in page["found"]]
    assert [(each["session"]["id"], len(each["hits"])) for each in found] == [(chosen, 8)]


def test_a_request_that_was_passed_on_goes_no_further(pair):
    here, _ = pair
    theirs = here.ui.get("/api/sessions?project=api").json()["sessions"][0]["id"]
    passed = {FORWARDED_HEADER: "a"}
    assert not any("@" in each["id"] for each in here.ui.get("/api/sessions", headers=passed).json()["sessions"])
    assert here.ui.get(f"/api/sessions/{theirs}", headers=passed).status_code == 404
    assert here.ui.get("/api/search", params={"q": "a", "session": theirs}, headers=passed).status_code == 404
    assert here.ui.get(f"/api/sessions/box@laptop@{theirs[4:]}/entries").status_code == 404


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/api/sessions/nowhere@claude:1", 404, "There is no remote 'nowhere'"),
        ("/api/sessions/box@claude:1", 404, "box says: There is no session 'claude:1'"),
        ("/api/sessions/box@claude:1/entries?after=-1", 400, "box says: after"),
        ("/api/sessions/box@../entries/%2E%2E", 404, "box says: There is no session '..'"),
        ("/api/sessions/openclaw:a@b", 404, "There is no session 'openclaw:a@b'"),
        ("/api/search?q=a&cursor=nonsense", 400, "cursor"),
    ],
)
def test_a_bad_id_or_parameter_is_explained(pair, path, status, words):
    answer = pair[0].ui.get(path)
    assert (answer.status_code, words in answer.json()["error"]) == (status, True), answer.text


def report(loft, path, **parameters):
    return loft.ui.get(path, params={"timezone": "Asia/Kolkata", **parameters}).raise_for_status().json()


@pytest.mark.parametrize("by", ["day", "week", "model", "project", "source"])
def test_a_report_adds_up_rows_that_were_cut_in_one_zone(pair, by):
    alone = [report(each, "/api/stats/report", by=by, split="branch") for each in pair]
    added = report(pair[0], REPORT, by=by, split="branch")
    assert added["totals"]["requestCount"] == sum(each["totals"]["requestCount"] for each in alone)
    costs = {}
    for row in (row for each in alone for row in each["rows"]):
        costs[row["key"]] = costs.get(row["key"], 0) + row["totalCost"]
    assert {row["key"]: row["totalCost"] for row in added["rows"]} == pytest.approx(costs)
    assert {row["key"]: sum(row["parts"].values()) for row in added["rows"]} == pytest.approx(costs)
    inner = {row["key"]: sum(part["totalCost"] for part in row["rows"]) for row in added["rows"]}
    assert (inner, added["span"]) == (pytest.approx(costs), alone[0]["span"])


def test_every_machine_obeys_the_filters_and_dates(pair):
    here, box = pair

    def projects(**filters):
        answer = report(here, REPORT, by="project", **filters)
        assert answer["missing"] == []
        return [row["key"] for row in answer["rows"]]

    assert projects(project=["api", "shop"]) == projects(agentId=["box", "test-machine"]) == ["api", "shop"]
    assert (projects(project="api"), projects(until="2020-01-01"), projects(branch="other")) == (["api"], [], [])

    (api,) = report(here, REPORT, by="project", split="session", project="api")["rows"]
    session = api["rows"][0]
    assert (session["id"][:11], session["project"], session["branch"]) == ("box@claude:", "api", "main")
    assert session["startedAt"] < session["lastAt"]
    assert [row["key"] for row in report(here, REPORT, by="session", session=session["key"])["rows"]] == [
        session["key"]
    ]

    change_settings(box.paths, {"clients": {"Acme": ["api"]}})
    eventually(lambda: projects(client=["Acme", "Globex"]) == ["api"])
    file = here.ui.get("/api/report.csv?ledger=remotes&timezone=UTC&by=client&split=machine").text
    assert [line.split(",")[:2] for line in file.splitlines()[1:]] == [
        ["(no client)", "box"],
        ["(no client)", "test-machine"],
        ["Acme", "box"],
    ]


def test_a_report_names_the_remote_and_can_be_of_one_machine(pair):
    here, box = pair
    assert [row["key"] for row in report(here, REPORT, by="machine")["rows"]] == ["box", "test-machine"]
    for name, machine in ("box", box), ("test-machine", here):
        assert report(here, REPORT, agentId=name)["totals"] == report(machine, "/api/stats/report")["totals"]
    assert {row["id"][:11] for row in report(here, REPORT, by="session", agentId="box")["rows"]} == {"box@claude:"}
    assert here.ui.get(REPORT, params={"timezone": "Mars"}).status_code == 400


def test_a_live_agents_id_works_in_every_route(pair):
    here, box = pair
    agent = box.imitate("claude", "/work/it's here").appear()
    agent.prompt("Look around.")
    child = agent.launch("Read the docs")
    edit(child, "a.py")
    agent.finish(child)
    agent.reply("**Nothing** here.")
    path = f"/api/sessions/{quote(remote_agent(here, id=f'box@{agent.id}')['id'])}"

    def describe():
        detail = here.ui.get(path).json()
        return detail.get("subagents") and detail

    detail = eventually(describe)
    (subagent,) = detail["subagents"]
    assert subagent["parent"] == detail["session"]["id"] == f"box@{agent.id}"
    assert here.ui.get(f"/api/sessions/{subagent['id']}/entries").json()["entries"]
    *ssh, there = shlex.split(detail["resumeCommand"])
    own = box.ui.get(f"/api/sessions/{agent.id}").json()["resumeCommand"]
    assert (ssh, shlex.split(there)) == (["ssh", "-t", "box"], ["$SHELL", "-lic", own])

    entries = here.ui.get(f"{path}/entries").json()["entries"]
    assert {entry["child"] for entry in entries if "child" in entry} == {subagent["id"]}
    for below in (
        f"entries/{entries[-1]['key']}",
        f"entries/{entries[-1]['key']}/text",
        "turns?start=0",
        "export",
        "changes",
    ):
        ours, theirs = here.ui.get(f"{path}/{below}"), box.ui.get(f"/api/sessions/{agent.id}/{below}")
        assert (ours.status_code, ours.headers["content-type"]) == (200, theirs.headers["content-type"])
        assert ours.text == theirs.text
    (change,) = here.ui.get(f"{path}/changes/diffs?path=a.py").json()["edits"]
    assert (change["session"], change["subagent"]) == (subagent["id"], "Read the docs")

    renamed = here.ui.put(f"/api/agents/box@{agent.id}/name", json={"name": "Scout"})
    assert renamed.json() == {"id": f"box@{agent.id}", "name": "Scout"}
    box.agent(id=agent.id, label="Scout")
    assert "box says: This agent does not" in here.ui.post(f"/api/agents/box@{agent.id}/focus").json()["error"]

    refusal = here.ui.post(f"/api/agents/box@{agent.id}/answer", json={"requestId": "1", "decision": "allow"})
    assert (refusal.status_code, refusal.json()["error"][:26]) == (403, "box says: Answers are off.")

    with here.events() as events:
        agent.prompt("Again.")
        assert f"box@{agent.id}" in next(data["ids"] for name, data in events if name == "remote.appended")
