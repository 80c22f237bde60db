"""What a hub makes of the machines' pushes."""

import shutil

from tests.hub.team import HAIKU


def test_calls_count_once_for_the_first_to_report_them_and_corrections_follow(team, hub):
    ada, bob = team.machine("ada", hub).work(range(10)), team.machine("bob", hub).work(range(5, 20))
    assert (ada.push().recorded, bob.push().recorded, bob.push().sent) == (10, 10, 0)
    assert hub.rows() == {"ada": 10, "bob": 10}

    bob.work([5, 19], output=3000)
    assert bob.push().sent == 2
    assert hub.rows(field="outputTokens") == {"ada": 12_000, "bob": 12_000}

    ada.set(machine_name="ada-2")
    ada.work([30]).push()
    assert hub.rows() == {"ada-2": 11, "bob": 10}
    assert hub.rows("day", agentId="ada-2") == {"2026-06-10": 11}

    # A ledger that starts again numbers its calls anew.
    for file in ada.paths.data.glob("ledger.sqlite*"):
        file.unlink()
    assert ada.work([31]).push().recorded == 1
    assert hub.rows() == {"ada-2": 12, "bob": 10}

    # And one that is put back from a backup uses some numbers a second time.
    shutil.copy(bob.paths.ledger, bob.home / "backup")
    bob.work(range(40, 45), session="lost").push()
    (bob.home / ".claude/projects/p/lost.jsonl").unlink()
    shutil.copy(bob.home / "backup", bob.paths.ledger)
    bob.work([50, 51]).push()
    assert hub.rows() == {"ada-2": 12, "bob": 17}


def test_the_hub_prices_by_its_own_rates_and_reprices(team, hub):
    ada = team.machine("ada", hub)
    ada.scratch.configure(f'[prices."{HAIKU}"]\ninput = 0\noutput = 0.001')
    ada.work([1], output=1_000_000).work([2], output=1_000_000, model="home-made").push()
    assert (hub.rows(field="totalCost"), hub.report()["unpricedModels"]) == ({"ada": 5.0}, ["home-made"])
    hub.kill()
    hub.scratch.configure('[prices."home-made"]\ninput = 1\noutput = 2')
    hub.start().ready()
    assert hub.rows(field="totalCost") == {"ada": 7.0}
    assert hub.rows("day", "totalCost") == {"2026-06-10": 7.0}


def test_a_backup_and_the_machines_fill_a_new_hub(team, hub, tmp_path):
    ada, gone = team.machine("ada", hub).work(range(10)), team.machine("gone", hub).work(range(10, 14))
    ada.push(), gone.push()
    hub.api.put("/api/budgets", json={"period": "month", "limit": 70, "agentId": "gone"}).raise_for_status()
    backup = tmp_path / "backups" / "hub.sqlite"
    backup.parent.mkdir()
    hub.cli("ledger", "backup", backup)
    assert [(each.name, each.stat().st_mode & 0o777) for each in backup.parent.iterdir()] == [("hub.sqlite", 0o600)]
    written = backup.read_bytes()
    ada.set(machine_name="ada-2")
    ada.work([20]).push()

    new = team.hub("new").start().ready()
    assert "lacked calls" in ada.join(new).cli("push").stdout
    assert new.rows() == {"ada-2": 11}
    said = ada.cli("push", "--from", backup).stdout
    assert said == f"Pushed 14 calls to {new.api_url}. It already had 10 of them.\nRestored 1 budget.\n"
    assert new.report() == hub.report()
    (restored,), (original,) = (each.api.get("/api/budgets").json()["budgets"] for each in (new, hub))
    assert restored == original | {"edition": restored["edition"]}
    assert backup.read_bytes() == written

    # Put in place as a ledger, it is behind the machine, which goes back only as far as it must.
    restored = team.hub("restored", database_url="")
    shutil.copy(backup, restored.paths.ledger)
    tally = ada.join(restored.start().ready()).push()
    assert (tally.fresh_starts, tally.sent) == (1, 1)
    assert restored.report() == hub.report()
