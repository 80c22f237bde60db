"""Each of Codex's web searches costs a fee, once."""

import shutil

import pytest

from agentloft.core.transcripts import Export
from agentloft.transcripts.export import export
from tests.sessions.writing import finder_of
from tests.support.scratch_ledger import NOON, rollout

FEE = 0.01


def web(action="search", status="completed", at=NOON + 5):
    return rollout("response_item", at, type="web_search_call", status=status, action={"type": action, "query": "vat"})


def turn(name):
    return rollout("turn_context", turn_id=name, model="gpt-5.5")


@pytest.mark.parametrize("numbered", [{}, {"ordinal": 1234567}])
def test_only_searches_that_were_made_are_charged(scratch, numbered):
    items = web(), web(), web("open_page"), web("find_in_page"), web(status="failed")
    scratch.codex("one", rollout("session_meta", id="one"), turn("a"), *(numbered | item for item in items))
    assert scratch.rows("model") == {"gpt-5.5": pytest.approx(2 * FEE)}
    with finder_of(scratch.home) as caught_up:
        assert export(caught_up(), Export("codex:one")).markdown.count("web\\_search") == len(items)


@pytest.mark.parametrize("turns", ["ab", "12", (None, None)], ids=["named", "numbered", "unnamed"])
def test_a_fork_and_a_copy_repeat_none(scratch, turns):
    log = scratch.codex("one", rollout("session_meta", id="one"), turn(turns[0]), web())
    shutil.copy(log, log.with_stem(f"{log.stem} (1)"))
    header = rollout("session_meta", NOON + 60, id="two", forked_from_id="one")
    scratch.codex("two", header, turn(turns[0]), web(at=NOON + 60), turn(turns[1]), web(at=NOON + 90))
    assert scratch.rows("session") == {"one": pytest.approx(FEE), "two": pytest.approx(FEE)}


def test_equal_searches_of_a_turn_are_told_apart_across_readings(scratch):
    scratch.codex("one", rollout("session_meta", id="one"), turn("a"), web())
    scratch.catch_up()
    scratch.codex("one", web())
    assert scratch.report().totals.total_cost == pytest.approx(2 * FEE)
