"""Copilot CLI live: who holds a session, what its log asks, and subagents that share its file."""

import contextlib
import os
import time

import pytest

from agentloft.core.transcripts import Export, ListSessions
from agentloft.ingest.listing import find_logs
from agentloft.sources.copilot.workspace import workspace_of
from agentloft.sources.fake_process import FakeProcess
from agentloft.sources.registry import load_sources
from agentloft.transcripts.export import export
from agentloft.transcripts.transcript import Transcript
from tests.sessions.writing import finder_of
from tests.sources.copilot.logs import FORK, record
from tests.support.live_reader import LiveReader
from tests.support.scratch_ledger import DATA

DIFF = "@@ -1,2 +1,2 @@\n def total():\n-    return 1\n+    return 2"


@pytest.fixture
def reader(home):
    return LiveReader(time.time())


@pytest.fixture
def agent(imitate):
    agent = imitate("copilot").appear()
    agent.prompt("Go")
    return agent


@pytest.fixture
def see(reader, agent):
    return lambda after=0: reader.look(time.time() + after).get(agent.session_id)


@pytest.fixture
def log(scratch, agent):
    return lambda kind, thread=None, **data: scratch.append(agent.path, record(kind, thread, time.time(), **data))


@pytest.mark.parametrize(
    ("request_", "tool", "text"),
    [
        ({"kind": "shell", "fullCommandText": "rm -r a &&\n  make"}, "bash", "rm -r a &&\n  make"),
        ({"kind": "write", "fileName": "/a.py", "diff": f"\ndiff --git a b\n--- a\n+++ b\n{DIFF}\n"}, "edit", "/a.py"),
        ({"kind": "read", "path": "/etc/hosts"}, "view", "/etc/hosts"),
        ({"kind": "url", "url": "https://a.example"}, "web_fetch", "https://a.example"),
        ({"kind": "url", "url": "a.example", "fullCommandText": "curl a.example"}, "bash", "a.example\ncurl a.example"),
        ({"kind": "mcp", "serverName": "db", "toolName": "db-drop", "args": {"t": 1}}, "db-drop", 'db-drop {"t": 1}'),
        ({"kind": "custom-tool", "toolName": "ship", "args": "now"}, "ship", "ship now"),
        ({"kind": "memory", "fact": "Tabs"}, "memory", 'memory {"fact": "Tabs"}'),
        ({"kind": "hook", "toolName": "rg", "hookMessage": "Hm?"}, "rg", 'rg {"toolName": "rg", "hookMessage": "Hm?"}'),
        ({"kind": "extension-env-access", "extensionName": "x"}, "extension-env-access", None),
    ],
)
def test_a_request_shows_before_its_call_is_logged(see, log, request_, tool, text):
    log("permission.requested", requestId="r", permissionRequest={"toolCallId": "t", **request_})
    blocked = see()
    assert (blocked.status, blocked.reason, blocked.inferred) == ("blocked", "permission", False)
    assert (blocked.request.tool, blocked.request.certain) == (tool, True)
    assert blocked.request.text == (text or f'{tool} {{"extensionName": "x"}}')
    assert [change.diff for change in blocked.request.changes] == [DIFF] * ("diff" in request_)
    log("tool.execution_start", toolCallId="t", toolName=tool)
    assert see(after=60).request.id == blocked.request.id
    log("permission.completed", requestId="r")
    assert see(after=60).status == "working"


def test_requests_queue_up_and_each_has_its_own_id(agent, see, log):
    first, _ = agent.tool("run", "touch a", asks=True), agent.tool("run", "touch b", asks=True)
    shown = see().request
    agent.start(first)
    following = see().request
    assert (shown.text, following.text, shown.id != following.id) == ("touch a", "touch b", True)
    log("abort")
    assert (see().status, see().outcome) == ("waiting", "interrupted")


def test_a_request_that_a_hook_has_answered_does_not_block(see, log):
    log("permission.requested", requestId="r", resolvedByHook=True, permissionRequest={"kind": "shell"})
    assert see().status == "working"


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "options"),
    [
        ("exit_plan_mode", {"summary": "Which?"}, "plan", []),
        ("ask_user", {"question": "Which?", "choices": ["A", "B"]}, "question", ["A", "B"]),
        (
            "ask_user",
            {
                "message": "Which?",
                "requestedSchema": {
                    "properties": {
                        "one": {"oneOf": [{"const": "a", "title": "A"}]},
                        "many": {"type": "array", "items": {"enum": ["B"]}},
                    }
                },
            },
            "question",
            ["A", "B"],
        ),
    ],
)
def test_a_question_or_a_plan_is_one_request_from_its_call_to_its_answer(see, log, name, arguments, kind, options):
    log("assistant.message", toolRequests=[{"toolCallId": "t", "name": name, "arguments": arguments}])
    request = see().request
    assert (request.kind, request.text, request.options) == (kind, "Which?", options)
    log("tool.execution_start", toolCallId="t", toolName=name, arguments=arguments)
    assert see().request == request
    log("tool.execution_complete", toolCallId="t", success=True)
    assert see().status == "working"


@pytest.mark.parametrize(
    ("cause", "status"), [("quota", "rate_limited"), ("authentication", "error"), ("x", "waiting")]
)
def test_an_error_between_turns_counts_if_it_stops_a_prompt(agent, see, log, cause, status):
    agent.reply("Done.")
    log("session.error", errorType=cause, message="No.")
    assert see().status == status


def test_autopilot_is_not_finished_until_its_task_is(agent, see, log):
    log("user.message", content="On", agentMode="autopilot")
    agent.reply("Half way.")
    assert see().status == "working"
    log("user.message", content="", source="autopilot", agentMode="autopilot", isAutopilotContinuation=True)
    log("session.task_complete", summary="All done.", success=True)
    log("assistant.turn_end")
    assert (see().status, see().last_message) == ("waiting", "All done.")


def test_the_users_own_command_and_compaction_are_no_work(agent, see, log):
    agent.reply("Done.")
    finished_at = see().finished_at
    log("tool.user_requested", toolCallId="t", toolName="local_shell", arguments={"command": "ls"})
    assert see().status == "waiting"
    log("session.compaction_start", trigger="manual")
    assert see().status == "working"
    log("session.compaction_complete", success=True, postCompactionTokens=900)
    assert (see().status, see().finished_at, see().context.tokens) == ("waiting", finished_at, 900)


def test_a_nested_subagent_asks_for_as_long_as_it_takes(agent, see):
    outer = agent.launch("Review")
    agent.reply("Launched.")
    inner = outer.launch("Dig")
    outer.reply("Launched too.")
    call = inner.tool("run", "make", asks=True)
    blocked = see(after=7200)
    assert (blocked.request.text, blocked.request.subagent) == ("make", "Dig")
    assert [(each.id, each.status) for each in blocked.subagents] == [(outer.id, "working"), (inner.id, "blocked")]
    inner.result(call)
    outer.finish(inner)
    agent.finish(outer)
    assert (see(after=7200).status, see(after=7200).subagents) == ("waiting", [])


def test_a_subagent_goes_on_when_it_is_sent_to_the_background_or_written_to(agent, see, log):
    log("subagent.started", "helper", toolCallId="t", executionMode="sync")
    log("tool.execution_complete", toolCallId="t", success=True)
    agent.reply("It goes on.")
    assert see().status == "working"
    log("subagent.completed", "helper", toolCallId="t")
    assert see().status == "waiting"
    log("user.message", "helper", content="One more thing")
    assert [each.id for each in see().subagents] == ["copilot:helper"]


def test_esc_leaves_a_subagent_running_until_it_is_stopped(see, log):
    log("subagent.started", "helper", toolCallId="t", executionMode="sync")
    log("abort")
    log("permission.requested", "helper", requestId="r", permissionRequest={"kind": "shell", "fullCommandText": "make"})
    assert see().request.text == "make"
    log("subagent.completed", "helper", toolCallId="t", cancelled=True)
    assert (see().status, see().outcome) == ("waiting", "interrupted")


def test_a_resumed_session_waits_before_it_has_a_lock_or_a_record(home, imitate, reader):
    (killed := imitate("copilot")).prompt("Go")
    killed.launch("Review").tool("run", "make", asks=True)
    killed.tool("run", "sleep 99", asks=True)
    line = f"2026-06-10T12:00:00.000Z [INFO] {{}} foreground session: {killed.session_id}\n".format
    other = imitate("copilot").appear()
    (debug_log := home / f"process-1-{other.process.pid}.log").write_text(line("Registering"))
    other.process.hold(debug_log)
    resumed = reader.look(time.time())[killed.session_id]
    assert (resumed.status, resumed.subagents, resumed.pid, resumed.inferred) == (
        "waiting",
        [],
        other.process.pid,
        False,
    )
    debug_log.write_text(line("Registering") + line("Unregistering"))
    assert killed.session_id not in reader.look(time.time())


def test_a_resume_ends_what_was_killed_unseen_and_interrupts_no_transcript(scratch, agent, see, log):
    agent.launch("Review").tool("run", "make", asks=True)
    agent.tool("run", "sleep 99", asks=True)
    log("session.resume")
    assert (see().status, see().outcome, see().subagents) == ("waiting", "interrupted", [])
    with finder_of(scratch.home) as caught_up:
        assert "interrupted" not in export(caught_up(), Export(agent.id)).markdown.lower()


def test_two_in_one_folder_each_have_their_process(agent, imitate, reader):
    other = imitate("copilot", agent.folder).appear()
    shown = {name: (each.pid, each.status) for name, each in reader.look(time.time()).items()}
    assert shown == {agent.session_id: (agent.process.pid, "working"), other.session_id: (other.process.pid, "waiting")}


def test_a_lock_alone_counts_only_if_this_process_has_written_it(imitate, home):
    (past := imitate("copilot")).prompt("Go")
    reader = LiveReader(time.time() + 1)
    with contextlib.ExitStack() as stack:
        stack.callback((process := FakeProcess(home, "/", "copilot", "svc", "deploy")).end)
        (lock := past.path.with_name(f"inuse.{process.pid}.lock")).touch()
        os.utime(lock, (time.time() - 600,) * 2)
        assert (reader.look(time.time() + 1), reader.follow.mode) == ({}, "idle")
        lock.touch()
        assert [each.pid for each in reader.look(time.time() + 1).values()] == [process.pid]
    assert reader.look(time.time() + 2) == {}


def test_a_fork_is_listed_before_it_is_locked_and_until_it_is_closed(scratch, agent, reader, log):
    fork = agent.path.parents[1] / FORK / agent.path.name
    scratch.append(fork, record("session.start", None, time.time()), record("session.resume", None, time.time()))
    log("session.info", infoType="fork", message=f'Forked this session into "Go (fork)" ({FORK}).')
    assert reader.look(time.time())[FORK].pid == agent.process.pid
    scratch.append(fork, record("session.shutdown", None, time.time()))
    assert FORK not in reader.look(time.time())


def test_each_thread_has_its_own_transcript_in_either_direction(scratch):
    scratch.copy_in(DATA / "recordings/copilot-1.0.102/subagent")
    source, said = load_sources()["copilot"], []
    for log in find_logs([source])[0]:
        with Transcript(source, log) as transcript:
            items = transcript.after(0, 100).items
            assert transcript.before(transcript.end(), 100).items == items
            assert [transcript.item(item.key) for item in items] == items
        said.append([getattr(item.event, "name", None) or type(item.event).__name__ for item in items])
    assert said == [
        ["Prompt", "Reply", "task", "task", "SubagentStarted", "SubagentStarted", "ToolResult", "ToolResult", "Reply"],
        ["Prompt", "Thought", "bash", "ToolResult", "Reply"],
        ["Prompt", "bash", "ToolResult", "bash", "ToolResult", "Reply"],
    ]
    with finder_of(scratch.home) as caught_up:
        [session] = (finder := caught_up()).listing(ListSessions()).sessions
        detail = finder.describe(session.id)
    assert [(each.title, each.project) for each in detail.subagents] == [
        ("Review cart", "shop"),
        ("Review docs", "shop"),
    ]
    assert sum(each.cost for each in detail.subagents) == pytest.approx(scratch.report("session").rows[0].subagent_cost)
    assert detail.resume_command.endswith(f"copilot --resume={session.id.removeprefix('copilot:')}")


def test_a_subagents_log_is_unchanged_by_what_others_write(agent):
    child, source = agent.launch("Review"), load_sources()["copilot"]
    child.reply("Fine.")
    _, before = source.logs_at(str(agent.path))
    agent.reply("Good.")
    assert source.logs_at(str(agent.path))[1].stamp == before.stamp
    with source.open(before) as store:
        lines = [line for _, line in store.forward(0)]
    assert (b"subagent.started" in lines[0], b"assistant.turn_end" in lines[-1]) == (True, True)
    assert b"Good." not in b"".join(lines)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Fix it (now)", "Fix it (now)"),
        ("'It''s: here'", "It's: here"),
        (r'"Tab\there"', "Tab\there"),
        ("|-\n  Two\n  lines", None),
        ("Folded\n  over", None),
        ("null", None),
    ],
)
def test_a_name_is_read_only_if_it_is_on_one_line(tmp_path, written, name):
    (tmp_path / "workspace.yaml").write_text(f"id: 1\nname: {written}\ncwd: /shop\n")
    fields = workspace_of(str(tmp_path / "events.jsonl"))
    assert (fields.get("name"), fields["cwd"]) == (name, "/shop")


def test_a_new_name_reaches_the_list_of_sessions(scratch, agent, see, log):
    with finder_of(scratch.home) as caught_up:
        caught_up()
        agent.name("Neat name")
        log("session.shutdown")
        assert [each.title for each in caught_up().listing(ListSessions()).sessions] == ["Neat name"] == [see().label]
