"""The traps in logs that no sample covers."""

import os
from zoneinfo import ZoneInfo

import pytest

from agentloft.core.clock import parse_time
from agentloft.core.plan_limits import known_limits
from agentloft.sources import stores
from tests.support.scratch_ledger import NOON, response, rollout, token_count

HEADER = rollout("session_meta", id="t", cwd="/home/dev/shop"), rollout("turn_context", turn_id="1", model="gpt-5.5")


def counts(scratch):
    totals = scratch.report().totals
    return totals.request_count, totals.input_tokens, totals.output_tokens


def test_a_side_file_replays_its_parent_under_another_request_id(scratch):
    original, side = (
        response(1, input_tokens=5, output_tokens=100),
        {"isSidechain": True, "agentId": "aside_question-1"},
    )
    scratch.claude(
        "one/subagents/agent-aside_question-1",
        original | side | {"requestId": "other"},
        response(2, output_tokens=10) | side,
    )
    scratch.catch_up()
    scratch.claude("one", original)
    (row,) = scratch.report("session").rows
    assert (row.key, row.request_count, row.output_tokens, row.subagent_cost) == ("one", 2, 110, 0.00015)


def test_a_later_row_raises_the_output_and_lifts_the_floor(scratch):
    scratch.claude("one", response(1, stop=None, input_tokens=5, output_tokens=2))
    assert scratch.report().output_is_floor
    scratch.claude("one", response(1, input_tokens=5, output_tokens=300), response(1, input_tokens=5, output_tokens=7))
    assert counts(scratch) == (1, 5, 300)
    assert not scratch.report().output_is_floor


def test_a_search_is_charged_once_and_is_no_request(scratch):
    result = {
        "type": "user",
        "message": {"role": "user"},
        "uuid": "u",
        "timestamp": NOON,
        "toolUseResult": {"searchCount": 3},
    }
    for name in "one", "fork":
        scratch.claude(name, response(1, output_tokens=1000), result)
    totals = scratch.report().totals
    assert (totals.request_count, totals.total_cost) == (1, 0.015 + 0.03)


def test_a_search_is_charged_however_long_its_results(scratch):
    message = {"role": "user", "content": [{"type": "tool_result", "content": "Web search results for query: tax"}]}
    found = {"searchCount": 2, "results": ["x" * 9000]}
    scratch.claude("one", response(1, output_tokens=1000), {"type": "user", "message": message, "toolUseResult": found})
    assert scratch.report().totals.total_cost == 0.015 + 0.02


def test_a_relays_response_counts_once_around_a_subagents_rows(scratch):
    def relayed(second, **usage):
        row = response(1, NOON + second, **usage)
        return row | {"requestId": None, "message": row["message"] | {"id": "relay"}}

    aside = relayed(1, input_tokens=20, output_tokens=3) | {"isSidechain": True}
    scratch.claude("one", relayed(0, input_tokens=10, output_tokens=1), aside)
    scratch.catch_up()
    scratch.claude("one", relayed(2, input_tokens=10, output_tokens=5))
    assert counts(scratch) == (2, 30, 8)


def test_a_side_file_replays_its_parent_with_other_numbers(scratch):
    side = {"isSidechain": True, "agentId": "acompact-1", "requestId": "other"}
    scratch.claude("one", response(1, input_tokens=5, output_tokens=100))
    replay = response(1, input_tokens=50_000, output_tokens=100)
    scratch.claude("one/subagents/agent-acompact-1", replay | side, response(2, output_tokens=10) | side)
    assert counts(scratch) == (2, 5, 110)


def test_two_codex_sessions_with_numbered_turns_and_equal_counts(scratch):
    for thread in "t", "u":
        scratch.codex(thread, rollout("session_meta", id=thread), HEADER[1], token_count((100, 10), (100, 10)))
    assert counts(scratch) == (2, 200, 20)


def test_codex_counters_restart(scratch):
    first = token_count((100, 10), (100, 10))
    scratch.codex("t", *HEADER, first, token_count((0, 0), (0, 0)), first, token_count((300, 30), (200, 20)))
    assert counts(scratch) == (3, 400, 40)


def test_codex_counters_interleave(scratch):
    pairs = [((1000, 10), (1000, 10)), ((50, 5), (50, 5)), ((3000, 30), (2000, 20)), ((150, 15), (100, 10))]
    scratch.codex("t", *HEADER, *(token_count(*pair) for pair in pairs))
    assert counts(scratch) == (4, 3150, 45)


def test_an_interleaved_codex_counter_is_repeated_in_a_later_turn(scratch):
    main, side = token_count((300, 30), (300, 30)), token_count((7, 1), (7, 1))
    scratch.codex("t", *HEADER, main, side)
    scratch.catch_up()
    scratch.codex("t", rollout("turn_context", turn_id="2"), main, side, token_count((301, 31), (1, 1)))
    assert counts(scratch) == (3, 308, 32)


def test_a_codex_counter_that_starts_again_unannounced_passes_its_old_totals(scratch):
    calls = token_count((100, 10), (100, 10)), token_count((200, 20), (100, 10))
    scratch.codex("t", *HEADER, *calls, rollout("turn_context", turn_id="2"), *calls)
    assert counts(scratch) == (4, 400, 40)


def test_a_codex_child_starts_from_its_parents_total(scratch):
    scratch.codex("t", *HEADER, token_count((1000, 10), (1000, 10)))
    header = rollout("session_meta", NOON + 60, id="c", session_id="t", parent_thread_id="t")
    turn = rollout("turn_context", NOON + 61, turn_id="2", model="gpt-5.5")
    scratch.codex("c", header, turn, token_count((1200, 30), (200, 20), NOON + 65))
    (row,) = scratch.report("session").rows
    assert (row.key, row.input_tokens, row.subagent_cost) == ("t", 1200, 0.0016)


def test_an_archived_rollout_counts_once(scratch):
    log = scratch.codex("t", *HEADER, token_count((100, 10), (100, 10)))
    scratch.catch_up()
    (archive := scratch.home / ".codex" / "archived_sessions").mkdir()
    log.rename(archive / log.name)
    assert counts(scratch) == (1, 100, 10)


def test_codex_limits_are_the_last_that_were_reported(scratch):
    def limits(used):
        return {"primary": {"used_percent": used, "window_minutes": 300, "resets_at": NOON + 900}, "secondary": None}

    scratch.codex("t", *HEADER, token_count((1, 1), (1, 1), NOON + 9, rate_limits=limits(62.5)))
    scratch.codex("t", token_count((2, 2), (1, 1), NOON + 20, rate_limits={"primary": None, "secondary": None}))
    scratch.catch_up()
    scratch.codex("older", *HEADER, token_count((1, 1), (1, 1), NOON, rate_limits=limits(5)))
    scratch.catch_up()
    ((window,),) = (each.windows for each in known_limits(scratch.paths))
    assert (window.minutes, window.used_percent, window.resets_at.timestamp()) == (300, 62.5, NOON + 900)


def test_openclaws_own_figure_prices_only_an_unknown_model(scratch):
    for number, (model, cost) in enumerate([("claude-haiku-4-5", 99), ("private", 0.25), ("free", 0)]):
        message = {"role": "assistant", "model": model, "usage": {"output": 1000, "cost": {"total": cost}}}
        scratch.append(
            ".openclaw/agents/main/sessions/a-topic-1.2.jsonl",
            {"id": str(number), "timestamp": NOON, "message": message},
        )
    assert scratch.rows("model") == {"claude-haiku-4-5": 0.005, "private": 0.25, "free": 0}
    assert scratch.report().unpriced_models == ["free"]


def test_a_store_that_is_not_understood_is_named(scratch):
    store = scratch.append(".openclaw/agents/main/agent/openclaw-agent.sqlite", {"no": "database"})
    scratch.spend(1)
    (problem,) = scratch.catch_up()
    assert str(store) in problem


@pytest.mark.parametrize(
    ("zone", "at", "day"),
    [
        ("America/New_York", "2026-11-02T04:30:00Z", "2026-11-01"),  # a day of 25 hours
        ("America/New_York", "2026-03-09T04:30:00Z", "2026-03-09"),
        ("Asia/Kathmandu", "2026-06-10T18:14:59Z", "2026-06-10"),
        ("Asia/Kathmandu", "2026-06-10T18:15:00Z", "2026-06-11"),
    ],
)
def test_a_call_falls_on_its_local_day(scratch, zone, at, day):
    scratch.spend(1, parse_time(at))
    assert scratch.rows("day", zone=ZoneInfo(zone)) == {day: 1}


def test_a_response_is_dated_by_its_first_row(scratch):
    midnight = NOON + 12 * 3600
    scratch.claude("one", response(1, midnight - 1, output_tokens=2), response(1, midnight + 1, output_tokens=90))
    assert scratch.rows("day", "output_tokens") == {"2026-06-10": 90}


def test_a_rewrite_that_keeps_inode_size_and_mtime_is_noticed(scratch):
    log = scratch.claude("one", response(1, output_tokens=100))
    before = log.stat()
    scratch.catch_up()
    log.write_bytes(log.read_bytes().replace(b"0001", b"0002"))
    os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert counts(scratch) == (2, 0, 200)


def test_long_lines_are_read_and_endless_ones_skipped(scratch, monkeypatch):
    monkeypatch.setattr(stores, "LONGEST_LINE", 4 * stores.CHUNK)
    rows = [response(size, output_tokens=size) | {"padding": "x" * (size * stores.CHUNK)} for size in (1, 5, 3)]
    scratch.claude("one", *rows, response(9, output_tokens=100))
    assert counts(scratch) == (3, 0, 104)


@pytest.mark.parametrize("tokens", [-5, 10**30, "many", [1], {}])
def test_an_impossible_count_costs_only_its_own_row(scratch, tokens):
    scratch.claude("one", response(1, output_tokens=tokens), response(2, output_tokens=10))
    assert counts(scratch) == (1, 0, 10)
