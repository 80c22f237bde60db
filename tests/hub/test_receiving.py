"""The hub's bounds on a push, and its metrics."""

import copy
import time

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from agentloft.ledger.push_format import FORMAT, LARGEST_PUSH, MOST_CALLS, PushedCall
from tests.hub.team import HAIKU, Team

ODD_NAME = "o'\"dd \\ %s ? 名"
CALL = dict.fromkeys(PushedCall.__struct_fields__, 0) | {"key": -(2**63), "model": HAIKU, "tier": ""}
THREAD = {"machine": "m", "source": "claude", "agent": "", "session": "s", "subagent": "", "project": ODD_NAME}


def push(call=(), thread=(), copies=1, **more):
    calls = [[*(CALL | {"at": round(time.time() * 1000), "output": 200_000} | dict(call)).values()]] * copies
    threads = [THREAD | {"calls": calls} | dict(thread)]
    return {"ledger": "l", "after": 0, "through": 1, "sender": "m", "names": {"m": ODD_NAME}, "threads": threads} | more


def receipt(recorded):
    return {"revision": 1, "recorded": recorded, "format": FORMAT}


@pytest.fixture(scope="module")
def hub(tmp_path_factory, prices, new_database):
    """It has one call, of a dollar."""
    with Team(tmp_path_factory.mktemp("team"), prices, new_database) as team:
        hub = team.hub().start().ready()
        assert hub.api.post("/api/push", json=push()).json() == receipt(1)
        yield hub


def test_a_push_out_of_bounds_is_refused_whole(hub):
    before = hub.report()
    faults = {
        "calls[0][5]": push({"output": -1}),
        "calls[0][4]": push({"input": 2**31}),
        "calls[0][0]": push({"key": 2**63}),
        "calls[0][1]": push({"at": 10**18}),
        "calls[0][2]": push({"model": "m" * 256}),
        "calls[0][10]": push({"logged_cost": 1e300}),
        "for an hour": push({"cache_write_1h": 5}),
        ".project": push(thread={"project": "a\0b"}),
        ".source": push(thread={"source": "a/b"}),
        "must name": push(thread={"machine": "other"}),
        "$.names": push(names={"m": "a/b"}),
        "below": push(after=2),
        "at most 5,000": push(copies=MOST_CALLS + 1),
        "missing": {},
    }
    for words, body in faults.items():
        answer = hub.api.post("/api/push", json=body)
        assert (answer.status_code, words in answer.json()["error"]) == (400, True), answer.text
    for content in b"", b"\xff", b"[" * 100_000, b'{"ledger": "\\ud800"}':
        assert hub.api.post("/api/push", content=content).status_code == 400
    assert hub.api.post("/api/push", content=b" " * (LARGEST_PUSH + 1)).status_code == 413
    assert hub.report() == before


def test_a_repeat_or_a_gap_records_nothing(hub):
    assert hub.api.post("/api/push", json=push()).json() == receipt(0)
    assert hub.api.post("/api/push", json=push({"key": 7}, after=5, through=6)).json() == receipt(0)
    assert hub.rows("project", "totalCost", agentId=ODD_NAME, project=ODD_NAME) == {ODD_NAME: 1.0}


def test_a_later_versions_fields_are_ignored(hub):
    body = copy.deepcopy(push(later="field"))
    body["threads"][0]["calls"][0].append("a later count")
    assert hub.api.post("/api/push", json=body).json() == receipt(0)


def test_every_team_route_wants_the_token(hub):
    for method, route in ("POST", "/api/push"), ("GET", "/metrics"), ("GET", "/api/team/budgets"):
        assert httpx.request(method, hub.api_url + route, json=push(), trust_env=False, verify=False).status_code == 401


def test_metrics(hub):
    hub.api.put("/api/budgets", json={"period": "session", "limit": 4, "project": ODD_NAME}).raise_for_status()
    families = text_string_to_metric_families(hub.api.get("/metrics").text)
    samples = {(each.name, *sorted(each.labels.values())): each.value for all_ in families for each in all_.samples}
    spender, budget = (ODD_NAME, "claude", HAIKU), ("session", "", ODD_NAME)
    assert time.time() - 600 < samples.pop(("agentloft_last_push_timestamp_seconds", ODD_NAME)) <= time.time()
    assert {key: value for key, value in samples.items() if value} == {
        ("agentloft_tokens", *sorted([*spender, "output"])): 200_000,
        ("agentloft_requests", *sorted(spender)): 1,
        ("agentloft_cost_dollars", *sorted(spender)): 1,
        ("agentloft_budget_limit_dollars", *sorted(budget)): 4,
        ("agentloft_budget_used_dollars", *sorted(budget)): 1,
    }
