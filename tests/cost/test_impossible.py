"""What cannot be true stays out of the figures, and is named."""

import json
import time

import pytest

from agentloft.core.clock import parse_time
from agentloft.core.plan_limits import known_limits
from agentloft.ledger.sessions import sessions_by_id
from agentloft.live.session_cost import Spender, session_costs
from tests.support.scratch_ledger import NOON, response, token_count

FAR_AHEAD = parse_time("2099-01-01T00:00:00Z")


def budgets(loft):
    return {each["period"]: each for each in json.loads(loft.cli("budget", "list", "--json").stdout)["budgets"]}


@pytest.mark.parametrize("ahead", [7200, FAR_AHEAD - NOON])
def test_a_call_from_the_future_neither_burns_nor_pins_a_budget(scratch, loft, ahead):
    scratch.spend(9.3, time.time() + ahead, session="wrong-clock")
    scratch.spend(1, time.time() - 7200, session="true")
    for period in "day", "session":
        loft.cli("budget", "set", "10", "--per", period)
    statuses = budgets(loft)
    assert [each["burnRate"] for each in statuses.values()] == [0, 0]
    assert (statuses["session"]["session"], statuses["session"]["used"]) == ("true", 1)


def test_a_call_from_the_far_future_is_left_out_and_named(scratch, loft):
    scratch.spend(9.3, FAR_AHEAD)
    scratch.spend(1)
    answer = loft.cli("usage", "--json")
    report = json.loads(answer.stdout)
    assert (report["totals"]["totalCost"], [row["key"] for row in report["rows"]]) == (1, ["2026-06-10"])
    assert report["leftOut"] == [{"session": "one", "cause": "future", "calls": 1}]
    assert "1 call of session one, dated in the future" in answer.stderr
    assert loft.usage("--until", "today")["leftOut"] == []


@pytest.mark.parametrize(
    "damage",
    [
        {"output_tokens": 2**31 - 1},
        {"cache_read_input_tokens": 999_999_999},
        {"cache_creation": {"ephemeral_1h_input_tokens": 2**31 - 1}},
        {"server_tool_use": {"web_search_requests": 2**31 - 1}},
    ],
)
def test_an_impossible_count_is_left_out_marked_and_named(scratch, loft, damage):
    scratch.claude("one", response(1, input_tokens=1000, **damage))
    answer = loft.cli("usage", "--json")
    totals = json.loads(answer.stdout)["totals"]
    assert (totals["totalCost"], totals["outputIsFloor"]) == (0.003, True)
    assert "impossible count of tokens or searches in 1 call of session one" in answer.stderr


def test_a_limit_from_the_future_hides_no_true_one_in_its_own_log(scratch):
    for at, used in (NOON, 40), (FAR_AHEAD, 99):
        limits = {"primary": {"used_percent": used, "window_minutes": 300}}
        scratch.codex("t", token_count((0, 0), (0, 0), at, rate_limits=limits))
    scratch.catch_up()
    assert [window.used_percent for each in known_limits(scratch.paths) for window in each.windows] == [40]


def test_a_search_without_a_known_fee_is_marked(scratch):
    result = {"type": "user", "message": {"role": "user"}, "toolUseResult": {"searchCount": 2}}
    scratch.claude("one", response(1, model="deepseek-chat", output_tokens=1000), result)
    totals = scratch.report().totals
    assert (totals.total_cost > 0, totals.unpriced_tokens) == (True, 2)


def test_a_session_with_a_call_from_the_future_is_marked(scratch):
    scratch.spend(1, FAR_AHEAD)
    scratch.catch_up()
    with scratch.open() as ledger:
        [listed] = sessions_by_id(ledger.database, ["claude:one"])
        [live] = session_costs(ledger, {"claude:one": Spender(None, frozenset())}, time.time()).values()
    assert (listed.cost, listed.output_is_floor, live.usage.total_cost, live.usage.output_is_floor) == (
        0,
        True,
        0,
        True,
    )


@pytest.mark.parametrize(("tier", "is_priced"), [("standard", True), ("priority", True), ("ultrafast", False)])
def test_an_unknown_service_tier_is_not_priced_as_the_standard_one(scratch, tier, is_priced):
    scratch.claude("one", response(1, output_tokens=1000, service_tier=tier, speed="standard"))
    totals = scratch.report().totals
    assert (totals.total_cost, totals.unpriced_tokens) == ((0.015, 0) if is_priced else (0, 1000))
