"""An agent that OpenClaw runs is counted once, and listed once."""

import contextlib
import shutil
import sqlite3
import sys
import time

import pytest

from agentloft.core.clock import parse_time
from agentloft.ingest.listing import find_logs
from agentloft.live.session_cost import session_costs, spenders_of
from agentloft.sources.events import TurnEnded
from agentloft.sources.inspection import read_log
from agentloft.sources.openclaw.source import OpenClaw
from agentloft.sources.registry import load_sources
from tests.support.live_reader import LiveReader
from tests.support.scratch_ledger import DATA, response, tokens_of
from tests.support.waiting import eventually

CLAUDE_CASE, CODEX_CASE = DATA / "cases/openclaw-claude-cli", DATA / "cases/openclaw-codex-homes"
CLAUDE_RUN, CODEX_RUN = DATA / "backends/claude-cli", DATA / "backends/codex-app-server"
each_sample = pytest.mark.parametrize(
    "sample", [CLAUDE_CASE, CODEX_CASE, CLAUDE_RUN, CODEX_RUN], ids=lambda at: at.name
)


def inner_logs(home):
    return sorted([*home.glob(".claude/projects/*/*.jsonl"), *home.rglob("rollout-*")])


@each_sample
@pytest.mark.parametrize("outer_first", [True, False])
def test_each_call_counts_once_in_either_order(scratch, sample, outer_first):
    expected = scratch.copy_in(sample)
    scratch.catch_up(lambda jobs: [job for job in jobs if (job.log.source == "openclaw") == outer_first])
    report = scratch.report()
    assert tokens_of(report.totals) == expected["totals"]
    assert not report.output_is_floor


@pytest.mark.parametrize(
    ("sample", "tokens"), [(CLAUDE_CASE, 3), (CODEX_CASE, 1000), (CLAUDE_RUN, 3009), (CODEX_RUN, 3006)]
)
def test_without_the_inner_logs_the_copies_count_as_a_lower_bound(scratch, sample, tokens):
    scratch.copy_in(sample)
    for log in inner_logs(scratch.home):
        log.unlink()
    report = scratch.report()
    assert (report.totals.input_tokens, report.output_is_floor) == (tokens, True)


@each_sample
def test_the_copies_go_when_the_inner_logs_turn_up(scratch, sample):
    expected = scratch.copy_in(sample)
    for log in inner_logs(scratch.home):
        log.unlink()
    assert scratch.report().output_is_floor
    scratch.copy_in(sample)
    report = scratch.report()
    assert (tokens_of(report.totals), report.output_is_floor) == (expected["totals"], False)


@each_sample
def test_they_stay_out_when_read_again_after_the_inner_logs_were_deleted(scratch, sample, monkeypatch):
    expected = scratch.copy_in(sample)
    scratch.catch_up()
    for log in inner_logs(scratch.home):
        log.unlink()
    monkeypatch.setattr(OpenClaw, "reader_version", OpenClaw.reader_version + 1)
    report = scratch.report()
    assert (tokens_of(report.totals), report.output_is_floor) == (expected["totals"], False)


def test_only_the_copies_whose_inner_log_is_gone_count(scratch):
    scratch.copy_in(CLAUDE_RUN)
    next(log for log in inner_logs(scratch.home) if b"Third answer" in log.read_bytes()).unlink()
    assert scratch.rows("source", "input_tokens") == {"claude": 3006, "openclaw": 1004}


def test_a_rollout_that_ends_before_a_turn_does_not_stand_for_it(scratch):
    scratch.copy_in(CODEX_RUN)
    [log] = inner_logs(scratch.home)
    lines = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join(lines[: next(at for at, line in enumerate(lines) if b'"task_complete"' in line) + 1]))
    assert scratch.rows("source", "input_tokens") == {"codex": 2003, "openclaw": 1003}


def test_another_session_of_the_same_minute_does_not_stand_for_it(scratch):
    scratch.copy_in(CLAUDE_CASE)
    inner_logs(scratch.home)[0].unlink()
    scratch.claude("other", response(1, parse_time("2026-06-10T09:00:05Z"), input_tokens=50))
    assert scratch.rows("source", "input_tokens") == {"claude": 50, "openclaw": 3}


def test_a_copy_with_the_whole_turns_numbers_is_known_by_its_prompt(scratch):
    expected = scratch.copy_in(CLAUDE_CASE)
    [outer] = scratch.home.glob(".openclaw/agents/*/sessions/*.jsonl")
    outer.write_text(outer.read_text().replace('"cacheWrite":400', '"cacheWrite":20400'))
    assert tokens_of(scratch.report().totals) == expected["totals"]


def test_the_users_own_codex_folder_can_be_the_backends(scratch):
    expected = scratch.copy_in(CODEX_RUN)
    shutil.move(scratch.home / ".openclaw/agents/main/agent/codex-home", scratch.home / ".codex")
    assert tokens_of(scratch.report().totals) == expected["totals"]


def test_a_remark_along_the_way_ends_no_turn(scratch):
    scratch.copy_in(CODEX_RUN)
    source = load_sources()["openclaw"]
    [log] = find_logs([source])[0]
    assert sum(isinstance(event, TurnEnded) for _, _, event in read_log(source, log).events) == 2


@pytest.mark.parametrize(
    ("sample", "at"), [(CLAUDE_CASE, "2026-06-10T09:00:20Z"), (CODEX_CASE, "2026-06-10T09:00:20Z")]
)
def test_from_the_logs_alone_only_the_outer_session_is_listed(scratch, sample, at):
    scratch.copy_in(sample)
    now = parse_time(at)
    assert [agent.source for agent in LiveReader(now).look(now).values()] == ["openclaw"]


def test_a_session_that_the_database_names_is_not_listed(scratch, imitate):
    outer, inner = imitate("openclaw").appear(), imitate("claude")
    for agent in outer, inner:
        agent.prompt("Go")
    reader = LiveReader(0)
    assert len(reader.look(time.time())) == 2
    [database] = scratch.home.rglob("openclaw-agent.sqlite")
    with contextlib.closing(sqlite3.connect(database)) as connection, connection:
        entry = f'{{"cliSessionBindings": {{"claude-cli": {{"sessionId": "{inner.session_id}"}}}}}}'
        connection.execute("UPDATE session_nodes SET entry_json = ?", [entry])
    assert reader.look(time.time()).keys() == {outer.session_id}
    inner.appear()
    assert len(reader.look(time.time())) == 2


@pytest.mark.parametrize(("argument", "sources"), [("app-server", {"openclaw"}), ("exec", {"openclaw", "codex"})])
def test_a_backends_process_is_not_listed_but_one_that_a_tool_starts_is(scratch, imitate, argument, sources):
    scratch.copy_in(CODEX_RUN)
    next(scratch.home.rglob("openclaw-agent.sqlite")).unlink()
    [rollout] = inner_logs(scratch.home)
    outer = imitate("openclaw").appear()
    outer.prompt("Go")
    (script := scratch.home / "codex").write_text(f"log = open({str(rollout)!r}, 'ab'); input()")
    outer.process.start_child("inner", "env", f"CODEX_HOME={rollout.parents[4]}", sys.executable, str(script), argument)

    def look():
        reader = LiveReader(time.time())
        agents = reader.look(time.time())
        return any(each.claims for each in reader.signals if each.source == "codex") and agents

    agents = eventually(look)
    assert {agent.source for agent in agents.values()} == sources
    assert load_sources()["codex"].roots() == [scratch.home / ".codex"]


def test_the_outer_agent_shows_what_its_backend_spent(scratch):
    expected = scratch.copy_in(CODEX_CASE)
    now = parse_time("2026-06-10T09:00:20Z")
    reader = LiveReader(now)
    reader.look(now)
    scratch.catch_up()
    with scratch.open() as ledger:
        [cost] = session_costs(ledger, spenders_of(reader.sessions), now).values()
    assert cost.usage.total_cost == scratch.rows("day")["2026-06-10"] < expected["cost_usd"]
