"""Each one-shot, with no bus."""

import contextlib
import json
import shutil
import subprocess

import pytest

from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from agentloft.sources.openclaw.imitation import OpenClawImitation
from tests.lan.hosts import Tap
from tests.lan.samples import AGENT_VIEWER
from tests.support.loft import AGENTLOFT
from tests.support.waiting import eventually


def test_watcher_shows_folders_logs_and_live_sessions(loft, home):
    with ClaudeImitation(home, "/home/dev/shop") as agent:
        agent.prompt("Hello")
        shown = loft.cli("debug", "watcher").stdout
    assert str(agent.path) in shown
    assert f"{agent.session_id} is busy, held by pid " in shown
    assert f"{home}/.codex/sessions (missing)" in shown


@pytest.mark.parametrize("imitation", [ClaudeImitation, CodexImitation, OpenClawImitation])
def test_parser_shows_events_and_priced_calls_and_records_nothing(loft, home, imitation):
    agent = imitation(home, "/home/dev/shop")
    agent.prompt("Round \x1b[31mthe total")
    agent.tool("edit", "/home/dev/shop/cart.py", output=4321)
    shown = loft.cli("debug", "parser", agent.path).stdout
    assert not loft.paths.ledger.exists()
    assert shown.startswith(f"{agent.id}, in project shop")
    for expected in (
        "text=Round the total",
        "shown=Editing cart.py",
        "4,321",
        f"${loft.usage()['totals']['totalCost']:.6f}",
    ):
        assert expected in shown


def test_parser_knows_a_copied_log_by_its_content_and_refuses_other_files(loft, home):
    agent = CodexImitation(home, "/home/dev/shop")
    agent.prompt("Hello")
    assert loft.cli("debug", "parser", shutil.copy(agent.path, home)).stdout.startswith(agent.id)
    assert "not named like any agent's log" in loft.cli("debug", "parser", loft.paths.config, check=False).stderr


def test_cost_api_answers_one_route_with_no_port(loft, home):
    agent = ClaudeImitation(home, "/home/dev/shop")
    agent.prompt("Hello")
    agent.tool("edit", "/home/dev/shop/cart.py", output=4321)
    spent = loft.usage()["totals"]["totalCost"]
    assert json.loads(loft.cli("debug", "cost-api", "/api/stats/cost?period=all").stdout)["totalCost"] == spent > 0
    assert "agentloft_cost_dollars{" in loft.cli("debug", "cost-api", "/metrics").stdout
    assert (
        "400: 'decade' is not a period"
        in loft.cli("debug", "cost-api", "/api/stats/cost?period=decade", check=False).stderr
    )
    assert "A route looks like" in loft.cli("debug", "cost-api", "cost", check=False).stderr


def test_peer_broadcast_prints_the_datagram_and_sends_nothing(loft, home):
    with contextlib.closing(Tap(loft.udp_port)) as tap, ClaudeImitation(home, "/home/dev/shop") as agent:
        agent.prompt("A private prompt")
        agent.tool("edit", "/home/dev/shop/cart.py")
        done = loft.cli("debug", "peer-broadcast")
        assert tap.heard() == []
    [shared] = json.loads(done.stdout)["agents"]
    assert (shared["label"], shared["projectDir"], shared["currentTool"]) == ("Agent #1", "", "Editing a file")
    assert f"127.255.255.255:{loft.udp_port}" in done.stderr


def test_peer_discovery_says_what_becomes_of_each_datagram(loft):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    listener = loft.spawn(AGENTLOFT, "debug", "peer-discovery", **pipes)
    assert "Listening" in listener.stderr.readline()
    with contextlib.closing(Tap(loft.udp_port)) as tap:
        tap.send(AGENT_VIEWER)
        tap.send(b"\x1b[2Jnoise\n\xff")
    verdict, raw, refusal, noise = (listener.stdout.readline().strip() for _ in range(4))
    assert verdict.endswith("127.0.0.1: ada-laptop, with 1 agent")
    assert raw.encode() == AGENT_VIEWER
    assert "dropped, because it is not a JSON object" in refusal
    assert noise == "noise \ufffd"


def test_mcp_makes_one_call_to_the_cost_api(loft):
    estimate = "debug", "mcp", "estimate_cost", "model=claude-sonnet-4-5", "input_tokens=1000", "output_tokens=100"
    refused = loft.cli(*estimate, check=False)
    assert refused.returncode == 1
    assert loft.api_url in refused.stderr
    loft.run("cost-api")
    eventually(lambda: loft.api.get("/api/health").is_success, timeout=60)
    assert json.loads(loft.cli(*estimate).stdout)["estimatedCost"] == pytest.approx(0.0045)
