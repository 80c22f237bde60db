"""The ledger loses nothing: not to deleted logs, other writers, upgrades or damage."""

import sqlite3
from contextlib import closing

import pytest

from agentloft.core.errors import InputError, LedgerError
from agentloft.ingest.catch_up import unread
from agentloft.ingest.listing import find_logs
from agentloft.ingest.workers import read_here
from agentloft.ledger import database as databases
from agentloft.ledger.batches import record_batches
from agentloft.ledger.database import SqliteDatabase
from agentloft.ledger.filters import session_meant
from agentloft.ledger.periods import Span
from agentloft.ledger.revisions import latest_revision
from agentloft.ledger.rollup import roll_up
from agentloft.ledger.schema import STEPS, migrate
from agentloft.ledger.short_ids import short_id
from agentloft.sources.registry import load_sources
from tests.support.scratch_ledger import DATA, NOON, response


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_it_outlives_the_logs_and_can_still_reprice_them(scratch):
    log = scratch.spend(5)
    scratch.catch_up()
    log.unlink()
    assert scratch.rows("session") == {"one": 5}
    scratch.configure('[prices."claude-haiku-4-5"]\ninput = 1\noutput = 2')
    assert scratch.rows("session") == {"one": 2}
    scratch.paths.config.unlink()
    assert scratch.rows("session") == {"one": 5}


def test_only_new_and_corrected_calls_raise_the_revision(scratch):
    def revision():
        scratch.catch_up()
        with scratch.open() as ledger:
            return latest_revision(ledger.database)

    log = scratch.claude("one", response(1, output_tokens=2))
    assert revision() == 1
    log.write_bytes(log.read_bytes())
    assert revision() == 1
    scratch.claude("one", response(1, output_tokens=50))
    assert revision() == 2


def test_a_batch_is_refused_once_another_process_has_moved_its_cursor(scratch):
    log, sources = scratch.spend(1), load_sources()
    with scratch.open() as ledger:
        stale = [
            reading.batch for reading in read_here(sources, unread(ledger, sources, find_logs(sources.values())[0]))
        ]
        scratch.spend(2)
        scratch.catch_up()
        assert record_batches(ledger, stale) == {str(log)}
    assert scratch.rows("session") == {"one": 3}


def test_a_span_is_exact_to_the_millisecond(scratch):
    for dollars, offset in (1, 99.999), (2, 100), (4, 2000), (8, 4000):
        scratch.spend(dollars, NOON + offset)
    spans = {(100, 4000): 6, (100, 100.001): 2, (0, 100): 1, (2000.001, 4000.001): 8}
    for (start, end), dollars in spans.items():
        assert scratch.report(span=Span(NOON + start, NOON + end)).totals.total_cost == dollars


def test_a_migration_keeps_every_row_and_makes_a_backup_first(scratch):
    scratch.spend(1)
    scratch.catch_up()
    with closing(SqliteDatabase(scratch.paths.ledger)) as database:
        migrate(database, (*STEPS, "ALTER TABLE calls ADD COLUMN later TEXT"))
    (backup,) = scratch.paths.data.glob("*.backup")
    assert sql(scratch.paths.ledger, "SELECT output, later FROM calls") == [(200_000, None)]
    assert sql(backup, "SELECT output, user_version FROM calls, pragma_user_version") == [(200_000, len(STEPS))]


def test_a_failed_migration_changes_nothing(scratch):
    scratch.spend(1)
    scratch.catch_up()
    with closing(SqliteDatabase(scratch.paths.ledger)) as database, pytest.raises(LedgerError):
        migrate(database, (*STEPS, "DELETE FROM rollup;\nNOT SQL"))
    assert scratch.rows("session") == {"one": 1}


def _newer(path):
    sql(path, "PRAGMA user_version = 999")


def _overwritten(path):
    path.write_bytes(b"not a database" * 1000)


def _cut_short(path):
    path.write_bytes(path.read_bytes()[:20_000])


def _foreign(path):
    path.unlink()
    sql(path, "CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("harm", "words"),
    [(_newer, "Upgrade agentloft"), (_overwritten, "damaged"), (_cut_short, "damaged"), (_foreign, "other database")],
)
def test_a_newer_or_damaged_ledger_is_refused_and_left_alone(scratch, harm, words):
    scratch.spend(1)
    scratch.catch_up()
    harm(scratch.paths.ledger)
    before = scratch.paths.ledger.read_bytes()
    with pytest.raises(LedgerError, match=words):
        scratch.catch_up()
    assert scratch.paths.ledger.read_bytes() == before


def test_a_locked_ledger_is_explained_and_caught_up_later(scratch, monkeypatch):
    monkeypatch.setattr(databases, "LOCK_PATIENCE", 0.05)
    scratch.catch_up()
    scratch.spend(1)
    with closing(sqlite3.connect(scratch.paths.ledger, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(LedgerError, match="has it locked"):
            scratch.catch_up()
    assert scratch.rows("session") == {"one": 1}


def test_a_name_that_begins_with_a_time_is_known_by_its_random_end():
    assert short_id("ses_d3c6067e0ffe9hWUZDhQLOmW0c") == "hQLOmW0c"


def test_a_session_is_found_by_the_short_id_that_tables_show(scratch):
    first, twin = (f"414c1ef3-0000-4000-8000-00000000000{number}" for number in (1, 2))
    timed = "0199aaaa-0000-7000-8000-0000cafe0123"
    for session in first, timed:
        scratch.spend(1, session=session)

    def found(name):
        scratch.catch_up()
        with scratch.open() as ledger:
            return session_meant(ledger.database, ["claude"], name)

    assert [found(name) for name in ("414c1ef3", "claude:cafe0123", "0199aaaa")] == [first, timed, "0199aaaa"]
    scratch.spend(1, session=twin)
    with pytest.raises(InputError, match=f"{first}, {twin}"):
        found("414c1ef3")


def test_new_calls_are_rolled_up_as_sql_would_do_it(scratch):
    for folder in DATA.glob("cases/*/home"):
        scratch.copy_in(folder.parent)
    scratch.spend(1, model="unlisted")
    scratch.catch_up()
    with scratch.open() as ledger:
        database = ledger.database
        kept = database.execute("SELECT * FROM rollup")
        database.execute("DELETE FROM rollup")
        roll_up(database, "1 = 1", [])
        assert database.execute("SELECT * FROM rollup") == kept
        assert all(database.value(f"SELECT sum({name}) FROM rollup") for name in ("floors", "unpriced", "requests"))
