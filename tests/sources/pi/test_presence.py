"""pi's processes, its flat folders, and what passes for a dialog."""

import json
import os
import time

import pytest

from agentloft.ingest.listing import find_logs
from agentloft.sources.fake_process import FakeProcess
from agentloft.sources.pi import recent_logs
from agentloft.sources.pi.imitation import PiImitation
from agentloft.sources.pi.source import Pi
from tests.requests.player import ORIGIN
from tests.requests.test_notices import Listener
from tests.sessions.writing import Clock, converse
from tests.sources.recorded_processes import RecordedProcesses
from tests.support.live_reader import LiveReader


@pytest.fixture
def agent(timeline):
    agent = timeline.agent("pi").appear()
    agent.prompt("Go")
    return agent


@pytest.fixture
def show(home):
    """Makes these the running processes, each given as its pid, parent, command and variables, and looks."""
    tree = RecordedProcesses(home)
    reader = LiveReader(time.time(), tree.starts)
    began = time.time() - 20

    def look(*processes):
        tree.set(
            [
                {"pid": pid, "ppid": parent, "cmd": command, "comm": command.split()[0], "env": variables}
                | {"cwd": "/home/dev/shop", "started": began + pid}
                for pid, parent, command, variables in processes
            ]
        )
        recorded = {real: pid for pid, real in tree.pids.items()}
        agents = reader.look(time.time()).items()
        return {"new" if name.startswith("pid-") else name: recorded.get(each.pid) for name, each in agents}

    yield look
    tree.close()


def call(agent, *tools):
    blocks = [
        {"type": "toolCall", "id": f"call_{number}", "name": name, "arguments": arguments}
        for number, (name, arguments) in enumerate(tools)
    ]
    agent.write("message", message={"role": "assistant", "content": blocks, "stopReason": "toolUse"})


def test_a_dialog_may_be_about_any_command_of_the_response(agent, timeline):
    call(agent, ("read", {"path": "a"}), ("bash", {"command": "ls"}), ("bash", {"command": "rm -r build"}))
    assert timeline.see(agent, after=1).status == "working"
    request = timeline.see(agent, after=2).request
    assert (request.certain, "rm -r build" in request.text, "ls" in request.text) == (False, True, True)


def test_a_command_that_has_ended_waits_for_its_sibling_and_not_for_the_user(agent, timeline):
    call(agent, ("bash", {"command": "true"}), ("bash", {"command": "make"}))
    agent.process.start_child("make", "sh", "-c", "read _")
    assert timeline.see(agent, after=60).status == "working"
    agent.process.end_child("make")
    assert timeline.see(agent, after=60).status == "working"


@pytest.mark.parametrize("sibling", ["subagent", "mcp__web__fetch", "codemode"])
def test_nor_beside_a_tool_that_runs_unseen(agent, timeline, sibling):
    call(agent, ("bash", {"command": "true"}), (sibling, {}))
    assert timeline.see(agent, after=60).status == "working"


@pytest.mark.parametrize(("mode", "labels"), [("tasks", ["Look", "Plan"]), ("chain", ["Look → Plan"])])
def test_subagents_show_from_their_call_to_its_result(agent, timeline, mode, labels):
    call(agent, ("subagent", {mode: [{"agent": "scout", "task": "Look"}, {"agent": "planner", "task": "Plan"}]}))
    assert [each.label for each in timeline.see(agent, after=3600).subagents] == labels
    agent.result("call_0", "Canceled.")
    assert timeline.see(agent).subagents == []


def test_a_questionnaire_blocks_with_its_questions(agent, timeline):
    call(agent, ("questionnaire", {"questions": [{"prompt": "Which one?", "options": [{"label": "Euro"}]}]}))
    seen = timeline.see(agent)
    assert (seen.reason, seen.request.text, seen.request.options) == ("question", "Which one?", ["Euro"])


def test_a_failure_that_is_retried_is_no_news_and_a_cancelled_retry_ends(agent, timeline):
    listener = Listener(timeline)
    agent.fail('529 {"type":"error","error":{"message":"Overloaded"}}')
    listener.rule.hear_agents([failed := timeline.see(agent)], ORIGIN, timeline.now)
    assert (failed.detail, listener.rule.due(timeline.now)) == ("529 Overloaded", [])
    agent.write("context_edit", targetId=agent.leaf, replacement=None)
    assert (listener.hear(), timeline.see(agent).status) == ([], "working")
    assert timeline.see(agent, after=600).status == "waiting"


def test_a_plans_limit_ends_when_it_says(agent, timeline):
    agent.hit_limit(timeline.now + 600)
    assert [timeline.see(agent, after=after).status for after in (590, 20)] == ["rate_limited", "waiting"]


@pytest.mark.parametrize("command", ["python pi.py", "node pi.js", "bash /bin/pi", "pi 1000", "pi install x", "pi -v"])
def test_what_only_has_its_name_is_no_agent(show, command):
    assert show((1, 0, command, {})) == {}


def test_a_child_is_a_subagent_unless_a_command_ran_it(show, home):
    outer, inner = (PiImitation(home, home / "shop", clock=time.time) for _ in range(2))
    top, named = (1, 0, "pi", {}), {"PI_SESSION_ID": outer.session_id, "PI_SESSION_FILE": str(outer.path)}
    assert show(top) == {"new": 1}
    outer.prompt("Go")
    assert show(top, (5, 1, "pi", {}), (6, 5, "sleep 9", {"PI_SESSION_ID": "its own"})) == {outer.session_id: 1}
    assert show(top, (9, 1, "pi", named)) == {outer.session_id: 1}
    inner.prompt("Go")
    assert show(top, (9, 1, "pi", named)) == {outer.session_id: 1, inner.session_id: 9}


def test_a_command_reveals_a_session_in_a_folder_that_nothing_else_names(show, home):
    agent = PiImitation(home, "/elsewhere")
    agent.path = home / "flat" / agent.path.name
    agent.prompt("Go")
    top, named = (1, 0, "pi", {}), {"PI_SESSION_ID": agent.session_id, "PI_SESSION_FILE": str(agent.path)}
    assert show(top, (2, 1, "make", named)) == show(top) == {agent.session_id: 1}
    assert [log.name for log in find_logs([Pi()])[0]] == [agent.session_id]


@pytest.mark.parametrize("where", ["variable", ".pi/agent", "shop/.pi"])
def test_a_flat_folder_is_read_also_when_its_process_has_ended(show, home, where):
    mine, other = PiImitation(home, home / "shop"), PiImitation(home, home / "docs")
    variables = {"PI_CODING_AGENT_SESSION_DIR": "~/shop/flat"} if where == "variable" else {}
    if not variables:
        (home / where).mkdir(parents=True)
        (home / where / "settings.json").write_text(json.dumps({"sessionDir": "flat"}))
    for agent in mine, other:
        agent.path = home / "shop/flat" / agent.path.name
        agent.prompt("Go")
    assert show((1, 0, "pi", variables)) == {mine.session_id: 1, other.session_id: None}
    show()
    logs = {log.name: log for log in find_logs([Pi()])[0]}
    assert logs.keys() == {mine.session_id, other.session_id}
    assert Pi().resume_command(logs[mine.session_id]) == ["pi", "--session", str(mine.path)]


def test_the_users_own_flat_folder_needs_no_process(loft):
    agent = PiImitation(loft.home, "/shop", clock=Clock())
    agent.path = loft.home / "flat" / agent.path.name
    converse(agent, 2)
    (loft.home / ".pi/agent").mkdir(parents=True)
    (loft.home / ".pi/agent/settings.json").write_text('{"sessionDir": "~/flat"}')
    assert loft.usage()["totals"]["requestCount"] == 2
    said = [each["text"] for each in json.loads(loft.cli("doctor", "--json", check=False).stdout)["findings"]]
    assert f"pi has 1 log in {loft.home}/flat." in said
    assert any("Its status is inferred" in each for each in said)


def test_a_visible_id_names_the_session_that_it_resumed(home):
    agent = PiImitation(home, home, clock=Clock())
    agent.prompt("Go")
    agent.launch("killed")
    process = FakeProcess(home, str(home), "pi", "--session", agent.session_id[:8])
    [seen] = LiveReader(time.time()).look(time.time()).values()
    process.end()
    assert (seen.id, seen.status, seen.subagents) == (agent.id, "waiting", [])
    assert Pi().resume_command(find_logs([Pi()])[0][0]) == ["pi", "--session", agent.session_id]


def test_a_long_history_costs_a_few_stats_and_any_of_it_can_wake(tmp_path, monkeypatch):
    paths = [tmp_path / f"2026-01-01T00-00-00-000Z_{number}.jsonl" for number in range(500)]
    for path in paths:
        path.touch()
    recent, asked, stamp = recent_logs.RecentLogs(tmp_path), [], recent_logs.file_stamp
    recent.look()
    monkeypatch.setattr(recent_logs, "file_stamp", lambda path: asked.append(path) or stamp(path))
    os.utime(paths[7], (later := 2**31, later))
    for _ in range(26):
        recent.look()
    assert recent.times[str(paths[7])] == later
    assert len(asked) <= 26 * 31
