import json
import re
import subprocess
from pathlib import Path

import pytest

from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from agentloft.sources.openclaw.imitation import OpenClawImitation
from agentloft.sources.registry import load_sources
from tests.deploy.containers import Containers, compose_services, host_mounts
from tests.deploy.locations import SERVICE_NAMES
from tests.support.waiting import eventually

MOVED = {"CLAUDE_CONFIG_DIR": "work/claude", "CODEX_HOME": "work/codex", "OPENCLAW_STATE_DIR": "work/claw"}


@pytest.fixture
def containers(loft, tmp_path):
    return Containers(loft, tmp_path / "volume")


def test_its_services_are_those_of_the_service_table(home):
    services = compose_services(HOME=str(home))
    assert {name for name, each in services.items() if "profiles" not in each} == {"prepare", *SERVICE_NAMES}
    for name in SERVICE_NAMES:
        assert services[name]["command"] == ["agentloft", "run", name]
        assert services[name]["healthcheck"]["test"] == ["CMD", "agentloft", "status", name]
        assert services[name]["restart"] == "unless-stopped"
        assert services[name]["image"] == services["prepare"]["image"]


def test_each_container_gets_only_what_it_needs(home):
    services = compose_services(HOME=str(home))

    def having(key, value):
        return {name for name, each in services.items() if each.get(key) == value}

    assert having("pid", "host") == {"watcher"}
    assert having("network_mode", "host") == {"peer-broadcast", "peer-discovery"}
    assert having("user", "1000:1000") >= set(SERVICE_NAMES)
    assert having("uts", "host") >= set(SERVICE_NAMES)
    assert {port["host_ip"] for each in services.values() for port in each.get("ports", [])} == {"127.0.0.1"}
    assert {name for name, each in services.items() if host_mounts(each, home)} == {"prepare", "watcher", "parser"}


@pytest.mark.parametrize("moved", [{}, MOVED])
def test_the_mounts_cover_each_source_read_only_and_not_its_root(home, monkeypatch, moved):
    variables = {name: str(home / folder) for name, folder in moved.items()}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    services, sources = compose_services(HOME=str(home), **variables), load_sources().values()
    logs = {folder for source in sources for folder in source.log_folders()}
    signals = {folder for source in sources for folder in source.signal_folders()}
    roots = {root for source in sources for root in source.roots()}

    for name, needed in ("parser", logs), ("watcher", logs | signals):
        mounts = host_mounts(services[name], home)
        assert all(mount["read_only"] and mount["source"] == mount["target"] for mount in mounts)
        assert all(Path(mount["source"]).parent in roots or Path(mount["source"]) in logs for mount in mounts)
        assert all(any(folder.is_relative_to(mount["source"]) for mount in mounts) for folder in needed)
        assert variables.items() <= services[name]["environment"].items()


def test_prepare_leaves_no_folder_for_docker_to_make_as_root(containers, home):
    (home / ".claude/projects").mkdir(parents=True)
    (home / ".claude/projects/kept").touch()
    assert containers.start("prepare").wait(60) == 0
    assert all(Path(mount["source"]).is_dir() for mount in host_mounts(containers.services["watcher"], home))
    assert (home / ".claude/projects/kept").exists()


def test_on_docker_desktop_prepare_turns_to_inferring_and_polling(containers, tmp_path, monkeypatch):
    uname = tmp_path / "bin/uname"
    uname.parent.mkdir()
    uname.write_text("#!/bin/sh\necho docker-desktop 6.10.14-linuxkit\n")
    uname.chmod(0o755)
    monkeypatch.setenv("PATH", str(uname.parent), prepend=":")
    assert containers.start("prepare").wait(60) == 0
    settings = json.loads(containers.execute("watcher", "agentloft", "config", "--json").stdout)
    assert (settings["process_signals"]["value"], settings["file_events"]["value"]) == (False, False)


def test_its_commands_run_as_plain_processes_through_to_live_agents(containers, loft, home):
    assert containers.start("prepare").wait(60) == 0
    health_check = containers.services["parser"]["healthcheck"]["test"][1:]
    assert containers.execute("parser", *health_check).returncode == 1
    for name in SERVICE_NAMES:
        containers.start(name)
    link = eventually(lambda: re.search(r"Sign in at (\S+token=(\S+))", loft.output()), timeout=90)
    assert link[1].startswith(loft.url)
    loft.ui.headers["Authorization"] = f"Bearer {link[2]}"

    for imitation in ClaudeImitation, CodexImitation, OpenClawImitation:
        with imitation(home, "/home/dev/shop") as agent:
            agent.prompt("Round the total")
            agent.tool("edit", "/home/dev/shop/cart.py")
            loft.agent(id=agent.id, status="working", project="shop", currentTool="Editing cart.py")
    eventually(lambda: loft.ui.get("/api/stats/cost?period=all").json().get("requestCount") == 3)
    eventually(lambda: any(containers.volume.rglob("waits.sqlite")))
    assert json.loads(containers.execute("gateway", "agentloft", "waits", "--json").stdout)["recordedSince"]
    assert containers.execute("parser", *health_check).returncode == 0
    assert [service["problems"] for service in loft.status()["services"]] == [[]] * len(SERVICE_NAMES)

    mcp = containers.start("mcp", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert call_tool(mcp, "get_cost", period="all")["requestCount"] == 3


def call_tool(server, name, **arguments):
    def send(method, **fields):
        print(json.dumps({"jsonrpc": "2.0", "method": method, **fields}), file=server.stdin, flush=True)

    client = {"name": "test", "version": "1"}
    send("initialize", id=1, params={"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
    server.stdout.readline()
    send("notifications/initialized")
    send("tools/call", id=2, params={"name": name, "arguments": arguments})
    return json.loads(server.stdout.readline())["result"]["structuredContent"]
