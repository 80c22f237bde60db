"""A Codex thread that goes on in a second rollout is one session."""

import json
import os

import pytest
import zstandard

from agentloft.core.clock import parse_time
from agentloft.core.transcripts import ListSessions, ReadEntry, ReadPage, Search
from agentloft.transcripts.pages import read_entry, read_page
from tests.sessions.writing import finder_of, search
from tests.support.live_reader import LiveReader
from tests.support.scratch_ledger import DATA

THREAD = "01a08a8b-9a80-766a-88a9-78c8a4d731fe"
ID = f"codex:{THREAD}"
NOW = parse_time("2026-09-10T09:02:22Z")


@pytest.fixture
def rollouts(scratch):
    scratch.copy_in(DATA / "cases/codex-continuation-file")
    return sorted(scratch.home.rglob("rollout-*"))


def archive(path):
    (folder := path.parents[4] / "archived_sessions").mkdir(exist_ok=True)
    path.rename(folder / path.name)


def pack(path):
    path.with_name(f"{path.name}.zst").write_bytes(zstandard.compress(path.read_bytes()))
    path.unlink()


def tear(path):
    with path.open("ab") as log:
        log.write(b'{"timestamp":"2026-')


@pytest.mark.parametrize("change", [os.utime, archive, pack, tear])
@pytest.mark.parametrize("part", [0, 1])
def test_it_is_listed_shown_and_searched_as_one(scratch, rollouts, change, part):
    change(rollouts[part])
    assert scratch.rows("session") == {THREAD: pytest.approx(0.024)}
    [agent] = LiveReader(NOW).look(NOW).values()
    assert (agent.id, agent.label, agent.tool) == (ID, "Add a coupon field.", "exec_command")
    with finder_of(scratch.home) as caught_up:
        finder = caught_up()
        [session] = finder.listing(ListSessions()).sessions
        assert (session.id, session.title) == (ID, "Add a coupon field.")
        assert (session.started_at.minute, session.last_at.minute) == (0, 2)
        assert finder.describe(ID).resume_command.endswith(f"codex resume {THREAD}")
        [found] = search(finder, Search("coupon")).found
        prompts = [entry.key for entry in read_page(finder, ReadPage(ID)).entries if entry.kind == "prompt"]
        assert len(prompts) == 3
        assert [hit.key for hit in found.hits] == [prompts[1], prompts[0]]
        assert "Validate the coupon." in str(read_entry(finder, ReadEntry(ID, prompts[1])))


def test_an_open_transcript_reads_on_into_the_new_rollout(scratch, rollouts):
    later = rollouts[1].read_bytes()
    rollouts[1].unlink()
    with finder_of(scratch.home) as caught_up:
        first = read_page(caught_up(), ReadPage(ID))
        rollouts[1].write_bytes(later)
        rest = read_page(caught_up(), ReadPage(ID, after=first.end, mark=first.mark))
    assert [entry.kind for entry in rest.entries] == ["prompt", "reply", "prompt", "tool"]


def test_it_stands_alone_when_its_first_rollout_is_gone(scratch, rollouts):
    rollouts[0].unlink()
    with finder_of(scratch.home) as caught_up:
        [session] = caught_up().listing(ListSessions()).sessions
    assert (session.id, session.title) == (ID, "Validate the coupon.")


def test_a_count_that_only_echoes_the_earlier_rollout_is_no_call(scratch, rollouts):
    echo = next(line for line in rollouts[0].read_text().splitlines() if "token_count" in line)
    lines = rollouts[1].read_text().splitlines()
    lines.insert(4, json.dumps(json.loads(echo) | {"ordinal": 12}))
    rollouts[1].write_text("\n".join(lines) + "\n")
    assert scratch.report().totals.input_tokens == 3000
