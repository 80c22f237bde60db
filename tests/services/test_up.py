import os
import signal
import socket

import psutil
import pytest

from agentloft.cli.launch.supervisor import pause_before_restart
from agentloft.core.service_table import SERVICES
from tests.support.loft import ALWAYS_RUNNING
from tests.support.waiting import eventually


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_says_what_it_found_and_a_second_one_points_to_the_first(loft, imitate):
    imitate("claude").prompt("An old session")
    imitate("claude").appear().prompt("A live one")
    finished = imitate("codex")
    finished.prompt("With a subagent, which is no session")
    finished.finish(finished.launch("Explore"))
    loft.up()
    eventually(lambda: loft.sign_in_url in loft.output())
    assert "Codex: 1 session, 1 live" in loft.output()
    assert "Claude Code: 2 sessions, 1 live" in loft.output()
    assert "OpenClaw" not in loft.output()
    assert loft.cli("up", "--no-browser").stdout == f"agentloft is already running. Its page is at {loft.sign_in_url}\n"
    del loft.env["AGENTLOFT_UI_TOKEN"]
    for command in ("up", "--no-browser"), ("open", "--print"):
        refused = loft.cli(*command, check=False)
        assert (refused.returncode, refused.stdout) == (1, "")
        assert "another token" in refused.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name)
def test_it_leaves_no_orphan(loft, ending):
    up = loft.up()
    children = psutil.Process(up.pid).children()
    # The process that prints the greeting may still be among them.
    assert {child.pid for child in children} >= {each["pid"] for each in loft.status()["services"]}
    up.send_signal(ending)
    assert up.wait(20) == (-ending if ending == signal.SIGKILL else 0)
    eventually(lambda: all(map(has_ended, children)))
    assert "Traceback" not in loft.output()


def test_only_the_services_stay_after_the_greeting(loft):
    up = loft.up()
    services = {each["pid"] for each in loft.status()["services"]}
    eventually(lambda: {child.pid for child in psutil.Process(up.pid).children()} == services)


@pytest.mark.parametrize("port", ["port", "api_port"])
def test_a_taken_port_is_one_clear_line(loft, port):
    with socket.create_server(("127.0.0.1", getattr(loft, port))):
        done = loft.cli("up", "--no-browser", check=False)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert str(getattr(loft, port)) in line
    assert port in line


def test_a_service_that_keeps_failing_is_restarted_ever_more_slowly():
    pauses = [pause_before_restart(failures, killed=False) for failures in range(40)]
    assert pauses == sorted(pauses)
    assert (pauses[0], pauses[-1]) == (0, 30)


def test_the_services_start_in_any_order(loft, imitate):
    agent = imitate("codex").appear()
    agent.prompt("Go")
    for entry in reversed(SERVICES):
        loft.run(entry.name)
        eventually((loft.paths.runtime / f"{entry.name}.lock").exists)
    loft.agent(id=agent.id, status="working", inferred=False)
    second = loft.cli("run", "broker", check=False)
    assert second.returncode == 1
    assert "Another broker is already running" in second.stderr


def test_without_the_watcher_statuses_come_from_the_logs_and_say_so(loft, imitate):
    agent = imitate("claude").appear()
    agent.prompt("Go")
    for service in "broker", "parser", "gateway":
        loft.run(service)
    loft.agent(id=agent.id, status="working", inferred=True)
    eventually(lambda: any("The watcher is not running" in (each["note"] or "") for each in loft.status()["sources"]))
    loft.run("watcher")
    loft.agent(id=agent.id, inferred=False)


def test_killing_any_service_gives_the_same_agents_again(loft, imitate):
    blocked, delegating, finished = imitate("claude").appear(), imitate("codex").appear(), imitate("openclaw").appear()
    for agent in blocked, delegating, finished:
        agent.prompt("Go")
    blocked.tool("run", "rm -rf build")
    blocked.ask_permission()
    delegating.launch("Explore").tool("edit", "cart.py")
    finished.reply("Done.")
    loft.up()
    eventually(lambda: [agent["usage"]["requestCount"] for agent in loft.agents()] == [1, 2, 1])
    before = loft.agents()
    assert [agent["status"] for agent in before] == ["blocked", "working", "waiting"]
    for service in ALWAYS_RUNNING:
        pid = loft.pid_of(service)
        os.kill(pid, signal.SIGKILL)
        eventually(lambda name=service, pid=pid: loft.pid_of(name) not in (pid, None))
        # News gets through again, and so what is shown is not a leftover.
        eventually(lambda name=service: loft.ui.put(f"/api/agents/{finished.id}/name", json={"name": name}).is_success)
        before[2] |= {"label": service, "named": True}
        eventually(lambda: loft.agents() == before)


def test_telemetry_variables_that_are_meant_for_an_agent_stop_nothing(loft):
    loft.env |= {"OTEL_PROPAGATORS": "b3", "OTEL_PYTHON_TRACER_PROVIDER": "sdk_tracer_provider"}
    loft.up()
    assert loft.api.get("/api/health").is_success
    assert loft.cli("mcp", check=False).returncode == 0
