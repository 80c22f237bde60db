"""A hub follows its machines' corrections, and nothing older undoes them."""

import contextlib
import shutil
import sqlite3

import pytest

from agentloft.core.installation import machine_id
from agentloft.cost_api.team import push_client
from agentloft.ledger.postgres import WORDS, PostgresDatabase
from agentloft.ledger.schema import STEPS, apply_steps
from tests.cost.test_closing_totals import closing, turn
from tests.cost.test_corrections import before_the_fix
from tests.faults.release import RELEASED
from tests.hub.team import HAIKU
from tests.support.old_readers import INVENTED
from tests.support.scratch_ledger import SONNET


def outputs(hub, by="model"):
    return hub.rows(by, "outputTokens")


def test_smaller_counts_and_withdrawals_arrive_and_an_old_backup_undoes_neither(team, hub, monkeypatch):
    ada = team.machine("ada", hub)
    with before_the_fix():
        ada.work(range(5)).push()
    assert outputs(hub) == {HAIKU: 10_000, INVENTED: 5000}
    shutil.copy(ada.paths.ledger, backup := ada.home / "backup")
    ada.catch_up()
    monkeypatch.setattr(push_client, "MOST_CALLS", 3)
    count = ada.push()
    assert (count.sent, count.withdrawn, outputs(hub)) == (5, 5, {HAIKU: 5000})
    ada.cli("push", "--from", str(backup))
    for by, key in ("model", HAIKU), ("machine", "ada"), ("project", "shop"), ("day", "2026-06-10"):
        assert outputs(hub, by) == {key: 5000}


def test_a_call_goes_only_when_no_machine_has_it(team, hub):
    ada, bob = (team.machine(name, hub).work([1], session="both") for name in ("ada", "bob"))
    assert (ada.push().recorded, bob.push().recorded, hub.rows()) == (1, 0, {"ada": 1})
    ada.cli("ledger", "forget", "both")
    assert "Withdrew 1 call" in ada.cli("push").stdout
    assert hub.rows() == {"bob": 1}
    bob.cli("ledger", "forget", "both")
    bob.push()
    assert hub.rows() == {}


def test_a_hub_forgets_a_machines_session_for_good(team, hub):
    ada = team.machine("ada", hub)
    ada.work([1], session="junk").work([2]).push()
    hub.cli("ledger", "forget", "junk")
    ada.work([1, 3], output=2000, session="junk").push()
    assert outputs(hub, "session") == {"ada": 1000}


def test_the_unlogged_part_arrives_and_shrinks(team, hub):
    ada = team.machine("ada", hub)
    logs = {"one": [turn(1, 1), closing({SONNET: 430})], "one/subagents/agent-a": [turn(2, 5, 300, isSidechain=True)]}
    for (name, rows), part in zip(logs.items(), (330, 30), strict=True):
        ada.scratch.claude(name, *rows)
        ada.catch_up()
        ada.push()
        for by in "machine", "day", "session":
            totals = hub.report(by)["totals"]
            assert (totals["inputTokens"], totals["unlogged"]["inputTokens"]) == (430, part)


def test_a_copied_ledger_leaves_its_history_with_the_first_machine(team, hub):
    ada, bob = team.machine("ada", hub), team.machine("bob", hub)
    with before_the_fix():
        ada.work([1]).push()
    assert machine_id(ada.paths) != machine_id(bob.paths)
    shutil.copy(ada.paths.ledger, bob.paths.ledger)
    shutil.copytree(ada.home / ".claude", bob.home / ".claude")
    bob.work([2], output=30).push()
    assert ada.work([3], output=500).push().fresh_starts == 0
    assert outputs(hub, "machine") == {"ada": 1500, "bob": 30}


def test_a_released_backup_fills_a_hub_and_is_not_changed(team, hub):
    ada = team.machine("ada", hub)
    shutil.copyfile(released := RELEASED / "0.1.0" / "ledger.sqlite", backup := ada.home / "backup")
    ada.cli("push", "--from", str(backup))
    assert backup.read_bytes() == released.read_bytes()
    shutil.copyfile(released, ada.paths.ledger)
    assert hub.report("session")["totals"] == ada.usage()["totals"]


@pytest.mark.parametrize("new_database", ["postgres"], indirect=True)
def test_a_released_hub_in_postgresql_opens_whole(team):
    hub, released = team.hub(), RELEASED / "0.1.0" / "ledger.sqlite"
    with (
        contextlib.closing(PostgresDatabase(hub.database_url)) as database,
        contextlib.closing(sqlite3.connect(f"{released.as_uri()}?immutable=1", uri=True)) as old,
        database.transaction(),
    ):
        apply_steps(database, STEPS[:1], WORDS)
        database.execute("CREATE TABLE agentloft_steps AS SELECT 1 AS step")
        for table in "machines", "threads", "calls", "rollup", "priced_models":
            rows = old.execute(f"SELECT * FROM {table}")
            database.insert(table, [column[0] for column in rows.description], rows)
    ada = team.machine("ada", hub.start().ready())
    shutil.copyfile(released, ada.paths.ledger)
    assert hub.report("session")["totals"] == ada.usage()["totals"]
    ada.work([1]).push()
    assert hub.report("session")["totals"] == ada.usage()["totals"]
