import json
import os
import signal
import sys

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
        title, message = "agentloft: --help", f"Needs approval: {command}"
        assert notices(1) == [
            {"arguments": [title, message], "kind": "blocked", "title": title, "message": message, "id": agent.id}
        ]

        for service in "gateway", "parser":
            pid = loft.pid_of(service)
            os.kill(pid, signal.SIGKILL)
            eventually(lambda: loft.pid_of(service) not in (pid, None))  # noqa: B023 - called at once
            loft.agent(status="blocked")

        agent.result(call)
        loft.agent(status="working")
        agent.reply("Done.", output=100_000)
        notices(2)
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
            lambda: next(each for each in loft.status()["services"] if each["name"] == "gateway")["problems"]
        )
    assert problem.startswith("notify_command could not be started")
