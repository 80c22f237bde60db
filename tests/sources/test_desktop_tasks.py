"""The desktop app's tasks are Claude Code sessions, each in a folder of its own."""

import json
import sys
import time

import pytest

from agentloft.sources.claude.desktop import TASK_FOLDERS
from agentloft.sources.registry import load_sources
from agentloft.sources.source import MOST_WATCHED_NESTED
from tests.support.imitations import Imitations
from tests.support.live_reader import LiveReader
from tests.support.scratch_ledger import response
from tests.support.waiting import eventually

ORGANISATION = f"{TASK_FOLDERS[0]}/account/organisation"


@pytest.mark.parametrize("top", TASK_FOLDERS)
@pytest.mark.parametrize("task", ["local_04ac30cb", "04ac30cb", "agent/local_ditto_1"])
def test_only_its_own_logs_count(scratch, top, task):
    folder = f"{top}/account/organisation/{task}"
    scratch.append(f"{folder}/.claude/projects/session/one.jsonl", response(1, input_tokens=10))
    for number, other in enumerate(["audit.jsonl", "outputs/.claude/projects/p/two.jsonl", "uploads/three.jsonl"], 2):
        scratch.append(f"{folder}/{other}", response(number, input_tokens=500))
    assert scratch.rows("session", "input_tokens") == {"one": 10}


def test_many_tasks_take_few_watches(scratch):
    for number in range(50):
        scratch.append(f"{ORGANISATION}/local_{number}/.claude/projects/p/{number}.jsonl", response(number))
    watched = [folder for folder, _ in load_sources()["claude"].watched_folders()]
    assert len(watched) == 1 + MOST_WATCHED_NESTED
    assert {folder.name for folder in watched} == {"projects"}


def test_a_running_task_has_a_signal_and_is_no_account(loft, home):
    root = home / ORGANISATION / "local_1/.claude"
    (root / "sessions").mkdir(parents=True)
    (home / ".claude/projects").mkdir(parents=True)
    (script := home / "claude").write_text("import signal; signal.pause()")
    process = loft.spawn(sys.executable, script, env={"HOME": str(home), "CLAUDE_CONFIG_DIR": str(root)})
    entry = {"pid": process.pid, "sessionId": "task", "status": "busy"}
    (root / f"sessions/{process.pid}.json").write_text(json.dumps(entry))
    agent = eventually(lambda: LiveReader(0).look(time.time()).get("task"))
    assert (agent.status, agent.inferred, agent.account) == ("working", False, None)
    assert load_sources()["claude"].roots() == [home / ".claude"]


@pytest.mark.parametrize("file_events", ["true", "false"], ids=["events", "polling"])
def test_tasks_that_begin_later_are_followed(loft, file_events):
    # No full scan may find them.
    loft.env |= {"AGENTLOFT_FILE_EVENTS": file_events, "AGENTLOFT_SCAN_INTERVAL": "3600"}
    loft.up()
    for number in range(2):
        agent = Imitations(loft.home / ORGANISATION / f"local_{number}")("claude")
        agent.prompt("Go")
        loft.agent(id=agent.id, status="working", account=None)
        agent.reply("Done.")
        eventually(lambda agent=agent: loft.agent(id=agent.id, status="waiting")["usage"]["requestCount"] == 1)
    assert "2 logs in the folders of other programs" in loft.cli("doctor", check=False).stdout
