"""A connection that is kept open reads what a new one would, and is in no agent's way."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys
import threading

import pytest

from agentloft.sources.database_connections import kept_open
from agentloft.sources.databases import database_stamp, query
from agentloft.sources.logs import UnreadableLogError

# Fails if any other process has a lock on the -shm file.
LOCKER = "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'r+b'), fcntl.LOCK_EX | fcntl.LOCK_NB)"


@contextlib.contextmanager
def agents_database(path, first=1):
    with contextlib.closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as writer:
        writer.executescript(f"PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT {first} n; CREATE TABLE secret (s)")
        yield writer


def test_a_kept_connection_sees_new_rows_and_holds_up_no_checkpoint(tmp_path):
    with agents_database(path := str(tmp_path / "a.db")) as writer, kept_open() as kept:
        assert query(path, "SELECT n FROM t") == [(1,)]
        writer.execute("UPDATE t SET n = 2")
        is_busy, *_ = writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        assert (is_busy, query(path, "SELECT n FROM t"), len(kept)) == (0, [(2,)], 1)
    assert not kept


def test_a_kept_connection_is_not_used_for_other_tables_or_another_file(tmp_path):
    (folder := tmp_path / "agent").mkdir()
    with agents_database(path := str(folder / "a.db")), kept_open():
        assert query(path, "SELECT s FROM secret") == []
        with pytest.raises(UnreadableLogError, match="prohibited"):
            query(path, "SELECT s FROM secret", tables=frozenset("t"))
        shutil.rmtree(folder)
        folder.mkdir()
        with agents_database(path, first=7):
            assert query(path, "SELECT n FROM t") == [(7,)]


def test_a_look_at_the_stamp_drops_none_of_sqlites_locks(tmp_path, monkeypatch):
    monkeypatch.setattr("agentloft.sources.folders.STAMP_STEP_NANOSECONDS", 0)
    with agents_database(path := str(tmp_path / "a.db")), kept_open():
        query(path, "SELECT n FROM t")
        (other := threading.Thread(target=database_stamp, args=[path])).start()
        other.join()
        locker = subprocess.run([sys.executable, "-c", LOCKER, f"{path}-shm"], capture_output=True, check=False)
    assert b"BlockingIOError" in locker.stderr
