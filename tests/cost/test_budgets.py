"""Budgets against a clock that the test holds, and their command."""

import json
import time
from datetime import UTC

import pytest
from prometheus_client.parser import text_string_to_metric_families

from agentloft.core.spending import Budget
from agentloft.cost_api.metrics import metrics_page
from agentloft.ledger.budget_crossings import claim_crossings
from agentloft.ledger.budgets import Asker, budget_statuses, tightest_budget, watched_statuses
from agentloft.ledger.filters import find_scope
from agentloft.ledger.kept_budgets import set_budget
from agentloft.ledger.masks import Mask
from tests.support.scratch_ledger import NOON, filters_of

SOURCES = "claude", "codex", "openclaw"
DAY = 86400


@pytest.fixture
def ask(scratch):
    """Calls a function with the database of a newly opened ledger."""

    def ask(function, *arguments):
        scratch.catch_up()
        with scratch.open() as ledger:
            return function(ledger.database, *arguments)

    return ask


def crossings_at(database, now):
    return claim_crossings(database, [*watched_statuses(database, now, UTC)])


def test_a_budget_says_when_it_will_run_out(scratch, ask):
    scratch.spend(100, NOON - DAY)
    scratch.spend(4, NOON - 7200)
    scratch.spend(1, NOON - 600)
    for budget in Budget("day", 10), Budget("week", 100), Budget("month", 5000):
        ask(set_budget, budget, SOURCES)
    day, week, month = ask(budget_statuses, NOON, UTC)
    assert (day.used, day.remaining, day.percentage_used, day.burn_rate) == (5, 5, 50, 2)
    assert (day.runs_out_at.timestamp(), day.resets_at.timestamp()) == (NOON + 2.5 * 3600, NOON + DAY / 2)
    assert (week.used, week.remaining, week.runs_out_at, str(week.resets_at.date())) == (105, 0, None, "2026-06-15")
    assert (month.runs_out_at, str(month.resets_at.date())) == (None, "2026-07-01")


def test_each_threshold_is_crossed_once_per_period(scratch, ask):
    def crossed(dollars, at=NOON):
        scratch.spend(dollars, at)
        return [threshold for threshold, _ in ask(crossings_at, at)]

    ask(set_budget, Budget("day", 10), SOURCES)
    assert [crossed(dollars) for dollars in (7.99, 0.01, 1, 1, 1)] == [[], [80], [], [100], []]
    ask(set_budget, Budget("day", 10), SOURCES)
    assert crossed(1) == []
    ask(set_budget, Budget("day", 15), SOURCES)
    assert crossed(1) == [80]
    assert crossed(20, NOON + DAY) == [80, 100]


def test_a_session_budget_watches_each_active_session(scratch, ask):
    ask(set_budget, Budget("session", 5), SOURCES)
    scratch.spend(50, NOON - DAY, "over-long-ago")
    scratch.spend(3, NOON - DAY, "a")
    scratch.spend(1, NOON, "a")
    scratch.spend(6, NOON, "b")
    crossings = ask(crossings_at, NOON)
    assert sorted((status.session, threshold) for threshold, status in crossings) == [("a", 80), ("b", 80), ("b", 100)]
    assert [status.session for status in ask(budget_statuses, NOON, UTC)] == ["b"]


@pytest.mark.parametrize(
    ("asker", "limit"),
    [
        ({}, 100),
        ({"agent_id": "dev"}, 100),
        ({"agent_id": "dev/claude"}, 50),
        ({"agent_id": "dev/codex"}, 1),
        ({"project": "shop"}, 20),
        ({"session": "claude:one"}, 20),
        ({"session": "two"}, 30),
    ],
)
def test_the_tightest_budget_that_applies_answers(scratch, ask, asker, limit):
    scratch.configure('machine_name = "dev"')
    scratch.spend(5)
    scratch.spend(5, session="two", project="blog")
    narrow = Budget("week", 50, "dev/claude"), Budget("day", 1, "dev/codex"), Budget("day", 20, project="shop")
    for budget in Budget("month", 100), Budget("session", 30), *narrow:
        ask(set_budget, budget, SOURCES)
    assert (
        ask(
            lambda database: tightest_budget(
                database, Asker.of(find_scope(database, SOURCES, filters_of(**asker))), NOON, UTC
            )
        ).limit
        == limit
    )


@pytest.mark.parametrize("typed", ["Shop", "shop/", "~/shop", "/home/dev/shop/", "/home/dev"])
def test_a_budget_that_was_stored_as_typed_fires_once_its_project_appears(scratch, ask, typed):
    ask(lambda database: database.execute("INSERT INTO budgets VALUES ('old', 'day', '', '', '', ?, 5)", [typed]))
    (before,) = ask(budget_statuses, NOON, UTC)
    assert (before.matches_nothing, "/" in before.project) == (True, False)
    scratch.spend(4)
    ((threshold, after),) = ask(crossings_at, NOON)
    assert (threshold, after.project, after.used, after.matches_nothing) == (80, "shop", 4, False)
    assert ask(tightest_budget, Asker(projects=("shop",)), NOON).id == "old"
    assert ask(tightest_budget, Asker(projects=("blog",)), NOON) is None


@pytest.mark.parametrize("has_calls", [True, False])
def test_two_spellings_of_a_project_are_one_budget(scratch, ask, has_calls):
    scratch.spend(4, project="shop" if has_calls else "blog")
    spellings = enumerate(["Shop", "shop/", "~/shop", "shop"], 1)
    replaced = [ask(set_budget, Budget("day", limit, project=typed), SOURCES)[1] for limit, typed in spellings]
    assert replaced == [[], [1], [2], [3]]
    assert len(ask(crossings_at, NOON)) == 2 * has_calls
    assert ask(set_budget, Budget("day", 4, project="~/SHOP"), SOURCES)[1] == []
    assert (len(ask(budget_statuses, NOON)), ask(crossings_at, NOON)) == (1, [])


def test_a_folder_stands_for_all_of_its_projects_in_a_budget_and_in_a_question(scratch, ask):
    scratch.spend(1, project="acme/api")
    ask(set_budget, Budget("day", 50, project="/home/dev/acme"), SOURCES)
    scratch.spend(2, session="two", project="acme/web")
    scratch.spend(4, session="three", project="blog")
    ask(set_budget, Budget("day", 10, project="WEB"), SOURCES)
    assert [(each.project, each.used) for each in ask(budget_statuses, NOON, UTC)] == [("api, web", 3), ("web", 2)]
    asker = Asker.of(ask(find_scope, SOURCES, filters_of(project="/home/dev/acme")))
    assert ask(tightest_budget, asker, NOON, UTC).limit == 10


def test_a_parent_folder_is_not_the_one_project_that_it_holds_so_far(scratch, ask):
    scratch.spend(1, project="acme/shop")
    places = "shop", "/home/dev/acme", "/home/dev", "/home/dev/acme/", "/home/dev/acme/shop"
    replaced = [ask(set_budget, Budget("day", n, project=typed), SOURCES)[1] for n, typed in enumerate(places, 1)]
    assert replaced == [[], [], [], [2], [1]]


def test_the_command_takes_a_folder_below_the_present_one(scratch, loft, monkeypatch):
    scratch.spend(1, time.time(), project=f"../..{loft.home}/acme/shop")
    monkeypatch.chdir(loft.home)
    assert f"for {loft.home}/acme (shop)" in loft.cli("budget", "set", "5", "--project", "./acme").stdout


def test_each_budget_has_its_gauges_and_one_that_matches_nothing_says_so(scratch, ask):
    scratch.spend(1)
    places = "shop", "~/a/next", "~/b/next"
    ids = [ask(set_budget, Budget("day", n, project=typed), SOURCES)[0].id for n, typed in enumerate(places, 1)]
    gauges = {
        family.name: {each.labels.get("project"): each.value for each in family.samples}
        for family in text_string_to_metric_families(ask(metrics_page, Mask()).body.decode())
    }
    assert gauges["agentloft_budget_limit_dollars"] == {"shop": 1, f"next {ids[1]}": 2, f"next {ids[2]}": 3}
    assert gauges["agentloft_budget_matches_nothing"] == {"shop": 0, f"next {ids[1]}": 1, f"next {ids[2]}": 1}


def test_the_command_takes_values_as_typed_and_says_what_it_did(scratch, loft):
    scratch.claude("one", {"type": "user", "message": {"role": "user", "content": "Fix the cart"}, "cwd": "/shop"})
    scratch.spend(3, time.time())
    first = loft.cli("budget", "set", "20", "USD", "--per", "Monthly", "--source", "Claude").stdout
    assert ("$20.00 a month for */claude" in first, "$3.00 used" in first) == (True, True)
    second = loft.cli("budget", "set", "20,50", "--per", "month", "--agent", "*/CLAUDE").stdout
    assert second.startswith("Replaced the budget of $20.00 a month.")
    loft.cli("budget", "set", "5", "--per", "session", "--agent", "Test-Machine", "--source", "claude")
    loft.cli("budget", "set", "5", "--project", "shpo")
    listed = loft.cli("budget").stdout
    assert "by session one “Fix the cart”" in listed
    assert listed.count("Matches no call so far") == 1
    assert "project shpo matches no call so far" in loft.cli("doctor", check=False).stdout


def test_set_list_and_remove(scratch, loft):
    for _ in range(2):
        scratch.spend(150, time.time())
    assert "$300.00 used (25%), $900.00 left" in loft.cli("budget", "set", "$1,200", "--per", "month").stdout
    assert "Known ones: shop" in loft.cli("budget", "set", "5", "--project", "shpo").stderr
    loft.cli("budget", "set", "250", "--per", "month")
    listed = json.loads(loft.cli("budget", "list", "--json").stdout)["budgets"]
    assert [(each["period"], each["limit"], each["project"]) for each in listed] == [
        ("day", 5, "shpo"),
        ("month", 250, None),
    ]
    assert "$5.00 a day for project shpo" in loft.cli("budget", "remove", listed[0]["id"]).stdout
    shown = loft.cli("budget").stdout
    assert "$50.00 over" in shown
    assert "shpo" not in shown


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("set 20 EUR", "not in US dollars"),
        ("set 20 30", "more than one amount"),
        ("set 5 --projet shop", "no option --projet"),
        ("set 5 --project a --project b", "takes one --project"),
        ("set 5 --agent a --agent b", "takes one --agent"),
        ("set -5", "'-5' is not an amount"),
        ("set 0", "above 0"),
        ("set 5 --agent nobody", "Known ones: test-machine"),
        ("remove abc", "no budget 'abc'"),
    ],
)
def test_bad_input_is_named(scratch, loft, arguments, words):
    done = loft.cli("budget", *arguments.split(), check=False)
    assert done.returncode
    assert words in done.stderr
