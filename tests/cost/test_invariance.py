"""Splitting, repeating, reordering and restarting change no total."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentloft.ingest import catch_up
from agentloft.sources import batches
from tests.support.scratch_ledger import DATA

SAMPLES = [*sorted((DATA / "cases").iterdir()), *sorted((DATA / "recordings").glob("c*/*"))]


def start_afresh(scratch):
    for folder in scratch.home.glob(".*"):
        shutil.rmtree(folder)
    scratch.paths.ledger.unlink(missing_ok=True)


def figures(scratch):
    return [scratch.report(by) for by in ("day", "model")]


@settings(max_examples=settings().max_examples * 2)
@given(folder=st.sampled_from(SAMPLES), random=st.randoms(use_true_random=True), lines=st.sampled_from([1, 3, 1000]))
def test_any_way_of_arriving_gives_the_same_totals(scratch, folder, random, lines):
    start_afresh(scratch)
    scratch.copy_in(folder)
    expected = figures(scratch)
    scratch.paths.ledger.unlink()
    logs = {log: log.read_bytes() for log in sorted(scratch.home.rglob("*.jsonl*"))}
    for log in logs:
        log.unlink()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "LINES_PER_BATCH", lines)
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
