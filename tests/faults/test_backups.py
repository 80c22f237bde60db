"""The ledger's file is copied, cut, replaced and restored, and nothing is lost in silence."""

import contextlib
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from agentloft.core.errors import LedgerError
from agentloft.core.spending import Budget
from agentloft.ledger.automatic_backups import automatic_backups, back_up_if_due
from agentloft.ledger.kept_budgets import set_budget
from tests.faults.checks import wait_for_problem
from tests.faults.release import RELEASED
from tests.support.scratch_ledger import ScratchLedger
from tests.support.waiting import eventually

DAY = 86400
CRASH = """import os, pathlib, sys
from tests.support.scratch_ledger import ScratchLedger
scratch = ScratchLedger(pathlib.Path.home())
held, scratch.calls = scratch.open(), int(sys.argv[1])
type(held.database).checkpoint = lambda _: None
for _ in range(200):
    scratch.spend(1, session="lately")
scratch.catch_up()
os._exit(0)"""


def calls_in(path):
    """In the file alone, as a copy of it would have them."""
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
        with contextlib.suppress(sqlite3.DatabaseError):  # it is being written
            return connection.execute("SELECT count(*) FROM calls").fetchone()[0]
        return None


def spend_and_forget(scratch, dollars):
    """Into the ledger, with no log left to read it from again."""
    log = scratch.spend(dollars)
    scratch.catch_up()
    log.unlink()


def crash_after_200_calls(scratch):
    subprocess.run([sys.executable, "-c", CRASH, "1000"], check=True, cwd=Path(__file__).parents[2])
    (scratch.home / ".claude/projects/p/lately.jsonl").unlink()
    assert log_of(scratch).stat().st_size


def log_of(scratch):
    return Path(f"{scratch.paths.ledger}-wal")


def total(scratch):
    with scratch.open() as ledger:
        ledger.database.check()
    return scratch.report().totals.total_cost


@pytest.mark.parametrize("service", ["parser", "cost-api"])
def test_a_plain_copy_becomes_whole_while_a_service_runs_and_its_stop_leaves_one_file(loft, scratch, service):
    scratch.catch_up()
    process = loft.run(service)
    eventually(log_of(scratch).exists)
    crash_after_200_calls(scratch)
    eventually(lambda: calls_in(scratch.paths.ledger) == 200)
    process.terminate()
    assert process.wait(20) == 0
    assert not log_of(scratch).exists()


def test_a_clean_stop_of_everything_leaves_one_file(loft, scratch):
    scratch.spend(1)
    up = loft.up()
    eventually(lambda: loft.ui.get("/api/sessions").json()["sessions"])
    loft.api.put("/api/budgets", json={"period": "day", "limit": 5}).raise_for_status()
    up.terminate()
    up.wait(20)
    assert [each.name for each in loft.paths.data.glob("ledger*")] == ["ledger.sqlite"]


def test_after_a_crash_its_own_log_is_applied_also_in_another_folder(scratch, tmp_path):
    spend_and_forget(scratch, 1)
    crash_after_200_calls(scratch)
    assert calls_in(scratch.paths.ledger) == 1
    assert total(ScratchLedger(shutil.copytree(scratch.home, tmp_path / "elsewhere"))) == total(scratch) == 201


@pytest.mark.parametrize("put", [shutil.copyfile, os.replace], ids=["cp", "mv"])
@pytest.mark.parametrize("kind", ["backup", "plain copy", "another ledger"])
def test_a_crashs_log_is_not_applied_to_a_file_put_in_the_ledgers_place(loft, scratch, kind, put):
    saved = scratch.home / "saved.sqlite"
    spend_and_forget(scratch, 1)
    loft.cli("ledger", "backup", saved) if kind == "backup" else shutil.copyfile(scratch.paths.ledger, saved)
    if kind == "another ledger":
        scratch.paths.ledger.unlink()
    spend_and_forget(scratch, 2)
    crash_after_200_calls(scratch)
    put(saved, scratch.paths.ledger)
    assert total(scratch) == 1


def test_a_copy_that_was_put_back_does_not_lend_its_log_to_a_later_copy_of_the_original(scratch):
    spend_and_forget(scratch, 1)
    copies = [scratch.paths.ledger.read_bytes()]
    for _ in range(3):
        spend_and_forget(scratch, 2)
        copies.append(scratch.paths.ledger.read_bytes())
    for number, later in enumerate(copies[1:], 1):
        scratch.paths.ledger.write_bytes(copies[0])
        crash_after_200_calls(scratch)
        scratch.paths.ledger.write_bytes(later)
        assert total(scratch) == 1 + 2 * number


def test_an_old_log_is_not_applied_to_a_newer_file(scratch):
    spend_and_forget(scratch, 1)
    crash_after_200_calls(scratch)
    stale = log_of(scratch).read_bytes()
    spend_and_forget(scratch, 2)
    log_of(scratch).write_bytes(stale)
    assert total(scratch) == 203


def test_a_released_ledger_keeps_the_log_of_its_last_crash(scratch):
    shutil.copyfile(RELEASED / "0.1.0/ledger.sqlite", scratch.paths.ledger)
    unmarked = f"""import os, sqlite3
connection = sqlite3.connect({str(scratch.paths.ledger)!r}, isolation_level=None)
connection.executescript("PRAGMA journal_mode = WAL; UPDATE budgets SET amount = 7; CREATE TABLE grown (a)")
os._exit(0)"""
    subprocess.run([sys.executable, "-c", unmarked], check=True)
    with scratch.open() as ledger:
        assert ledger.database.execute("SELECT DISTINCT amount FROM budgets") == [(7,)]


def test_restore_works_after_a_crash_and_keeps_all_that_it_replaces(loft, scratch):
    saved = scratch.home / "my backup?.sqlite"
    spend_and_forget(scratch, 1)
    loft.cli("ledger", "backup", saved)
    crash_after_200_calls(scratch)
    before = saved.read_bytes()
    said = loft.cli("ledger", "restore", saved).stdout
    [kept] = scratch.paths.data.glob("ledger.replaced-*.sqlite")
    assert ("Restored 1 call" in said, str(kept) in said) == (True, True)
    assert (total(scratch), saved.read_bytes(), scratch.paths.ledger.stat().st_mode & 0o777) == (1, before, 0o600)
    loft.cli("ledger", "restore", kept)
    assert total(scratch) == 201


def test_restore_changes_nothing_if_the_backup_is_no_good_or_the_ledger_is_in_use(loft, scratch):
    spend_and_forget(scratch, 1)
    whole, saved = scratch.paths.ledger.read_bytes(), scratch.home / "saved.sqlite"
    for content in b"", b"notes" * 500, whole[:20_000], whole[:8192] + bytes(8192) + whole[16384:]:
        saved.write_bytes(content)
        refused = loft.cli("ledger", "restore", saved, check=False)
        assert (refused.returncode > 0, str(saved) in refused.stderr) == (True, True)
    saved.write_bytes(whole)
    with scratch.open():
        assert "Stop agentloft first" in loft.cli("ledger", "restore", saved, check=False).stderr
    assert "the ledger itself" in loft.cli("ledger", "restore", scratch.paths.ledger, check=False).stderr
    assert [each.read_bytes() for each in scratch.paths.data.glob("ledger*")] == [whole]


@pytest.mark.parametrize("size", [0, 1, 100])
def test_a_cut_ledger_is_damaged_and_its_message_restores_it(loft, scratch, size):
    spend_and_forget(scratch, 1)
    loft.usage()
    loft.cli("budget", "set", "5")
    os.truncate(scratch.paths.ledger, size)
    refused = loft.cli("usage", check=False)
    assert (refused.returncode, "is damaged" in refused.stderr, scratch.paths.ledger.stat().st_size) == (1, True, size)
    loft.cli(*shlex.split(refused.stderr.split("`")[1])[1:])
    assert total(scratch) == 1
    assert [each["limit"] for each in json.loads(loft.cli("budget", "--json").stdout)["budgets"]] == [5]


def test_running_services_make_backups_and_notice_a_cut(loft, scratch):
    scratch.spend(1)
    loft.up()
    eventually(lambda: [each for each in automatic_backups(scratch.paths.ledger) if calls_in(each) == 1])
    os.truncate(scratch.paths.ledger, 0)
    wait_for_problem(loft, "is damaged", "ledger restore", "backups/ledger-")
    assert scratch.paths.ledger.stat().st_size == 0


@pytest.mark.parametrize("put", ["cp", "mv"])
def test_a_file_that_replaces_an_open_ledger_is_not_mixed_with_it(scratch, put):
    spend_and_forget(scratch, 1)
    saved = scratch.home / "saved.sqlite"
    shutil.copyfile(scratch.paths.ledger, saved)
    with scratch.open() as held:
        spend_and_forget(scratch, 2)
        set_budget(held.database, Budget("day", 5), ())
        subprocess.run([put, saved, scratch.paths.ledger], check=True)
        assert held.database.is_replaced()
        if put == "mv":
            assert total(scratch) == 1
        else:
            for use in scratch.open, held.database.checkpoint, lambda: set_budget(held.database, Budget("day", 6), ()):
                with pytest.raises(LedgerError, match="overwritten while in use"):
                    use()
    assert total(scratch) == 1


def test_backups_rotate_and_keep_the_one_with_the_most_history(scratch):
    def back_up(at):
        with scratch.open() as ledger:
            assert back_up_if_due(ledger.database, at) is None
        return [calls_in(each) for each in automatic_backups(scratch.paths.ledger)]

    start = time.time() // DAY * DAY
    assert back_up(start) == []
    empty = scratch.paths.ledger.read_bytes()
    for _ in range(20):
        spend_and_forget(scratch, 1)
    assert back_up(start) == [20]
    spend_and_forget(scratch, 1)
    assert back_up(start + 3600) == [20]
    assert back_up(start + DAY) == back_up(start + 2 * DAY) == [20, 21]
    scratch.paths.ledger.write_bytes(empty)
    for day in range(3, 9):
        spend_and_forget(scratch, 1)
        kept = back_up(start + day * DAY)
    assert kept == [21, 4, 5, 6]
    with scratch.open() as ledger:
        set_budget(ledger.database, Budget("day", 5), ())
    assert back_up(start)[-1] == 6
    assert {each.stat().st_mode & 0o777 for each in automatic_backups(scratch.paths.ledger)} == {0o600}


def test_a_ledger_that_is_gone_is_told_of_and_its_last_backup_outlasts_the_new_ones(loft, scratch):
    spend_and_forget(scratch, 1)
    loft.cli("budget", "set", "20")
    scratch.paths.ledger.unlink()
    for limit in 1, 2, 3:
        spend_and_forget(scratch, 5)
        notice = loft.cli("budget", "set", limit).stderr
    assert "The ledger was missing" in notice
    assert "The ledger was missing" in loft.cli("doctor", check=False).stdout
    up = loft.up()
    wait_for_problem(loft, "The ledger was missing")
    up.terminate()
    up.wait(20)

    loft.cli(*shlex.split(notice.split("`")[1])[1:])
    done = loft.cli("budget", "--json")
    assert ([each["limit"] for each in json.loads(done.stdout)["budgets"]], total(scratch), done.stderr) == (
        [20],
        1,
        "",
    )


def test_a_damaged_backup_is_not_the_one_recommended(loft, scratch):
    for limit in 1, 2:
        loft.cli("budget", "set", limit)
    older, newer = automatic_backups(scratch.paths.ledger)
    for file in newer, scratch.paths.ledger:
        os.truncate(file, 0)
    assert str(older) in loft.cli("usage", check=False).stderr


def test_a_backup_that_cannot_be_made_is_named_and_stops_nothing(loft, scratch):
    scratch.spend(1)
    (scratch.paths.data / "backups").touch()
    done = loft.cli("usage")
    assert ("$1.00" in done.stdout, "No automatic backup" in done.stderr) == (True, True)
