"""Live agents, peers, the status line and the MCP server call a project what the ledger does."""

import json
import sys
import time

from agentloft.lan.reading import read_heartbeat, read_peer
from tests.mcp.hosts import hosting
from tests.support.loft import AGENTLOFT, API_TOKEN
from tests.support.waiting import eventually

REPOSITORIES = "repo clientA/api; repo clientB/api; git clone -q clientB/api copy; repo clientC/api"
STAND_ALONE = [
    sys.executable,
    "-c",
    "from agentloft.mcp.connection import Connection; from agentloft.mcp.server import build_server;"
    "build_server(Connection.from_environment, '0').run()",
]


def test_agents_that_have_made_no_call_are_told_apart(desk, loft, imitate):
    desk.run(REPOSITORIES).work("clientA/api")
    loft.up("--no-broadcast")
    first = imitate("claude", str(desk.home / "clientA/api")).appear()
    loft.agent(id=first.id, project="api")
    second = imitate("claude", str(desk.home / "clientB/api")).appear()
    assert loft.agent(id=second.id)["project"] == "clientB/api"
    loft.agent(id=first.id, project="clientA/api")
    eventually(lambda: list(desk.rows()) == ["clientA/api"])
    third = imitate("claude", str(desk.home / "copy")).appear()
    assert loft.agent(id=third.id)["project"] == "clientB/api"


def test_so_they_are_with_no_service_and_at_a_peer(desk, loft, imitate):
    desk.run(REPOSITORIES)
    for folder in "clientA/api", "clientB/api":
        imitate("claude", str(desk.home / folder)).appear()
    assert [name in loft.cli("agents").stdout for name in ("clientA/api", "clientB/api")] == [True, True]
    loft.cli("config", "set", "share_details", "true")
    peer = read_peer(read_heartbeat(loft.cli("debug", "peer-broadcast").stdout.encode()), "10.0.0.2", time.time())
    assert sorted(agent.project for agent in peer.agents) == ["clientA/api", "clientB/api"]


def test_the_status_line_shows_its_own_projects_budget(desk, loft):
    desk.run(REPOSITORIES).work("clientA/api", "clientB/api")
    for limit, project in ("30", "api"), ("10", "clientA/api"), ("20", "clientB/api"):
        loft.cli("budget", "set", limit, "--project", project)
    for folder, limit in ("clientA/api", 10), ("copy", 20), ("clientC/api", 30):
        payload = json.dumps({"session_id": "new", "cwd": str(desk.home / folder)})
        assert f"of ${limit}.00/day" in loft.cli("statusline", stdin=payload).stdout


def test_the_mcp_server_answers_for_the_callers_own_project(desk, loft):
    desk.run(REPOSITORIES).work("clientA/api", "clientB/api")
    for limit, project in ("30", "api"), ("10", "clientA/api"), ("20", "clientB/api"):
        loft.cli("budget", "set", limit, "--project", project)
    desk.rows()
    loft.run("cost-api")
    eventually(lambda: loft.api.get("/api/budgets").is_success, timeout=60)

    def answers(host):
        tokens = host.reply("get_token_usage", scope="project", period="all")["inputTokens"]
        return host.reply("whoami")["project"], tokens, host.reply("get_budget_status")["limit"]

    machine = loft.cli("config", "get", "machine_name").stdout.strip()
    alone = loft.env | {"AGENTLOFT_ENDPOINT": loft.api_url, "AGENTLOFT_TOKEN": API_TOKEN, "AGENTLOFT_AGENT_ID": machine}
    with hosting(STAND_ALONE, alone, folder=desk.home / "clientB/api") as host:
        assert answers(host) == ("clientB/api", 2, 20)
    with hosting(STAND_ALONE, alone, folder=desk.home / "clientC/api") as host:
        assert "other projects called api" in host.error("get_cost", scope="project")
    for folder, expected in ("copy", ("clientB/api", 2, 20)), ("clientC/api", ("clientC/api", 0, 30)):
        with hosting([AGENTLOFT, "mcp"], loft.env, folder=desk.home / folder) as host:
            assert answers(host) == expected
