import json
import os
import signal
import sys

import psutil

from agentloft.sources.claude.imitation import ClaudeImitation
from tests.support.waiting import eventually

NOTE_DOWN = """import json, sys
with open(sys.argv[1], "a") as file:
    print(json.dumps({"arguments": sys.argv[2:], **json.load(sys.stdin)}), file=file)"""


def configure(loft, *command):
    with loft.paths.config.open("a") as config:
        config.write(f"notify_command = {json.dumps([*map(str, command)])}\n")


def test_it_gets_each_change_once_as_data(loft):
    notes, trap = loft.home / "notes.jsonl", loft.home / "trap"
    notes.touch()
    configure(loft, sys.executable, "-c", NOTE_DOWN, notes)
    loft.up()

    def notices(count):
        lines = eventually(lambda: len(lines := notes.read_text().split("\n")[:-1]) >= count and lines)
        return [json.loads(line) for line in lines]

    with ClaudeImitation(loft.home, "/home/dev/shop") as agent:
        agent.name("--help")
        agent.prompt("Go")
        loft.agent(label="--help", status="working")
        command = f"$(touch {trap})"
        call = agent.tool("run", command)
        loft.agent(tool="Bash")
        agent.ask_permission()
        title, message = "agentloft: --help (shop, main, test-machine)", f"Needs approval: {command}"
        place = {"project": "shop", "branch": "main", "machine": "test-machine"}
        url = f"{loft.url}/#/list?need=claude%3A{agent.session_id}"
        words = {"arguments": [title, message], "title": title, "message": message}
        assert notices(1) == [{"kind": "blocked", "id": agent.id, "url": url, **words, **place}]

        for service in "notifier", "parser":
            pid = loft.pid_of(service)
            os.kill(pid, signal.SIGKILL)
            eventually(lambda: loft.pid_of(service) not in (pid, None))  # noqa: B023 - called at once
            loft.agent(status="blocked")

        agent.result(call)
        loft.agent(status="working")
        agent.reply("Done.", output=100_000)
        assert notices(2)[1]["message"] == "Finished: Done."
        agent.prompt("Again")
        agent.fail("Overloaded")
        assert notices(3)[2]["message"] == "Failed: Overloaded"
        loft.ui.put("/api/budgets", json={"period": "month", "limit": 0.01}).raise_for_status()
        assert [notice["kind"] for notice in notices(4)][:4] == ["blocked", "finished", "error", "budget"]
    assert not trap.exists()


def test_only_the_file_sets_it_and_a_failure_shows_in_health(loft):
    configure(loft, loft.home / "missing")
    loft.up()
    refusal = loft.ui.patch("/api/config", json={"notify_command": ["true"]})
    assert (refusal.status_code, refusal.json()["field"]) == (422, "notify_command")
    with ClaudeImitation(loft.home, "/home/dev/shop") as agent:
        agent.prompt("Go")
        loft.agent(status="working")
        agent.reply("Done.")
        [problem] = eventually(
            lambda: next(each for each in loft.status()["services"] if each["name"] == "notifier")["problems"]
        )
    assert problem.startswith("notify_command could not be started")


def test_up_starts_it_when_its_setting_appears_and_stops_it_when_that_goes(loft):
    def listed():
        told = json.loads(loft.cli("status", "--json").stdout)["services"]
        assert [each["name"] for each in told] == [each["name"] for each in loft.status()["services"]]
        return {each["name"]: each["pid"] for each in told}

    unset = loft.paths.config.read_text()
    loft.up()
    before = listed()
    assert "notifier" not in before
    assert "off" in loft.cli("status", "notifier").stdout
    configure(loft, "true")
    pid = eventually(lambda: listed().get("notifier"))

    loft.paths.config.write_text("udp_port = [")
    eventually(lambda: all(each["problems"] for each in loft.status()["services"]))
    assert psutil.pid_exists(pid), "A broken file says nothing about what is wanted."
    loft.paths.config.write_text(unset)
    eventually(lambda: listed() == before and not psutil.pid_exists(pid))
    assert "Starting it again" not in loft.output()


def test_up_does_not_import_it_before(loft):
    loft.env["PYTHONVERBOSE"] = "1"
    loft.up()
    assert "agentloft.gateway.main" in loft.output()
    assert "agentloft.notifier" not in loft.output()
    configure(loft, "true")
    eventually(lambda: "agentloft.notifier.main" in loft.output())


def test_run_by_itself_it_idles_without_its_setting(loft):
    for service in "broker", "notifier":
        loft.run(service)
    eventually(lambda: "running" in loft.cli("status", "notifier").stdout)
