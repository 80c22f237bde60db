"""What OpenCode's database yields, with and without its events, and what reading it may not do."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import msgspec
import pytest

from agentloft.ingest.listing import find_logs
from agentloft.sources import databases
from agentloft.sources.events import Prompt, Reply, SubagentStarted, Thought, ToolCall, ToolResult
from agentloft.sources.inspection import read_log
from agentloft.sources.logs import UnreadableLogError
from agentloft.sources.opencode import database
from agentloft.sources.opencode.imitation import OpenCodeImitation
from agentloft.sources.opencode.source import OpenCode
from agentloft.transcripts.transcript import Transcript
from tests.sessions.writing import Clock, converse
from tests.support.scratch_ledger import DATA

RECORDINGS = DATA / "recordings/opencode-1.19.5"
DATABASE = f"{OpenCode.home_folder}/opencode.db"
LOSSES = {
    "none": "",
    "no table": "DROP TABLE event; DROP TABLE event_sequence",
    "all events": "DELETE FROM event",
    "early events": "DELETE FROM event WHERE seq < 20",
    "late events": "DELETE FROM event WHERE seq > 18",
    "events between": "DELETE FROM event WHERE seq BETWEEN 17 AND 33",
}
WRITER = """import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], timeout=0, isolation_level=None)
connection.executescript("PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 20; SELECT * FROM session")
print(flush=True)
input()
for number in range(5000):
    connection.execute("UPDATE session SET time_updated = time_updated + 1")
print(flush=True)
input()
"""


def edit(home, script):
    with closing(sqlite3.connect(home / DATABASE)) as connection:
        connection.executescript(script)


def logs():
    found, problems = find_logs([OpenCode()])
    assert problems == []
    return sorted(found, key=lambda log: log.name)


def conversation(log):
    with Transcript(OpenCode(), log) as transcript:
        items = transcript.after(0, sys.maxsize).items
        assert transcript.before(transcript.end(), sys.maxsize).items == items
    return [item.event for item in items]


def words(log, kind=Prompt | Reply):
    return [event.text for event in conversation(log) if isinstance(event, kind)]


def totals(scratch):
    total = scratch.report().totals
    return total.request_count, total.input_tokens, total.output_tokens


@pytest.fixture
def agent(home):
    return OpenCodeImitation(home, "/home/dev/shop", clock=Clock())


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("recording", ["tools", "subagent", "resume-fork"])
def test_rows_fill_in_for_missing_events(scratch, recording, loss):
    expected = scratch.copy_in(RECORDINGS / recording)["tokens_in_log"].values()

    def shown():
        # Rows do not tell in which order the calls of one response ended.
        return [(words(log), sorted(map(repr, conversation(log)))) for log in logs()]

    whole = shown()
    edit(scratch.home, LOSSES[loss])
    assert shown() == whole
    assert totals(scratch) == tuple(sum(each[name] for each in expected) for name in ("requests", "input", "output"))
    assert all(not (read := read_log(OpenCode(), log)).unknown and not read.broken_lines for log in logs())


def test_each_thing_is_shown_once(scratch):
    scratch.copy_in(RECORDINGS / "tools")
    [log] = logs()
    events = conversation(log)
    calls = [each for each in events if isinstance(each, ToolCall)]
    results = {each.id: each.failed for each in events if isinstance(each, ToolResult)}
    assert [(each.name, results.pop(each.id)) for each in calls] == [
        *[("read", False)] * 2,
        *[("bash", False), ("edit", False), ("bash", True), ("read", True)],
    ]
    assert [(each.before, each.after) for each in calls[3].changes] == [("sum(items)", "round(sum(items), 2)")]
    assert words(log, Thought) == ["Look first."]
    assert words(log, Reply) == ["Reading both.", "Editing.", "Rounded the total.", "Looks right."]
    assert OpenCode().titles() == {log.name: "Shop cart work"}


def test_the_ledger_has_the_title_that_comes_after_the_first_prompt(scratch):
    scratch.copy_in(RECORDINGS / "tools")
    assert [row.label for row in scratch.report("session").rows] == ["Shop cart work"]


def test_a_parent_links_each_subagent_once(scratch):
    scratch.copy_in(RECORDINGS / "subagent")
    [parent] = [log for log in logs() if not log.parent]
    linked = [each.child for each in conversation(parent) if isinstance(each, SubagentStarted)]
    assert sorted(linked) == [log.name for log in logs() if log.parent]


def test_a_fork_pays_only_for_its_own_calls(scratch):
    scratch.copy_in(RECORDINGS / "resume-fork")
    assert sorted(scratch.rows("session", "request_count").values()) == [1, 4]


def test_an_undone_turn_is_hidden_and_an_aborted_one_makes_a_lower_bound(scratch):
    scratch.copy_in(RECORDINGS / "compact-undo-kill")
    assert words(logs()[0], Prompt) == ["One (task:a)", "Talk (task:c)", "Wait (task:d)"]
    assert scratch.report().totals.output_is_floor


def test_a_turn_is_hidden_from_undo_until_redo(home, agent):
    converse(agent, 2)
    second = "SELECT id FROM message ORDER BY id LIMIT 1 OFFSET 2"
    edit(home, f"UPDATE session SET revert = json_object('messageID', ({second}))")
    assert words(logs()[0]) == ["Do step 0.", "Did step 0."]
    edit(home, "UPDATE session SET revert = NULL")
    assert len(words(logs()[0])) == 4


def test_a_session_that_older_and_newer_versions_take_turns_at(scratch, agent):
    for turns, has_events in enumerate([False, True, False, True], 1):
        before = logs()[0].size if has_events is False and turns > 1 else 0
        converse(agent, 1, topic=f"turn {turns}")
        if not has_events:
            edit(scratch.home, f"DELETE FROM event WHERE seq >= {before}")
        assert totals(scratch) == (turns, 100 * turns, 200 * turns)
        assert words(logs()[0], Prompt) == [f"Do turn {each + 1} 0." for each in range(turns)]
    assert not scratch.report().totals.output_is_floor


@pytest.mark.parametrize("recording", sorted(each.name for each in RECORDINGS.iterdir()))
def test_reading_as_it_grows_gives_the_same_calls(scratch, recording):
    scratch.copy_in(RECORDINGS / recording)
    source, whole = OpenCode(), {log.name: read_log(OpenCode(), log).calls for log in logs()}
    edit(scratch.home, "CREATE TABLE later AS SELECT * FROM event; DELETE FROM event; DELETE FROM message")
    for name, expected in whole.items():
        calls, memory, offset, mark = {}, b"", 0, "0:0"
        for seq in range(90):
            edit(scratch.home, f"INSERT INTO event SELECT * FROM later WHERE aggregate_id = '{name}' AND seq = {seq}")
            log = next(each for each in logs() if each.name == name)
            reader, store = source.usage_reader(log, memory), source.open(log)
            assert store.mark(offset) == mark
            for _, line in store.forward(offset):
                reader.read(line)
            calls |= {call.key: call for _, group in reader.take_calls() for call in group}
            memory, offset, mark = msgspec.msgpack.encode(reader.memory), store.end(), store.mark(store.end())
        assert {key: (call.at, call.reading(), call.standing) for key, call in calls.items()} == {
            call.key: (call.at, call.reading(), call.standing) for call in expected
        }


def test_an_old_message_with_several_requests_and_reasoning_inside_its_output(scratch, agent):
    converse(agent, 1)
    first = {"input": 7, "output": 30, "reasoning": 10, "total": 37}
    steps = [json.dumps({"type": "step-finish", "tokens": each}) for each in (first, {"input": 100, "output": 200})]
    for number, step in enumerate(steps):
        edit(scratch.home, f"INSERT INTO part SELECT 'z{number}', max(id), session_id, 0, 0, '{step}' FROM message")
    edit(scratch.home, "DELETE FROM event")
    assert totals(scratch) == (2, 107, 230)


def test_unknown_and_misshapen_records_are_named_and_stop_nothing(scratch, agent):
    converse(agent, 2)
    edit(
        scratch.home,
        """UPDATE event SET data = json_set(data, '$.info.tokens', json('{"in": 5}'))
           WHERE seq = (SELECT min(seq) FROM event WHERE data LIKE '%"completed"%');
           UPDATE event SET data = json_set(data, '$.part.type', 'video') WHERE data LIKE '%Do step 0%';
           INSERT INTO event SELECT 'x', aggregate_id, max(seq) + 1, 'session.teleported.1', '{}' FROM event;""",
    )
    read = read_log(OpenCode(), logs()[0])
    assert (read.unknown, read.broken_lines) == ({"part video": 1, "session.teleported": 1}, 1)
    assert totals(scratch) == (1, 100, 200)
    assert scratch.report().totals.output_is_floor


@pytest.mark.parametrize("value", ["null", "-1.5e300", '"x"', "[[]]", '{"a": {}}', "true"])
def test_no_wrong_type_raises(scratch, value):
    scratch.copy_in(RECORDINGS / "permission")
    with closing(sqlite3.connect(scratch.home / DATABASE)) as connection:
        paths = connection.execute("SELECT DISTINCT fullkey FROM event, json_tree(data)").fetchall()
    for (path,) in paths:
        shutil.copyfile(RECORDINGS / "permission/home" / DATABASE, scratch.home / DATABASE)
        edit(
            scratch.home, f"UPDATE event SET id = id || '{path}', data = json_replace(data, '{path}', json('{value}'))"
        )
        assert read_log(OpenCode(), logs()[0]).lines > 1


def test_other_channels_and_named_databases_count_and_other_programs_do_not(scratch, agent, monkeypatch):
    folder, outside = agent.path.parent, scratch.home / "data/work.sqlite"
    outside.parent.mkdir()
    for path in folder / "opencode-dev.db", folder / "mine.db", outside, folder / "snapshot/opencode.db":
        converse(OpenCodeImitation(scratch.home, "/shop", clock=Clock(len(str(path)))), 1)
        path.parent.mkdir(exist_ok=True)
        agent.path.rename(path)
    (outside.parent / "notes.db").write_text("Not a database, and long enough to be known for none. " * 9)
    shutil.copy(folder / "mine.db", folder / "mine (1).db")
    assert totals(scratch)[0] == 2
    monkeypatch.setenv("OPENCODE_DB", str(outside))
    assert totals(scratch)[0] == 3
    [log] = [each for each in logs() if each.path == str(outside)]
    assert OpenCode().resume_command(log) == ["env", f"OPENCODE_DB={outside}", "opencode", "-s", log.name]
    assert not any(is_deep for _, is_deep in OpenCode().watched_folders())


def test_the_tables_of_credentials_cannot_be_read(home, agent):
    converse(agent, 1)
    edit(home, "CREATE TABLE account (token); INSERT INTO account VALUES ('secret')")
    for sql in "SELECT token FROM account", "SELECT count(*) FROM account", "PRAGMA table_info(account)":
        with pytest.raises(UnreadableLogError, match=r"prohibited|not authorized"):
            database.query(str(agent.path), sql)
    edit(home, "DROP TABLE part; CREATE VIEW part AS SELECT token AS time_updated, token AS message_id FROM account")
    [problem] = find_logs([OpenCode()])[1]
    assert "account.token is prohibited" in problem.text


def test_a_writer_without_patience_is_never_blocked_and_no_file_is_left(agent):
    converse(agent, 20)
    before = sorted(agent.path.parent.iterdir())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", WRITER, agent.path], **pipes) as writer:
        writer.stdout.readline()
        first = logs()[0].modified
        writer.stdin.write(b"\n")
        while writer.poll() is None and (log := logs()[0]).modified < first + 4.9995:
            assert len(read_log(OpenCode(), log).calls) == 20
        writer.communicate(b"\n")
    assert writer.returncode == 0
    assert len(read_log(OpenCode(), logs()[0]).calls) == 20
    assert sorted(agent.path.parent.iterdir()) == before


def test_a_long_history_is_listed_in_one_pass_and_only_after_a_change(home, agent, monkeypatch):
    converse(agent, 1)
    edit(
        home,
        """WITH RECURSIVE n(i) AS (SELECT 2 UNION SELECT i + 1 FROM n WHERE i < 5000)
           INSERT INTO session SELECT 'ses_' || i, NULL, '/shop', 'Old', NULL, 1700000000000, 1700000000000 FROM n""",
    )
    asked, query = [], databases.query
    monkeypatch.setattr("agentloft.sources.folders.STAMP_STEP_NANOSECONDS", 0)
    monkeypatch.setattr(databases, "query", lambda *words, **more: asked.append(words) or query(*words, **more))
    assert [len(logs()), len(logs()), len(OpenCode().titles())] == [5000, 5000, 4999]
    assert len(asked) == 2
