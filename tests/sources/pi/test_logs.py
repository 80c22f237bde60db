"""What pi's entries cost and say, in the cases that its recordings lack."""

import copy
import json
import shutil

import pytest

from agentloft.core.transcripts import ListSessions, ReadPage
from agentloft.ingest.listing import find_logs
from agentloft.sources.inspection import read_log, source_of
from agentloft.sources.pi.imitation import PiImitation
from agentloft.sources.pi.source import Pi
from agentloft.sources.registry import load_sources
from agentloft.transcripts.pages import read_page
from tests.sessions.writing import Clock, converse, finder_of, text_of
from tests.support.scratch_ledger import DATA, SONNET, read_in_batches_of

RECORDINGS = DATA / "recordings" / "pi-1.11.0"
SPLIT = "\n\n---\n\n**Turn Context (split turn):**\n\nThe turn so far."


@pytest.fixture
def agent(home):
    return PiImitation(home, "/home/dev/shop", clock=Clock())


@pytest.fixture
def finder(home):
    with finder_of(home) as caught_up:
        yield caught_up


def usage(output, dollars=0.0):
    return {"input": 0, "output": output, "cost": {"output": dollars, "total": dollars}}


def respond(agent, stop="stop", **fields):
    agent.write("message", message={"role": "assistant", "model": SONNET, "content": [], "stopReason": stop, **fields})


def sum_up(agent, child):
    result = {"role": "toolResult", "toolName": "subagent", "toolCallId": child.tool_id}
    agent.write("message", message=result | {"details": {"results": [{"usage": {"output": 9}}]}})


def fork_of(agent):
    fork = PiImitation(agent.home, agent.folder, clock=agent.clock)
    header, *entries = agent.path.read_text().splitlines(keepends=True)
    changes = {"id": fork.session_id, "timestamp": agent.clock() * 1000, "parentSession": str(agent.path)}
    fork.path.write_text("".join([json.dumps(json.loads(header) | changes) + "\n", *entries]))
    return fork


def said(finder, session_id):
    return [text_of(each.part.body) for each in read_page(finder, ReadPage(session_id)).entries if each.part]


def test_every_branch_is_paid_for_and_only_the_last_is_shown(agent, finder, scratch):
    first = converse(agent, 1, "root").leaf
    middle = converse(agent, 1, "left").leaf
    converse(agent, 1, "further")
    page = read_page(finder(), ReadPage(agent.id))
    agent.leaf = first
    agent.write("branch_summary", summary="It went left.", usage=usage(7))
    converse(agent, 1, "right")
    assert said(finder(), agent.id)[::2] == ["Do root 0.", "Do right 0."]
    assert read_page(finder(), ReadPage(agent.id, after=page.end, mark=page.mark)).rewritten
    agent.leaf = middle
    converse(agent, 1, "back")
    assert said(finder(), agent.id)[::2] == ["Do root 0.", "Do left 0.", "Do back 0."]
    agent.leaf = None
    converse(agent, 1, "anew")
    assert said(finder(), agent.id) == ["Do anew 0.", "Did anew 0."]
    assert scratch.rows("model", "output_tokens") == {SONNET: agent.spent.output_tokens + 7}


def test_usage_outside_responses_goes_to_the_model_that_is_known(agent, scratch):
    agent.prompt("Go")
    respond(agent, usage=usage(1000, 0.015))
    agent.write("usage", kind="cache_warm", model="claude-haiku-4-5", usage=usage(1))
    agent.write("compaction", summary="So far", usage=usage(10))
    agent.write("message", message={"role": "toolResult", "toolCallId": "a", "usage": usage(100, 0.0015)})
    agent.write("message", message={"role": "toolResult", "toolCallId": "b", "usage": usage(5, 0.25)})
    assert scratch.rows("model", "output_tokens") == {SONNET: 1110, "claude-haiku-4-5": 1, "unknown": 5}
    assert scratch.rows("model")["unknown"] == 0.25
    assert not scratch.report().totals.output_is_floor


@pytest.mark.parametrize(("history", "requests"), [("News", 2), ("No prior history.", 1), ("Before", 1)])
def test_a_compaction_that_cuts_a_turn_may_be_two_requests(agent, scratch, history, requests):
    agent.prompt("Go")
    agent.write("compaction", summary="Before", usage=usage(10))
    agent.write("compaction", summary=history + SPLIT, usage=usage(101))
    totals = scratch.report().totals
    assert (totals.request_count, totals.output_tokens) == (1 + requests, 111)


@pytest.mark.parametrize(
    ("act", "is_floor"),
    [
        (lambda agent: agent.write("compaction", summary="Older versions log no usage."), True),
        (lambda agent: respond(agent, "aborted", usage=usage(1)), True),
        (lambda agent: respond(agent, "aborted", usage=usage(0), responseId="resp_1"), True),
        (lambda agent: respond(agent, usage={"tokens": 5}), True),
        (lambda agent: agent.launch("killed"), True),
        (lambda agent: sum_up(agent, agent.launch("summed")), True),
        (lambda agent: respond(agent, "aborted", usage=usage(0), durationMs=900), True),
        (lambda agent: respond(agent, "aborted", usage=usage(0), durationMs=1), False),
        (lambda agent: agent.fail("429 Too many requests"), False),
    ],
)
def test_a_request_without_its_counts_makes_a_lower_bound(agent, scratch, act, is_floor):
    act(converse(agent, 1))
    assert scratch.report().totals.output_is_floor == is_floor


def test_nested_subagents_count_once_also_in_a_fork_and_a_copy(agent, finder, scratch):
    agent.prompt("Go")
    outer = agent.launch("outer")
    assert scratch.report().totals.output_is_floor
    outer.finish(outer.launch("inner", model="claude-haiku-4-5"), "Inner is fine.")
    agent.finish(outer, "Outer is fine.")
    fork = fork_of(agent)
    shutil.copy(agent.path, agent.path.with_stem(f"{agent.path.stem} (1)"))
    [row] = [row for row in scratch.report("session").rows if row.request_count]
    assert (row.request_count, row.output_is_floor) == (agent.spent.request_count, False)
    assert agent.session_id in row.key
    assert 0 < row.subagent_cost < row.total_cost
    assert {each.id for each in finder().listing(ListSessions()).sessions} == {agent.id, fork.id}
    for session in agent, fork:
        [child] = finder().describe(session.id).subagents
        [grandchild] = finder().describe(child.id).subagents
        assert said(finder(), child.id) == ["Task: outer", "Outer is fine."]
        assert said(finder(), grandchild.id) == ["Task: inner", "Inner is fine."]
        assert finder().describe(child.id).resume_command is None


def test_a_fork_keeps_the_cost_of_an_original_that_is_gone(agent, scratch):
    agent.prompt("Go")
    agent.finish(agent.launch("audit"))
    fork_of(agent)
    agent.path.unlink()
    assert scratch.report().totals.request_count == 2


@pytest.mark.parametrize("folder", sorted(RECORDINGS.iterdir()), ids=lambda folder: folder.name)
def test_a_recording_is_all_understood_and_costs_the_same_line_by_line(scratch, monkeypatch, folder):
    expected = scratch.copy_in(folder)["tokens_in_log"]
    assert [read_log(Pi(), log).unknown for log in find_logs([Pi()])[0] if read_log(Pi(), log).unknown] == []
    read_in_batches_of(monkeypatch, 1)
    for field, name in ("request_count", "requests"), ("output_tokens", "output"):
        assert scratch.rows("model", field) == {model: each[name] for model, each in expected.items()}
    assert scratch.report().totals.output_is_floor == (folder.name == "permission")


def test_a_name_and_a_skill(agent, finder):
    agent.prompt('<skill name="review" location="/skills/review.md">\nA long text.\n</skill>\n\nthe cart')
    assert said(finder(), agent.id) == ["/skill:review the cart"]
    agent.name("Friday's fix")
    assert finder().describe(agent.id).session.title == "Friday's fix"


def test_unknown_entries_are_named_and_stop_nothing(agent):
    converse(agent, 1).write("hologram")
    agent.write("message", message={"role": "oracle"})
    respond(agent, usage={"input": "many", "output": 1})
    [log] = find_logs([Pi()])[0]
    converse(agent, 1)
    read = read_log(Pi(), log)
    assert (read.unknown, read.broken_lines, read.replies) == ({"hologram": 1, "message/oracle": 1}, 1, 2)


def spoiled(value):
    """It with each of its parts in turn replaced by one of another type."""
    yield from (None, 7, "x", [[]], {"type": {}})
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for part in spoiled(value[key]):
            (changed := copy.copy(value))[key] = part
            yield changed


@pytest.mark.parametrize("name", ["subagent", "compact-clone", "tools"])
def test_no_wrong_type_stops_a_reader(agent, name):
    lines = max((RECORDINGS / name).rglob("*.jsonl")).read_text().splitlines()
    agent.path.parent.mkdir(parents=True)
    agent.path.write_text("".join(json.dumps(each) + "\n" for line in lines for each in spoiled(json.loads(line))))
    source = Pi()
    logs = source.logs_at(str(agent.path))
    assert all(read_log(source, log).events for log in logs)
    with source.open_whole(logs[0]) as store:
        assert store.end() == logs[0].size


def test_its_files_are_told_from_those_of_the_agent_that_descends_from_it(agent, home, monkeypatch):
    converse(agent, 1)
    for name, folder in ("pi", home / "flat/sessions"), ("openclaw", home / ".openclaw/agents/main/sessions"):
        folder.mkdir(parents=True)
        monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(home / "flat/sessions"))
        shutil.copy(agent.path, folder)
        assert source_of(folder / agent.path.name, load_sources().values()).name == name
