"""The index's file: what it keeps, what it forgets, and that nothing depends on it."""

import contextlib
import json
import os
import random
import sqlite3
import stat
from pathlib import Path

import pytest

from agentloft.search import index, index_file, indexer
from agentloft.search.index import Index
from agentloft.search.index_file import UnusableIndexError
from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.claude.source import Claude
from agentloft.sources.source import Source
from tests.search.library import hits, stored
from tests.sessions.writing import Clock, converse

# Its letters occur nowhere else, so the tables' own compression cannot hide them.
SECRET = "鑰匙圈"


def session(home, topic="step", turns=3, hours_ago=24):
    return converse(ClaudeImitation(home, "/shop", clock=Clock(hours_ago)), turns, topic)


def log_of(home, agent):
    return next(home.glob(f".claude/projects/*/{agent.session_id}.jsonl"))


def test_what_is_indexed_is_found_without_opening_a_log(agent, library, monkeypatch):
    converse(agent, 2, "coupon")
    library.update()
    converse(agent, 1, "voucher")
    assert library.unindexed() is not None
    library.update()
    assert library.unindexed() is None
    searcher = library.searcher()
    monkeypatch.setattr(type(searcher.finder.sources[agent.source]), "open_whole", None)
    assert [len(hits(searcher, text, session=agent.id)) for text in ("coupon", "voucher", "none")] == [4, 2, 0]


def test_a_log_that_grows_is_not_indexed_again_from_its_start(agent, library):
    def numbers():
        with library.file.reading() as database:
            return {name: each.number for name, each in Index(database).coverage().items()}

    converse(agent, 2)
    library.update()
    before = numbers()
    converse(agent, 1)
    library.update()
    assert numbers() == before


def test_the_newest_logs_are_indexed_first(home, library):
    agents = {hours: session(home) for hours in (5, 1, 9)}
    for hours, agent in agents.items():
        os.utime(log_of(home, agent), (0, Clock(hours)()))
    library.update()
    with library.file.reading() as database:
        covered = Index(database).coverage()
    assert sorted(agents, key=lambda hours: covered[agents[hours].id].number) == [1, 5, 9]


def test_only_the_user_can_read_it(home, library):
    session(home)
    usual = os.umask(0)
    try:
        library.update()
        with library.file.reading():
            modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (home / "loft").glob("search*")}
    finally:
        os.umask(usual)
    assert modes == {f"search.sqlite{suffix}": 0o600 for suffix in ("", "-wal", "-shm", "-seal")}


def scrub(path):
    path.write_text(path.read_text().replace(SECRET, "***").replace(json.dumps(SECRET)[1:-1], "***"))


@pytest.mark.parametrize("remove", [Path.unlink, scrub])
def test_text_that_left_the_logs_is_not_found_and_then_leaves_no_byte(home, library, remove):
    kept, secret = session(home, "kept"), session(home, SECRET)
    library.update()
    assert SECRET[1:].encode() in stored(home / "loft")
    remove(log_of(home, secret))
    assert library.hits(SECRET) == []
    library.update()
    assert SECRET[1:].encode() not in stored(home / "loft")
    with library.file.reading() as database:
        assert database.execute("SELECT count(*) FROM chunks").fetchone() == (1 + (remove is scrub),)
        assert [Index(database).likely_chunks(text) for text in (SECRET, SECRET[0])] == [[], []]
    assert {each for each, _ in library.hits("kept")} == {kept.id}


def test_a_deleted_log_is_not_found_even_before_the_next_listing(home, library):
    agent = session(home)
    library.update()
    searcher = library.searcher()
    log_of(home, agent).unlink()
    assert hits(searcher, "step") == []


def test_erasing_counts_as_the_work_of_rewriting_the_whole_file(home, library):
    session(home, turns=60)
    small = session(home, turns=1)
    library.update()
    log_of(home, small).unlink()
    assert library.unindexed() == library.file.path.stat().st_size


def test_text_that_a_killed_writer_had_yet_to_erase_is_erased_by_the_next(home, library):
    agent = session(home, SECRET)
    library.update()
    log_of(home, agent).unlink()
    with library.file.writing() as database:
        Index(database).drop(Index(database).coverage()[agent.id].number)
        database.commit()
    assert library.unindexed() is not None
    library.update()
    assert SECRET[1:].encode() not in stored(home / "loft")


def test_it_gives_way_on_a_disk_that_is_nearly_full(home, library, monkeypatch):
    session(home)
    library.update()
    monkeypatch.setattr(index_file, "LEAST_FREE_BYTES", 2**62)
    with pytest.raises(UnusableIndexError, match="No space left"):
        library.update()
    assert stored(home / "loft") == b""
    assert len(library.hits("did step")) == 3


def test_a_newer_reader_has_its_logs_indexed_again(home, library, monkeypatch):
    session(home)
    library.update()
    monkeypatch.setattr(Claude, "reader_version", Claude.reader_version + 1)
    assert library.unindexed() > 0
    assert len(library.hits("did step")) == 3


def overwrite(path, start, size):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(random.Random(1).randbytes(size))


def alter(sql):
    def damage(path):
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            database.execute(sql)

    return damage


def unnoticed(damage):
    """As if a writer had been killed before it, or the disk itself had done it."""
    return lambda path: (damage(path), Path(f"{path}-seal").unlink())


DAMAGE = {
    "deleted": Path.unlink,
    "emptied": lambda path: path.write_bytes(b""),
    "a few bytes": lambda path: overwrite(path, path.stat().st_size - 300, 200),
    "rows gone": alter("DELETE FROM triples_data WHERE id > 10"),
    "cut": unnoticed(lambda path: os.truncate(path, path.stat().st_size // 2)),
    "no database": unnoticed(lambda path: overwrite(path, 0, 5000)),
    "pages": unnoticed(lambda path: overwrite(path, 8192, path.stat().st_size - 8192)),
    "chunks": unnoticed(alter("UPDATE chunks SET entries = substr(entries, 1, 20)")),
    "chunks gone": unnoticed(alter("DELETE FROM chunks")),
    "coverage": unnoticed(alter("UPDATE logs SET coverage = 'x'")),
    "a table": unnoticed(alter("DROP TABLE triples")),
    "another version": unnoticed(alter("PRAGMA user_version = 99")),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damage_loses_no_hit_and_the_index_is_built_again(home, library, monkeypatch, damage):
    monkeypatch.setattr(index, "CHUNK_CHARACTERS", 100)
    agent = session(home, turns=60)
    expected = library.hits("did step", session=agent.id)
    library.update()
    damage(library.file.path)
    assert library.hits("did step", session=agent.id) == expected
    assert library.unindexed() > 0
    library.update()
    assert library.unindexed() is None
    assert library.hits("did step", session=agent.id) == expected


def test_a_fault_in_one_log_keeps_only_that_one_out(home, library, monkeypatch):
    good, bad = session(home), session(home)

    def open_whole(self, log):
        return 1 / 0 if log.id == bad.id else self.open(log)

    with monkeypatch.context() as patch:
        patch.setattr(Source, "open_whole", open_whole)
        library.update()
        assert {each for each, _ in library.hits("step")} == {good.id}
    assert {each for each, _ in library.hits("step")} == {good.id, bad.id}


def test_an_update_that_is_cut_short_keeps_what_it_has_done(home, library, monkeypatch):
    first, second = session(home), session(home)
    os.utime(log_of(home, second), (0, 0))

    def open_whole(self, log):
        if log.id == second.id:
            raise KeyboardInterrupt
        return self.open(log)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(indexer, "SECONDS_PER_COMMIT", 0)
        patch.setattr(Source, "open_whole", open_whole)
        library.update()
    assert library.unindexed() == log_of(home, second).stat().st_size
    assert {each for each, _ in library.hits("step")} == {first.id, second.id}
