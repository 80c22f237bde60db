"""Pushing goes on through whatever happens to the hub, its database, or the pusher."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentloft.core.errors import UnavailableError
from agentloft.cost_api.team import push_client
from tests.hub.team import Team
from tests.support.loft import AGENTLOFT
from tests.support.waiting import eventually

SHARES = range(900), range(600, 1500), range(1200, 2100)


@pytest.fixture
def postgres_team(tmp_path, prices, postgres):
    with Team(tmp_path, prices, postgres.new_database) as team:
        yield team


def push_until_through(machine):
    deadline = time.monotonic() + 120
    while True:
        try:
            return machine.push()
        except UnavailableError:
            assert time.monotonic() < deadline
            time.sleep(0.1)


def calls_on(hub):
    return hub.report()["totals"]["requestCount"]


def test_three_machines_push_through_restarts_and_kills(team, monkeypatch):
    """On PostgreSQL, to two processes at once."""
    first = team.hub()
    hubs = [first, team.hub("second", first.database_url)] if first.database_url else [first]
    for hub in hubs:
        hub.start()
    machines = [team.machine(f"dev-{n}", hubs[n % len(hubs)]) for n in range(3)]
    union = team.machine("union")
    for number, (machine, share) in enumerate(zip(machines, SHARES, strict=True), 1):
        for each in machine, union:
            each.work(share, output=1000 * number, session=f"session-{number}")
    monkeypatch.setattr(push_client, "MOST_CALLS", 5)
    for hub in hubs:
        hub.ready()

    with ThreadPoolExecutor() as pool:
        tallies = [pool.submit(push_until_through, machine) for machine in machines]
        for round_, hub in enumerate((hubs * 3)[:3]):
            reached = calls_on(hub)
            eventually(lambda hub=hub, reached=reached: calls_on(hub) > min(reached, 2099))
            assert round_ or not all(tally.done() for tally in tallies)
            hub.process.terminate() if round_ == 1 else hub.process.kill()
            hub.process.wait()
            hub.start().ready()
        assert [tally.result().fresh_starts for tally in tallies] == [0, 0, 0]

    expected = union.usage()["totals"]
    assert (expected["requestCount"], expected["outputTokens"]) == (2100, 4_500_000)
    for hub in hubs:
        assert [hub.report(by)["totals"] for by in ("day", "machine", "session")] == [expected] * 3


def test_the_service_pushes_by_itself_through_an_outage_a_kill_and_a_reset(team):
    hub, ada = team.hub(), team.machine("ada").work(range(5))
    service = ada.run("cost-api")
    eventually(lambda: ada.api.get("/api/health"), timeout=60)
    ada.join(hub)
    eventually(lambda: f"Cannot reach the hub at {hub.api_url}" in ada.output())
    hub.start().ready()
    eventually(lambda: hub.rows() == {"ada": 5}, timeout=45)

    service.kill()
    ada.work([5]).run("cost-api")
    eventually(lambda: hub.rows() == {"ada": 6}, timeout=45)

    hub.kill()
    for file in hub.paths.data.glob("ledger.sqlite*"):
        file.unlink()
    hub.set(database_url=team.new_database())
    assert hub.start().ready().rows() == {}
    ada.work([6])
    eventually(lambda: hub.rows() == {"ada": 7}, timeout=45)
    eventually(lambda: "The hub had lost calls" in ada.output())


def test_a_hub_outlives_a_restart_of_postgresql_and_counts_its_own_logs(postgres_team, postgres):
    hub = postgres_team.hub()
    hub.scratch.spend(2)
    hub.catch_up()
    ada = postgres_team.machine("ada", hub.start().ready()).work([10])
    eventually(lambda: hub.rows() == {"hub": 1})
    postgres.stop()
    try:
        refused = ada.cli("push", check=False)
    finally:
        postgres.start()
    assert (refused.returncode, "Cannot use the ledger in PostgreSQL" in refused.stderr) == (1, True)
    ada.push()
    assert hub.rows() == {"ada": 1, "hub": 1}


def test_commands_that_push_at_once_take_turns(plain_team):
    hub = plain_team.hub().start()
    ada = plain_team.machine("ada", hub).work(range(push_client.MOST_CALLS + 10))
    hub.ready()
    commands = [ada.spawn(AGENTLOFT, "push") for _ in range(2)]
    assert [command.wait(60) for command in commands] == [os.EX_OK] * 2
    assert sorted(ada.output().splitlines()) == [
        f"Pushed 5,010 calls to {hub.api_url}.",
        f"The hub at {hub.api_url} is up to date.",
    ]
    assert hub.rows() == {"ada": 5010}
