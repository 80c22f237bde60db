"""Claude Code's own totals add what it never logs, and nothing twice."""

import json
from collections import Counter, defaultdict

import pytest

from agentloft.ingest import catch_up
from tests.cost.test_samples import CLAUDE_RECORDINGS
from tests.support.scratch_ledger import DATA, NOON, SONNET, response, tokens_of

HAIKU = "claude-haiku-4-5"
KINDS = "input", "output", "cache_read", "cache_write"
CLOSED = [
    each for each in CLAUDE_RECORDINGS if any(b'"cost-state"' in log.read_bytes() for log in each.rglob("*.jsonl"))
]


def turn(number, second, tokens=100, model=SONNET, **more):
    return response(number, NOON + second, model, input_tokens=tokens, output_tokens=10) | more


def compaction(second):
    return {"type": "system", "subtype": "compact_boundary", "uuid": f"c{second}", "timestamp": NOON + second}


def closing(inputs, began=0, seconds=1000):
    usage = {model: {"inputTokens": tokens, "outputTokens": tokens // 10} for model, tokens in inputs.items()}
    times = {"startTime": round((NOON + began) * 1000), "totalDuration": seconds * 1000}
    return {"type": "cost-state", "modelUsage": usage, **times}


def copied(row, session="one"):
    return row | {"requestSessionId": session}


def unlogged(scratch, by="session"):
    return {row.key: row.unlogged.input_tokens for row in scratch.report(by).rows}


@pytest.mark.parametrize("folder", CLOSED, ids=lambda folder: folder.name)
def test_a_recording_equals_what_was_billed_for_turns_titles_and_compaction(scratch, folder):
    expected = scratch.copy_in(folder)
    billed, unseen = defaultdict(Counter), expected["billed_but_not_in_log"]
    for models in expected["tokens_in_log"], unseen.get("title", {}), unseen.get("compaction", {}):
        for model, each in models.items():
            written = each["cache_write_5m"] + each["cache_write_1h"]
            billed[model].update({kind: each.get(kind, written) for kind in KINDS})
    assert {row.key: tokens_of(row) for row in scratch.report("model").rows} == billed


def test_a_compacted_session_is_a_floor_until_its_total_comes_and_then_costs_what_the_cli_says(scratch):
    scratch.copy_in(DATA / "recordings" / "claude-code-2.1.358" / "compaction-model-switch")
    (log,) = scratch.home.rglob("*.jsonl")
    lines = log.read_bytes().splitlines(keepends=True)
    end = next(number for number, line in enumerate(lines) if b'"cost-state"' in line)
    log.write_bytes(b"".join(lines[:end]))
    before = scratch.report().totals
    assert (before.output_is_floor, before.unlogged.total_cost) == (True, 0)
    log.write_bytes(b"".join(lines))
    after = scratch.report().totals
    assert (after.output_is_floor, after.request_count) == (False, before.request_count)
    assert after.total_cost == pytest.approx(json.loads(lines[end])["totalCostUSD"], abs=1e-9)
    assert after.total_cost == pytest.approx(before.total_cost + after.unlogged.total_cost, abs=1e-9)


def test_each_run_adds_its_own_part_on_its_own_day(scratch):
    day = 86_400
    scratch.claude("one", turn(1, 1), closing({SONNET: 100, HAIKU: 20}))
    assert unlogged(scratch) == {"one": 20}
    scratch.claude("one", compaction(day), turn(2, day + 5))
    assert (unlogged(scratch), scratch.report().output_is_floor) == ({"one": 20}, True)
    scratch.claude("one", closing({SONNET: 250, HAIKU: 20}, seconds=1100))
    assert (unlogged(scratch, "day"), scratch.report().output_is_floor) == ({"2026-06-10": 20, "2026-06-11": 50}, False)


def test_a_killed_run_is_in_no_total(scratch):
    scratch.claude("first", turn(1, 1), compaction(2), turn(2, 600), closing({SONNET: 130}, began=590, seconds=20))
    scratch.claude(
        "middle",
        *(turn(3, 1), closing({SONNET: 100}, seconds=10)),
        *(turn(4, 300), turn(5, 600), closing({SONNET: 340}, seconds=30)),
    )
    assert unlogged(scratch) == {"first": 30, "middle": 140}
    assert scratch.rows("session", "output_is_floor") == {"first": True, "middle": False}


@pytest.mark.parametrize("child_first", [True, False])
def test_subagents_are_taken_off_whenever_they_are_read(scratch, child_first):
    logs = [("one", turn(1, 1), closing({SONNET: 430})), ("one/subagents/agent-a", turn(2, 50, 300, isSidechain=True))]
    for name, *rows in logs[::-1] if child_first else logs:
        log = scratch.claude(name, *rows)
        scratch.catch_up()
        log.unlink()
    assert (unlogged(scratch), scratch.report().totals.input_tokens) == ({"one": 30}, 430)


@pytest.mark.parametrize("names_its_parent", [True, False])
@pytest.mark.parametrize("order", [list, reversed])
def test_a_fork_inherits_its_parents_total(scratch, monkeypatch, names_its_parent, order):
    first = turn(1, 1)
    scratch.claude("one", first, closing({SONNET: 100, HAIKU: 20}, seconds=10))
    scratch.claude("one", turn(2, 900), closing({SONNET: 200, HAIKU: 20}, seconds=20))
    copy = copied(first) if names_its_parent else first
    scratch.claude("fork", copy, turn(3, 300), compaction(310), closing({SONNET: 700, HAIKU: 20}, seconds=40))
    monkeypatch.setattr(catch_up, "BATCHES_PER_COMMIT", 1)
    scratch.catch_up(lambda jobs: list(order(jobs)))
    assert unlogged(scratch) == {"one": 20, "fork": 500}


def test_forks_of_a_log_that_was_never_seen_count_its_total_once(scratch):
    for number, name in (2, "fork"), (3, "other"):
        rows = copied(turn(1, 1)), turn(number, number * 100), closing({SONNET: 200, HAIKU: 20}, seconds=number * 10)
        scratch.claude(name, *rows)
    assert unlogged(scratch) == {"one": 0, "fork": 20, "other": 0}


def test_a_fork_that_copied_no_call_is_known_by_its_counter(scratch):
    scratch.claude("one", turn(1, 1), compaction(5), closing({SONNET: 150}, seconds=10))
    scratch.claude("fork", compaction(5), turn(2, 300), closing({SONNET: 250}, seconds=20))
    assert (unlogged(scratch), scratch.report().output_is_floor) == ({"one": 50, "fork": 0}, False)


def test_a_fork_of_a_running_session_has_a_counter_of_its_own(scratch):
    scratch.claude("one", turn(1, 289.5), turn(2, 299))
    scratch.claude("fork", copied(turn(1, 289.5)), turn(3, 300), closing({SONNET: 400}, began=290))
    assert unlogged(scratch) == {"one": 0, "fork": 300}


@pytest.mark.parametrize(
    ("totals", "answered", "expected"),
    [
        ({f"{SONNET}[1m]": 100, SONNET: 30}, SONNET, {SONNET: 130}),
        ({f"us.anthropic.{SONNET}-v1:0": 130}, SONNET, {SONNET: 130}),
        ({SONNET: 100, HAIKU: 20}, "glm-5", {"glm-5": 120}),
        ({SONNET: 60}, SONNET, {SONNET: 100}),
        ({}, SONNET, {SONNET: 100}),
    ],
)
def test_a_total_that_spells_or_counts_otherwise_doubles_nothing(scratch, totals, answered, expected):
    scratch.claude("one", turn(1, 1, model=answered), closing(totals))
    assert scratch.rows("model", "input_tokens") == expected


@pytest.mark.parametrize(
    "times", [{}, {"startTime": 4e12, "totalDuration": 1}, {"startTime": "x", "totalDuration": -1}]
)
def test_a_total_whose_times_make_no_sense_doubles_nothing(scratch, times):
    def odd(tokens):
        return {"type": "cost-state", "modelUsage": closing({SONNET: tokens})["modelUsage"], **times}

    scratch.claude("one", turn(1, 1), turn(2, 500), odd(210), turn(3, 900), turn(4, 2000), odd(430))
    scratch.claude("two", turn(5, 3000), odd(900))
    assert unlogged(scratch) == {"one": 30, "two": 800}


def test_openclaws_compaction_is_in_no_total_and_stays_marked(scratch):
    message = {"role": "assistant", "model": SONNET, "usage": {"output": 1000}}
    log = ".openclaw/agents/main/sessions/a.jsonl"
    scratch.append(log, {"id": "1", "timestamp": NOON, "message": message})
    assert scratch.rows("model", "output_is_floor") == {SONNET: False}
    scratch.append(log, {"type": "compaction", "id": "2", "timestamp": NOON + 1})
    assert scratch.rows("model", "output_is_floor") == {SONNET: True}


@pytest.mark.parametrize("times", [{}, {"startTime": (NOON + 290) * 1000, "totalDuration": 99_000}])
def test_a_total_that_holds_an_earlier_one_does_not_count_it_again_whatever_its_counter(scratch, times):
    def total(tokens, **more):
        return {"type": "cost-state", "modelUsage": closing({SONNET: tokens, HAIKU: 20})["modelUsage"], **more}

    scratch.claude("one", turn(1, 1), total(500), turn(3, 330), total(640, **times))
    scratch.claude("fork", copied(turn(1, 1)), total(500, sessionId="one"), turn(2, 300), total(630, **times))
    assert unlogged(scratch) == {"one": 460, "fork": 30}


def test_sessions_that_merely_began_together_inherit_nothing(scratch):
    scratch.claude("one", turn(1, 1), closing({SONNET: 130}, seconds=10))
    scratch.claude("two", turn(2, 5), closing({SONNET: 900}, seconds=20))
    assert unlogged(scratch) == {"one": 30, "two": 800}


def test_a_search_that_only_the_total_has_is_charged_and_a_logged_one_is_not_charged_again(scratch):
    result = {"type": "user", "message": {"role": "user"}, "toolUseResult": {"searchCount": 2}}
    total = closing({SONNET: 100, HAIKU: 1000})
    total["modelUsage"][HAIKU]["webSearchRequests"] = 5
    scratch.claude("one", turn(1, 1), result, total)
    assert scratch.report().totals.unlogged.total_cost == pytest.approx(0.001 + 0.0005 + 0.03)


def test_a_call_from_the_future_does_not_take_the_total_with_it(scratch):
    scratch.claude("one", turn(1, 1), turn(2, 70 * 365 * 86_400), closing({SONNET: 700}))
    assert (unlogged(scratch), scratch.report().totals.input_tokens) == ({"one": 500}, 600)


@pytest.mark.parametrize("record", [closing({SONNET: 130}), compaction(5) | {"compactMetadata": {"preTokens": 9}}])
def test_a_total_or_a_compaction_after_a_torn_result_is_seen(scratch, record):
    with scratch.claude("one", turn(1, 1)).open("a") as log:
        log.write('{"type":"user","message":{"role":"user","content":"cut sh')
    scratch.claude("one", record)
    totals = scratch.report().totals
    assert totals.output_is_floor or totals.unlogged.input_tokens == 30


@pytest.mark.parametrize(("is_cut", "output"), [(False, 500), (True, 1)])
def test_a_total_has_the_output_that_a_row_never_logged_but_only_guesses_at_a_cut_streams(scratch, is_cut, output):
    row = response(1, stop=None, input_tokens=5000, output_tokens=1) | {"isAbortedMidStream": is_cut}
    scratch.claude("one", row, closing({SONNET: 5000}))
    assert scratch.report().totals.output_tokens == output
