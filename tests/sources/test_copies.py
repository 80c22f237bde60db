"""A copy of a log is the same log at another location."""

import os
import shutil
import time

import pytest

from agentloft.core.transcripts import Export, ListSessions
from agentloft.ingest.listing import find_logs
from agentloft.sources.registry import load_sources
from agentloft.transcripts.export import export
from tests.sessions.writing import finder_of
from tests.support.live_reader import LiveReader
from tests.support.scratch_ledger import DATA, token_count, tokens_of

MARKS = [
    ".sync-conflict-20260610-120000-ABCDEFG",
    " (Ann's conflicted copy 2026-06-10)",
    " (1)",
    " copy",
    " copy 2",
    " - Copy",
    " 2",
    "-DESKTOP-4F2A9C1",
]


def marked(path, mark):
    return path.with_name(f"{path.stem}{mark}{path.suffix}")


def identities():
    return {(log.id, log.parent, log.agent, log.part) for log in find_logs(load_sources().values())[0]}


@pytest.mark.parametrize("mark", MARKS)
def test_copies_of_all_logs_change_nothing(scratch, mark):
    for case in "claude-subagent-layouts", "codex-repeated-counts", "codex-compressed", "codex-continuation-file":
        scratch.copy_in(DATA / "cases" / case)
    scratch.copy_in(DATA / "cases/openclaw-checkpoint-sidecars")
    scratch.copy_in(DATA / "cases/openclaw-renamed-archives")
    before, logs = scratch.report("session").rows, identities()
    files = [path for path in scratch.home.rglob("*.jsonl*") if path.suffix in (".jsonl", ".zst")]
    for path in files:
        shutil.copy(path, marked(path, mark))
    assert len(find_logs(load_sources().values())[0]) > 1.7 * len(logs)
    assert identities() == logs
    assert scratch.report("session").rows == before


@pytest.mark.parametrize("mark", [" (1)", " copy", " 2"])
@pytest.mark.parametrize("pattern", [".claude/projects/*/*/subagents", ".claude/projects/*/*/", ".openclaw/agents/*"])
def test_neither_does_a_copied_folder(scratch, pattern, mark):
    scratch.copy_in(DATA / "cases/claude-subagent-layouts")
    scratch.copy_in(DATA / "cases/openclaw-renamed-archives")
    before, logs = scratch.report("session").rows, identities()
    folder = next(scratch.home.glob(pattern))
    shutil.copytree(folder, f"{folder}{mark}")
    assert identities() == logs
    assert scratch.report("session").rows == before


@pytest.mark.parametrize(
    "name",
    [
        "agent-a1b2c3d",
        "agent-acompact-1b2c3d",
        "agent-aside_question-1b2c3d4e",
        "agent-afacade-0123456789abcdef",
        "agent-0199aaaa-bbbb-4ccc-8ddd-eeeeffff0000",
    ],
)
def test_a_subagent_keeps_its_whole_name(scratch, name):
    shutil.copy(log := scratch.claude(f"one/subagents/{name}", {}), marked(log, MARKS[-1]))
    assert identities() == {(f"claude:{name}", "one", "", "")}


def test_an_old_rollout_without_turn_ids_counts_once_beside_its_copy(scratch):
    log = scratch.codex("0199aaaa-bbbb-4ccc-8ddd-eeeeffff0000", token_count((100, 10), (100, 10)))
    shutil.copy(log, marked(log, " (1)"))
    assert tokens_of(scratch.report().totals)["input"] == 100


@pytest.mark.parametrize("source", ["claude", "codex"])
@pytest.mark.parametrize("fuller", ["original", "copy"])
def test_the_fullest_is_shown_though_the_other_was_written_later(scratch, imitate, source, fuller):
    agent = imitate(source)
    agent.prompt("Build it")
    agent.reply("Built.")
    early = agent.path.read_bytes()
    agent.prompt("Test it")
    agent.tool("run", "pytest")
    shutil.copy(agent.path, copy := marked(agent.path, MARKS[0]))
    (stale := copy if fuller == "original" else agent.path).write_bytes(early)
    os.utime(stale, (time.time() + 5,) * 2)
    [shown] = LiveReader(0).look(time.time()).values()
    assert (shown.id, shown.current_tool) == (agent.id, "Running pytest")
    with finder_of(scratch.home) as caught_up:
        assert [session.id for session in caught_up().listing(ListSessions()).sessions] == [agent.id]
        assert "Test it" in export(caught_up(), Export(agent.id)).markdown


def test_a_session_that_goes_on_is_followed_past_a_larger_copy_and_its_end(imitate):
    agent = imitate("claude")
    agent.prompt("Build it")
    early = agent.path.read_bytes()
    agent.reply("A long answer. " * 500)
    shutil.copy2(agent.path, copy := marked(agent.path, MARKS[0]))
    os.utime(copy, (time.time() - 5,) * 2)
    reader = LiveReader(0)
    assert reader.look(time.time())[agent.session_id].status == "waiting"
    agent.path.write_bytes(early)
    agent.tool("run", "make")
    assert reader.look(time.time())[agent.session_id].current_tool == "Running make"
    agent.path.unlink()
    assert reader.look(time.time())[agent.session_id].status == "waiting"
