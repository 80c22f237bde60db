"""A hub in one network namespace, and a machine with the light MCP server in another."""

import contextlib
import subprocess
import time

import pytest

from tests.lan.namespaces import Lan, NoNamespacesError
from tests.mcp.hosts import hosting
from tests.mcp.test_stand_alone_package import command, wheel  # noqa: F401 - fixtures
from tests.support.loft import AGENTLOFT, API_TOKEN
from tests.support.scratch_ledger import ScratchLedger
from tests.support.waiting import eventually


@pytest.fixture
def lan(tmp_path):
    try:
        lan = Lan(tmp_path, "hub", "laptop")
    except NoNamespacesError as error:
        pytest.skip(str(error))
    with contextlib.closing(lan):
        yield lan


def run(host, *arguments):
    line = [*host.prefix, AGENTLOFT, *arguments]
    return subprocess.run(line, env=host.loft.env, capture_output=True, text=True, check=True).stdout


def test_an_agent_on_the_far_side_asks_about_itself(lan, request):
    hub, laptop = lan.hosts
    address = f"http://10.77.0.1:{hub.loft.api_port}"
    ScratchLedger(laptop.loft.home).spend(2, at=time.time())
    run(hub, "config", "set", "api_host", "0.0.0.0")
    hub.command("run", "cost-api")
    run(laptop, "config", "set", "upstream_url", address)
    run(laptop, "config", "set", "upstream_token", API_TOKEN)

    variables = {"AGENTLOFT_ENDPOINT": address, "AGENTLOFT_TOKEN": API_TOKEN, "AGENTLOFT_AGENT_ID": "laptop"}
    with hosting([*laptop.prefix, *request.getfixturevalue("command")], variables) as agent:
        eventually(lambda: "run `agentloft push`" in agent.error("get_cost"), timeout=60)
        assert run(laptop, "push") == f"Pushed 1 call to {address}.\n"
        run(laptop, "budget", "set", "5", "--per", "month", "--team")
        assert agent.reply("get_cost", period="7d")["totalCost"] == 2
        assert agent.reply("get_budget_status")["limit"] == 5
