"""The cost API, as a running service."""

import contextlib
import time

import httpx
import pytest

from agentloft.core.bus import Bus
from agentloft.core.topics import BUDGET_CROSSED
from tests.support.loft import API_TOKEN, Loft
from tests.support.scratch_ledger import DATA, ScratchLedger
from tests.support.waiting import eventually

DAY = 86400


def start(loft):
    process = loft.run("cost-api")
    eventually(lambda: loft.api.get("/api/health").is_success)
    return process


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """One service for all the questions that change nothing, in a zone where it is about noon."""
    with contextlib.closing(Loft(tmp_path_factory.mktemp("served"))) as loft:
        scratch, now = ScratchLedger(loft.home), time.time()
        loft.env["TZ"] = f"Etc/GMT{time.gmtime(now).tm_hour - 12:+}"
        scratch.copy_in(DATA / "cases" / "openclaw-renamed-archives")
        scratch.spend(1, now - 60)
        scratch.spend(2, now - 7200, "two", "blog", "claude-sonnet-4-6")
        scratch.spend(1, now - 60, "two", model="next-model")
        scratch.spend(3, now - DAY)
        loft.usage()
        start(loft)
        yield loft


def test_only_health_answers_without_the_token(served):
    with httpx.Client(base_url=served.api_url, trust_env=False) as bare:
        assert bare.get("/api/health").json().keys() == {"status", "version", "uptime_ms"}
        routes = served.api.get("/openapi.json").json()["paths"]
        for path in routes.keys() - {"/api/health"}:
            for method in routes[path]:
                for headers in {}, {"x-api-key": "wrong"}, {"Authorization": "Bearer wrong"}:
                    refusal = bare.request(method, path, headers=headers)
                    assert (refusal.status_code, "token" in refusal.json()["error"]) == (401, True)
        assert bare.get("/api/stats/cost", headers={"x-api-key": API_TOKEN}).is_success


def test_cost_has_its_breakdown_and_comparison(served):
    cost = served.api.get("/api/stats/cost?breakdown=true").json()
    assert (cost["period"], cost["totalCost"], cost["requestCount"], cost["currency"]) == ("today", 7, 3, "USD")
    assert cost["breakdown"] == [{"model": "claude-sonnet-4-6", "cost": 6}, {"model": "claude-haiku-4-5", "cost": 1}]
    assert cost["comparison"] == {"period": "yesterday", "totalCost": 3, "requestCount": 1, "cost_change_pct": 133.3}
    assert (cost["unpricedModels"], cost["unpricedTokens"]) == (["next-model"], 200_000)
    assert served.api.get("/api/stats/cost?period=yesterday").json()["comparison"]["cost_change_pct"] is None
    assert not served.api.get("/api/stats/cost?period=all").json().keys() & {"comparison", "breakdown"}


@pytest.mark.parametrize(
    ("query", "dollars"),
    [
        ("period=1h", 1),
        ("period=2d", 10),
        ("period=yesterday", 3),
        ("period=all&session=claude:one", 4),
        ("project=blog", 6),
        ("model=claude-haiku-4-5&agentId=test-machine", 1),
        ("agentId=test-machine/codex", 0),
        ("period=all&agentId=test-machine/openclaw/main", 0.0315),
    ],
)
def test_periods_and_filters(served, query, dollars):
    assert served.api.get(f"/api/stats/cost?{query}").json()["totalCost"] == dollars


def test_tokens_report_and_estimate(served):
    assert served.api.get("/api/stats/tokens?model=claude-sonnet-4-6").json()["outputTokens"] == 400_000
    assert served.api.get("/api/stats/report?by=week").json() == served.usage("--by", "week")
    (row,) = served.api.get("/api/stats/report?since=today&split=project").json()["rows"]
    assert row["parts"] == {"blog": 6, "shop": 1}
    planned = {"model": "claude-sonnet-4-6", "inputTokens": 1000, "outputTokens": 1000}
    assert served.api.post("/api/stats/estimate", json=planned).json()["estimatedCost"] == 0.018
    assert served.api.get("/api/stats/budget").json() == {
        "hasLimit": False,
        "used": 7,
        "unpricedTokens": 200_000,
    }


@pytest.mark.parametrize(
    ("call", "body", "status", "words"),
    [
        ("GET /api/stats/cost?period=fortnight", None, 400, "today, yesterday, week, month, all"),
        ("GET /api/stats/tokens?agentId=nobody", None, 404, "test-machine/openclaw/main"),
        ("GET /api/stats/budget?agentId=test-machine/cursor", None, 404, "test-machine/claude"),
        ("GET /api/stats/report?by=colour", None, 400, "'project'"),
        ("GET /api/stats/report?timezone=Mars", None, 400, "'Mars'"),
        ("POST /api/stats/estimate", {"model": "gpt-5.5", "inputTokens": 1}, 400, "outputTokens"),
        ("POST /api/stats/estimate", {"model": "x", "inputTokens": 1, "outputTokens": 1}, 404, "prices update"),
        ("PUT /api/budgets", {"period": "day", "limit": -1}, 400, "above 0"),
        ("PUT /api/budgets", {"period": "day", "limit": 1, "projet": "shop"}, 400, "projet"),
        ("DELETE /api/budgets/none", None, 404, "no budget"),
    ],
)
def test_refusals_say_what_to_do(served, call, body, status, words):
    answer = served.api.request(*call.split(), json=body)
    assert answer.status_code == status
    assert words in answer.json()["error"]


def test_a_crossing_is_published_once_also_across_restarts(scratch, loft):
    def spend_until_crossed(dollars):
        scratch.spend(dollars, time.time())
        scratch.catch_up()
        return eventually(lambda: [news.threshold for _, news in bus.receive(0.1)])

    loft.run("broker")
    with Bus(loft.paths) as bus:
        bus.subscribe(BUDGET_CROSSED)
        first = start(loft)
        budget = loft.api.put("/api/budgets", json={"period": "session", "limit": 10}).json()
        assert spend_until_crossed(8) == [80]
        first.kill()
        first.wait()
        start(loft)
        assert spend_until_crossed(3) == [100]
    tightest = loft.api.get("/api/stats/budget?session=one").json()
    assert [tightest[name] for name in ("hasLimit", "used", "remaining", "percentageUsed")] == [True, 11, 0, 110]
    loft.api.delete(f"/api/budgets/{budget['id']}").raise_for_status()
    assert loft.api.get("/api/budgets").json() == {"budgets": []}


def test_it_recovers_from_a_damaged_ledger_and_takes_new_prices_without_a_restart(scratch, loft):
    def cost():
        return loft.api.get("/api/stats/cost?period=all")

    scratch.paths.ledger.write_bytes(b"damage" * 1000)
    start(loft)
    assert (cost().status_code, "damaged" in cost().json()["error"]) == (503, True)
    scratch.paths.ledger.unlink()
    scratch.spend(5)
    scratch.catch_up()
    assert cost().json()["totalCost"] == 5
    scratch.configure('[prices."claude-haiku-4-5"]\ninput = 1\noutput = 2')
    eventually(lambda: cost().json()["totalCost"] == 2)
