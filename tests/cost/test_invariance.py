"""Splitting, repeating, reordering and restarting change no total."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentloft.ingest import catch_up
from agentloft.ingest.listing import find_logs
from agentloft.sources.registry import load_sources
from tests.support.scratch_ledger import DATA, NOON, read_in_batches_of, response

# These tests cut logs at any byte, which a database does not survive.
RECORDED = [each for each in sorted(DATA.glob("recordings/*/*")) if not each.parent.name.startswith("open")]
SAMPLES = [*sorted((DATA / "cases").iterdir()), *RECORDED]


def start_afresh(scratch):
    for folder in scratch.home.glob(".*"):
        shutil.rmtree(folder)
    scratch.paths.ledger.unlink(missing_ok=True)


def figures(scratch):
    return [scratch.report(by) for by in ("day", "model")]


@settings(max_examples=settings().max_examples * 2)
@given(
    folder=st.sampled_from(SAMPLES), random=st.randoms(use_true_random=True), size=st.sampled_from([64, 4000, 2**18])
)
def test_any_way_of_arriving_gives_the_same_totals(scratch, folder, random, size):
    start_afresh(scratch)
    scratch.copy_in(folder)
    expected = figures(scratch)
    scratch.paths.ledger.unlink()
    logs = {log: log.read_bytes() for log in sorted(scratch.home.rglob("*.jsonl*"))}
    for log in logs:
        log.unlink()

    with pytest.MonkeyPatch.context() as patch:
        read_in_batches_of(patch, size)
        patch.setattr(catch_up, "BATCHES_PER_COMMIT", random.choice([1, 1000]))
        for _ in range(random.randint(0, 8)):
            log = random.choice(list(logs))
            if random.random() < 0.2:
                log.unlink(missing_ok=True)
            # Longer than before is an append, at any byte; shorter is a rewrite.
            log.write_bytes(logs[log][: None if log.suffix == ".zst" else random.randint(0, len(logs[log]))])
            scratch.catch_up(lambda jobs: random.sample(jobs, len(jobs)))
        for log, content in logs.items():
            log.write_bytes(content)
        scratch.catch_up(lambda jobs: random.sample(jobs, len(jobs)))
    assert figures(scratch) == expected

    for folder_of_logs in scratch.home.glob(".claude/projects/*"), scratch.home.glob(".codex/sessions/*"):
        for each in list(folder_of_logs):
            shutil.copytree(each, each.with_name(f"{each.name}-copy"))
    assert figures(scratch) == expected


@pytest.mark.parametrize("folder", sorted((DATA / "recordings").glob("*/*")), ids=lambda folder: folder.name)
def test_sessions_do_not_depend_on_the_order_of_reading(scratch, folder):
    scratch.copy_in(folder)
    expected = scratch.report("session")
    scratch.paths.ledger.unlink()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(catch_up, "BATCHES_PER_COMMIT", 1)
        scratch.catch_up(lambda jobs: jobs[::-1])
    assert scratch.report("session") == expected


def test_workers_count_as_one_process_does(scratch, monkeypatch):
    for folder in SAMPLES:
        scratch.copy_in(folder)
    expected = figures(scratch)
    scratch.paths.ledger.unlink()
    monkeypatch.setattr(catch_up, "BULK_BYTES", 0)
    assert figures(scratch) == expected


LONG_RESULT = {"type": "user", "message": {"role": "user", "content": [{"type": "tool_result", "content": "x" * 5000}]}}
CLOSING = {"type": "cost-state", "startTime": 1, "modelUsage": {"claude-haiku-4-5": {"inputTokens": 900}}}
# Each takes a Claude Code response, and gives the rows that stand in its place.
ODDITIES = {
    "another branch": lambda row: [row | {"gitBranch": "fix"}],
    "a subagent": lambda row: [row | {"isSidechain": True, "agentId": "a1"}],
    "a copy": lambda row: [row | {"requestSessionId": "origin"}],
    "a cut stream": lambda row: [row | {"isAbortedMidStream": True}],
    "a gateway": lambda row: [row | {"requestId": None}, LONG_RESULT, row | {"requestId": None}],
    "no time": lambda row: [row | {"timestamp": None}],
    "the future": lambda row: [row | {"timestamp": "2099-01-01T00:00:00Z"}],
    "a short id": lambda row: [row | {"message": row["message"] | {"id": "relay"}}],
    "an earlier id": lambda row: [row | {"message": row["message"] | {"id": response(1)["message"]["id"]}}],
    "no tokens": lambda row: [row | {"message": row["message"] | {"usage": {}}}],
    "advice": lambda row: [
        row | {"message": row["message"] | {"usage": {"iterations": [{"type": "advisor_message", "input_tokens": 7}]}}}
    ],
    "a total": lambda row: [CLOSING, row],
    "a long result": lambda row: [row, LONG_RESULT, row],
}


@pytest.mark.parametrize("place", [1, 2, 4, 7])
@pytest.mark.parametrize("oddity", ODDITIES)
def test_many_responses_at_once_are_read_as_they_are_one_by_one(scratch, oddity, place):
    rows = [{"type": "user", "cwd": "/shop", "gitBranch": "main", "message": {"role": "user", "content": "Go"}}]
    for number in range(1, 8):
        row = response(number, NOON + 60 * number, input_tokens=10, output_tokens=number) | {"gitBranch": "main"}
        rows += ODDITIES[oddity](row) if number == place else [row]
    lines = scratch.claude("one", *rows, CLOSING | {"totalDuration": 5}).read_bytes().splitlines(keepends=True)
    claude = load_sources()["claude"]
    (log,), _ = find_logs([claude])

    def read(stretches):
        reader = claude.usage_reader(log, b"")
        for stretch in stretches:
            reader.read(stretch)
        calls = {(thread, call.key): call for thread, calls in reader.take_calls() for call in calls}
        return calls, reader.closings, reader.withdrawn, reader.memory

    assert read([b"".join(lines)]) == read(lines)
