"""A better reader corrects the calls whose logs still exist, and loses none of the others."""

import contextlib
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentloft.ingest import catch_up
from agentloft.ledger.revisions import latest_revision
from agentloft.ledger.sessions import latest_started
from agentloft.sources.claude import source as claude_source
from agentloft.sources.claude.source import Claude
from agentloft.sources.usage import UsageReader
from tests.cost.test_invariance import SAMPLES, start_afresh
from tests.support import old_readers
from tests.support.scratch_ledger import NOON, SONNET, read_in_batches_of, response, rollout, token_count


@contextlib.contextmanager
def before_the_fix():
    with pytest.MonkeyPatch.context() as patch:
        old_readers.apply(patch.setattr)
        yield patch


def read_wrongly(scratch):
    with before_the_fix():
        return outputs(scratch)


def outputs(scratch, by="model"):
    return scratch.rows(by, "output_tokens")


def revision(scratch):
    with scratch.open() as ledger:
        return latest_revision(ledger.database)


def test_counts_shrink_and_calls_go_once(scratch):
    scratch.claude("one", response(1, output_tokens=100))
    assert read_wrongly(scratch) == {SONNET: 200, old_readers.INVENTED: 100}
    assert outputs(scratch) == {SONNET: 100}
    corrected_at = revision(scratch)
    assert (outputs(scratch), revision(scratch)) == ({SONNET: 100}, corrected_at)


def test_a_call_moves_to_the_session_that_is_now_found(scratch):
    scratch.claude("one", response(1, output_tokens=100))
    with before_the_fix() as patch:
        add = UsageReader.add
        patch.setattr(UsageReader, "add", lambda reader, call, *_: add(reader, call, "a-mistake"))
        assert outputs(scratch, "session") == {"a-mistake": 300}
    assert outputs(scratch, "session") == {"one": 100}
    with scratch.open() as ledger:
        assert ledger.database.execute("SELECT session FROM threads") == [("one",)]


def test_the_calls_of_a_vanished_log_stay_as_they_were(scratch):
    gone = scratch.claude("gone", response(1, output_tokens=100))
    scratch.claude("here", response(2, output_tokens=1))
    read_wrongly(scratch)
    gone.unlink()
    assert outputs(scratch, "session") == {"gone": 300, "here": 1}


def test_a_call_that_a_vanished_log_had_too_stays_with_it_and_is_counted_anew(scratch):
    shared = response(1, output_tokens=100)
    original = scratch.claude("original", shared)
    scratch.claude("fork", shared, response(2, NOON + 60, output_tokens=1))
    read_wrongly(scratch)
    original.unlink()
    assert outputs(scratch) == {SONNET: 101, old_readers.INVENTED: 100}
    assert outputs(scratch, "session") == {"original": 200, "fork": 1}


def test_a_subagents_opening_copy_does_not_overrule_its_vanished_parent(scratch):
    parent = scratch.claude("one", response(1, output_tokens=100))
    scratch.claude("one/subagents/agent-a", response(1, stop=None, output_tokens=1) | {"isSidechain": True})
    read_wrongly(scratch)
    parent.unlink()
    assert outputs(scratch)[SONNET] == 200


def test_what_a_log_lost_in_a_rewrite_stays(scratch):
    log = scratch.claude("one", response(1, output_tokens=100), response(2, output_tokens=10))
    read_wrongly(scratch)
    log.unlink()
    scratch.claude("one", response(2, output_tokens=10))
    read_wrongly(scratch)
    assert outputs(scratch) == {SONNET: 210, old_readers.INVENTED: 100}


@pytest.mark.parametrize("is_seen_first", [True, False])
def test_a_log_that_was_moved_is_corrected_where_it_is_now(scratch, is_seen_first):
    header = rollout("session_meta", id="t"), rollout("turn_context", turn_id="1", model="gpt-5.5")
    log = scratch.codex("t", *header, token_count((100, 10), (100, 10)))
    read_wrongly(scratch)
    (archive := scratch.home / ".codex" / "archived_sessions").mkdir()
    log.rename(archive / log.name)
    if is_seen_first:
        read_wrongly(scratch)
    assert outputs(scratch) == {"gpt-5.5": 10}


def test_a_copy_that_was_taken_for_a_session_gives_its_calls_back_even_once_it_is_deleted(scratch):
    rows = [response(number, NOON + number, output_tokens=1) for number in range(5)]
    scratch.claude("one", *rows)
    copy = scratch.claude("one (1)", *rows[:4])
    with before_the_fix() as patch:
        patch.setattr(claude_source, "original_name", lambda name, _: name)
        assert scratch.rows("session", "request_count") == {"one": 2, "one (1)": 8}
    copy.unlink()
    assert outputs(scratch, "session") == {"one": 5}
    with scratch.open() as ledger:
        assert [each for _, each in latest_started(ledger.database, "", "", None, 9)] == ["claude:one"]


def test_a_shorter_copy_does_not_answer_for_the_whole_log(scratch):
    first = response(1, output_tokens=100)
    log = scratch.claude("one", first, response(2, output_tokens=10))
    scratch.append(".claude/projects/copy/one.jsonl", first)
    read_wrongly(scratch)
    log.unlink()
    assert outputs(scratch)[SONNET] == 100 + 20


def test_an_older_program_does_not_undo_a_correction(scratch):
    log = scratch.claude("one", response(1, output_tokens=100))
    scratch.catch_up()
    log.touch()
    assert read_wrongly(scratch)[SONNET] == 100
    assert outputs(scratch) == {SONNET: 100}


@given(folder=st.sampled_from(SAMPLES), random=st.randoms(use_true_random=True), size=st.sampled_from([2000, 2**18]))
def test_a_correction_ends_like_a_first_reading_however_it_is_interrupted(scratch, folder, random, size):
    def figures():
        return [scratch.report(by) for by in ("day", "model", "project")]

    start_afresh(scratch)
    scratch.copy_in(folder)
    expected = figures()
    scratch.paths.ledger.unlink()
    read_wrongly(scratch)
    commit, commits_left = catch_up.record_batches, random.randint(0, 9)

    def commit_a_few(*arguments):
        nonlocal commits_left
        if (commits_left := commits_left - 1) < 0:
            raise KeyboardInterrupt
        return commit(*arguments)

    with pytest.MonkeyPatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
        read_in_batches_of(patch, size)
        patch.setattr(catch_up, "BATCHES_PER_COMMIT", 1)
        patch.setattr(catch_up, "record_batches", commit_a_few)
        scratch.catch_up(lambda jobs: random.sample(jobs, len(jobs)))
    assert figures() == expected


def test_a_call_keeps_its_branch_account_and_folder(scratch):
    rows = [response(n, output_tokens=n) | {"cwd": "/src/shop", "gitBranch": name} for n, name in ((1, "a"), (2, "b"))]
    scratch.claude("one", *rows)
    scratch.append(".claude-work/projects/p/two.jsonl", response(3, output_tokens=4))
    scratch.catch_up()
    with scratch.open() as ledger:
        sql = "SELECT output, branch, account, folder FROM calls JOIN threads ON threads.id = thread ORDER BY output"
        assert ledger.database.execute(sql) == [
            (1, "a", ".claude", "/src/shop"),
            (2, "b", ".claude", "/src/shop"),
            (4, "", ".claude-work", ""),
        ]


def test_a_forgotten_session_stays_out(scratch, loft, monkeypatch):
    name = "414c1ef3-0000-4000-8000-000000000001"
    log = scratch.spend(1, session=name)
    scratch.claude(f"{name}/subagents/agent-a", response(7, output_tokens=1000) | {"isSidechain": True})
    scratch.spend(2, session="other")
    loft.cli("ledger", "backup", backup := scratch.home / "backup")
    assert f"Forgot session {name} (2 calls, $1.0" in loft.cli("ledger", "forget", "414c1ef3").stdout
    assert scratch.rows("session") == {"other": 2}
    with scratch.open() as ledger:
        assert [each for _, each in latest_started(ledger.database, "", "", None, 9)] == ["claude:other"]

    loft.cli("ledger", "restore", backup)
    shutil.copy(log, log.with_name("fork.jsonl"))
    scratch.spend(4, session=name)
    monkeypatch.setattr(Claude, "reader_version", Claude.reader_version + 1)
    assert scratch.rows("session") == {"other": 2}
    assert loft.cli("ledger", "forget", f"claude:{name}").returncode == 0
    refusal = loft.cli("ledger", "forget", "nobody", check=False)
    assert (refusal.returncode > 0, "no session 'nobody'" in refusal.stderr) == (True, True)
