"""Copilot CLI's calls: in copies, in batches, in older versions' totals, and where the log leaves some out."""

import json
import shutil
import uuid

import pytest

from agentloft.ingest.listing import find_logs
from agentloft.sources.inspection import read_log
from agentloft.sources.registry import load_sources
from tests.sources.copilot.logs import FORK, MODEL, ORIGIN, record, start, usage, write
from tests.support.scratch_ledger import DATA

RECORDINGS = sorted(DATA.glob("recordings/copilot-*/*"))
each_recording = pytest.mark.parametrize("folder", RECORDINGS, ids=lambda folder: folder.name)


def read_all():
    source = load_sources()["copilot"]
    return [read_log(source, log) for log in find_logs([source])[0]]


def responses(number):
    """As older versions log them."""
    return [record("assistant.message", content="Done.", apiCallId=str(uuid.uuid4())) for _ in range(number)]


def shutdown(requests, **more):
    used = {"inputTokens": 1000 * requests, "outputTokens": 10 * requests, "cacheReadTokens": 600 * requests}
    return record("session.shutdown", modelMetrics={MODEL: {"requests": {"count": requests}, "usage": used}}, **more)


def spent(scratch):
    """By session: its requests, by their output, and whether that is a lower bound."""
    return {row.key[-36:]: (row.output_tokens / 10, row.output_is_floor) for row in scratch.report("session").rows}


@each_recording
def test_a_log_that_is_read_as_it_grows_costs_the_same(scratch, folder):
    for log in folder.glob("home/**/events.jsonl"):
        for line in log.read_text().splitlines():
            write(scratch, log.parent.name, json.loads(line))
            scratch.catch_up()
    grown = scratch.report("session").rows
    shutil.rmtree(scratch.paths.data)
    assert scratch.report("session").rows == grown


@each_recording
def test_every_real_record_is_known_and_totals_add_nothing(scratch, folder):
    expected = scratch.copy_in(folder)
    assert [dict(read.unknown) for read in read_all() if read.unknown] == []
    totals = scratch.report().totals
    assert (totals.unlogged.total_cost, totals.output_is_floor) == (0, bool(expected["aborted_and_not_in_log"]))


@pytest.mark.parametrize("copy", ["{} (1)/events.jsonl", "{}/events copy.jsonl", "{}/events-LAPTOP.jsonl"])
def test_a_copy_is_the_same_log(scratch, copy):
    scratch.copy_in(DATA / "recordings/copilot-1.0.102/subagent")
    before, ids = scratch.report("session").rows, {read.summary.id for read in read_all()}
    [log] = scratch.home.rglob("events.jsonl")
    (path := log.parents[1] / copy.format(log.parent.name)).parent.mkdir(exist_ok=True)
    shutil.copy(log, path)
    assert sorted(read.summary.id for read in read_all()) == sorted([*ids, *ids])
    assert scratch.report("session").rows == before


@pytest.mark.parametrize("order", [list, reversed])
def test_a_fork_is_not_charged_for_its_copies_and_has_none_of_their_subagents(scratch, order):
    first, *history = start(), usage(), record("subagent.started", "helper", toolCallId="t"), usage("helper")
    write(scratch, ORIGIN, first, *history)
    write(scratch, FORK, start(), *history, record("session.resume"), usage())
    scratch.catch_up(lambda jobs: list(order(jobs)))
    assert spent(scratch) == {ORIGIN: (2, False), FORK: (1, False)}
    assert [row.key[-36:] for row in scratch.report("session").rows if row.subagent_cost] == [ORIGIN]
    assert [read.summary.parent for read in read_all() if read.summary.parent] == [f"copilot:{ORIGIN}"]


def test_a_local_server_may_repeat_an_id(scratch):
    same = {"accounting": {"usageId": "chatcmpl-7"}}
    write(scratch, ORIGIN, start(), usage(**same), usage(**same), usage(inputTokens=2000, **same))
    assert spent(scratch) == {ORIGIN: (2, False)}


def test_a_cache_that_lasts_an_hour_costs_more(scratch):
    written = {"inputTokens": 100_000, "outputTokens": 0, "cacheWriteTokens": 100_000}
    write(scratch, ORIGIN, start(), usage(**written, cacheTtlSeconds=300))
    write(scratch, FORK, start(), usage(**written, cacheTtlSeconds=3600))
    assert sorted(scratch.rows("session").values()) == pytest.approx([0.375, 0.6])


@pytest.mark.parametrize(
    ("logged", "same_as"),
    [("claude-sonnet-4.6", "claude-sonnet-4-6"), ("claude-opus-4.6-1m", "claude-opus-4-6"), ("unheard-of-1", None)],
)
def test_its_spelling_of_a_model_has_that_models_price_or_none(scratch, logged, same_as):
    write(scratch, ORIGIN, start(), usage(model=logged, cost=3))
    write(scratch, FORK, start(), usage(model=same_as or MODEL))
    report = scratch.report("session")
    assert report.unpriced_models == ([] if same_as else [logged])
    assert len({row.total_cost for row in report.rows}) == (1 if same_as else 2)


@pytest.mark.parametrize(
    ("totals", "more"),
    [((3, 5, 1), {}), ((3, 8, 9), {}), ((3, 8, 9), {"agentMetrics": {}})],
    ids=["each run from zero", "running", "running, by agent"],
)
def test_totals_count_once_where_no_call_is_logged(scratch, totals, more):
    write(scratch, ORIGIN, start())
    for number, total, so_far in zip((3, 5, 1), totals, (3, 8, 9), strict=True):
        write(scratch, ORIGIN, *responses(number))
        assert spent(scratch) == {ORIGIN: (so_far - number, True)}
        write(scratch, ORIGIN, shutdown(total, **more), record("session.resume"))
        assert spent(scratch) == {ORIGIN: (so_far, False)}
    write(scratch, ORIGIN, usage(), *responses(1), shutdown(10, agentMetrics={}))
    report = scratch.report().totals
    assert (report.output_tokens, report.unlogged.output_tokens, report.unlogged.input_tokens) == (100, 90, 3600)


def test_a_total_that_has_forgotten_a_run_repeats_nothing(scratch):
    write(scratch, ORIGIN, start(), *responses(3), shutdown(3, agentMetrics={}))
    write(scratch, ORIGIN, record("session.resume"), *responses(5), shutdown(4, agentMetrics={}))
    assert spent(scratch) == {ORIGIN: (4, True)}


@pytest.mark.parametrize(("open_run", "fork"), [(0, (1, False)), (4, (0, True))])
def test_a_forks_total_never_repeats_its_origins(scratch, open_run, fork):
    first, *history = start(), *responses(3), shutdown(3), record("session.resume"), *responses(open_run)
    write(scratch, FORK, start(), *history, record("session.resume"), *responses(1), shutdown(4 + open_run))
    write(scratch, ORIGIN, first, *history, shutdown(3 + open_run))
    assert spent(scratch) == {ORIGIN: (3 + open_run, False), FORK: fork}


@pytest.mark.parametrize(
    ("kinds", "is_floor"),
    [
        (["assistant.turn_start", "assistant.turn_end", "abort"], True),
        (["assistant.turn_start", "session.resume"], True),
        (["assistant.turn_start", "assistant.turn_end", "session.error", "session.shutdown"], False),
        (["assistant.turn_start", "assistant.message", "abort"], False),
        (["session.compaction_complete"], True),
        (["session.info"], True),
    ],
)
def test_a_request_without_usage_makes_a_lower_bound(scratch, kinds, is_floor):
    write(scratch, ORIGIN, start(), usage(), *(record(kind, success=True, infoType="rewind") for kind in kinds))
    assert spent(scratch) == {ORIGIN: (1, is_floor)}


def test_calls_that_a_rewind_deletes_stay_once_they_were_read(scratch):
    kept = start(), usage()
    log = write(scratch, ORIGIN, *kept, record("subagent.started", "helper"), usage("helper"))
    scratch.catch_up()
    log.unlink()
    write(scratch, ORIGIN, *kept, record("session.info", infoType="rewind"), usage(), shutdown(2))
    assert spent(scratch) == {ORIGIN: (3, True)}


def test_what_is_unknown_is_named_and_stops_nothing(scratch):
    odd = record("session.teleported"), usage(inputTokens={"fresh": 5}), record("session.usage_record", tokens=5)
    write(scratch, ORIGIN, start(), *odd, usage())
    [read] = read_all()
    assert (read.unknown, read.broken_lines) == ({"session.teleported": 1}, 2)
    assert spent(scratch) == {ORIGIN: (1, True)}


def with_one_field_as(wrong, value):
    places = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for place, inner in places:
        for changed in wrong, *with_one_field_as(wrong, inner):
            (copy := value.copy())[place] = changed
            yield copy


@pytest.mark.parametrize("wrong", [None, -1.5, "text", [[]], {"a": {}}], ids=repr)
def test_a_field_of_the_wrong_type_never_raises(scratch, wrong):
    lines = [line for folder in RECORDINGS for log in folder.rglob("*.jsonl") for line in log.read_text().splitlines()]
    shapes = {(each["type"], *each, *each["data"]): each for each in map(json.loads, lines)}
    write(
        scratch, ORIGIN, start(), *(changed for each in shapes.values() for changed in with_one_field_as(wrong, each))
    )
    assert max(read.lines for read in read_all()) > 1000
    assert scratch.report().totals.output_tokens > 0


def test_doctor_finds_no_fault_with_subagents(scratch, loft):
    scratch.copy_in(DATA / "recordings/copilot-1.0.102/subagent")
    [line] = [line for line in loft.cli("doctor").stdout.splitlines() if " formats " in line]
    assert line.split()[0] == "ok"
