"""Budgets against a clock that the test holds, and their command."""

import json
import time
from datetime import UTC

import pytest

from agentloft.core.spending import Budget
from agentloft.ledger.budgets import Asker, budget_statuses, claim_crossings, set_budget, tightest_budget
from agentloft.ledger.filters import find_scope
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
        return [threshold for threshold, _ in ask(claim_crossings, at, UTC)]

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
    crossings = ask(claim_crossings, NOON, UTC)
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
        ("set 2,50", "'2,50' is not an amount"),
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
