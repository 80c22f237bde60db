"""Whatever a log or a signal holds, every reader gets through it, and what comes out can be stored and sent."""

import contextlib
import json
import random
import shutil
import sqlite3

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentloft.core.bus import decode, encode
from agentloft.core.model import Agent
from agentloft.core.presence import Presence
from agentloft.core.transcripts import Export, ListSessions, ReadEntry, ReadPage, Search
from agentloft.sources.logs import UnreadableLogError
from agentloft.sources.records import parse_record
from agentloft.sources.stores import FileStore
from agentloft.transcripts.export import export
from agentloft.transcripts.pages import read_entry, read_page
from agentloft.transcripts.session_finder import SessionFinder
from tests.faults.mutations import as_lines, mutated, places, values
from tests.sessions.writing import edits_of, files_of, search
from tests.support.live_reader import LiveReader
from tests.support.scratch_ledger import DATA

LOGS = sorted(DATA.glob("*/**/home/**/*.jsonl"))
EDITING_LOGS = [log for log in LOGS if log.is_relative_to(DATA / "edits")]
EDIT_FIELDS = "toolUseResult", "structuredPatch", "changes", "input", "arguments", "details", "result", "resultDisplay"
DATABASES = sorted(DATA.glob("recordings/**/openclaw-agent.sqlite"))
chances = st.integers().map(random.Random)
wrong_values = st.lists(values, min_size=1, max_size=8)


def install(sample, home):
    """Alone in the HOME, in its own place."""
    for folder in home.glob(".*"):
        shutil.rmtree(folder)
    (home / "loft" / "ledger.sqlite").unlink(missing_ok=True)
    target = home.joinpath(*sample.parts[len(sample.parts) - sample.parts[::-1].index("home") :])
    target.parent.mkdir(parents=True)
    return shutil.copyfile(sample, target)


def look(reader, now):
    """As the watcher and the parser do, with the bus between them."""
    agents = list(reader.look(now).values())
    assert decode(encode(reader.signals), list[Presence]) == reader.signals
    assert [each.id for each in decode(encode(agents), list[Agent])] == [each.id for each in agents]
    return agents


def read_every_way(scratch):
    scratch.catch_up()
    reader = LiveReader(0)
    with scratch.open() as ledger:
        look(reader, (ledger.database.value("SELECT min(started_at) FROM logs") or 0) / 1000 + 600)
        assert (ledger.database.value("SELECT min(min(input, output, cache_read, cost)) FROM calls") or 0) >= 0
        library = SessionFinder(reader.sources, lambda: ledger, reader.index.logs.get)
        answers = [library.listing(ListSessions("", "", "", 100)), search(library, Search("the"))]
        for session in reader.index.logs:
            with contextlib.suppress(UnreadableLogError):
                page = read_page(library, ReadPage(session))
                answers += [page, library.describe(session), export(library, Export(session))]
                answers += [read_entry(library, ReadEntry(session, entry.key)) for entry in page.entries]
                for path, file in files_of(library, session).items():
                    answers += [file, edits := edits_of(library, session, path)]
                    assert 0 < len(edits) <= file.edits
    assert msgspec.json.encode(decode(encode(answers), list))


@pytest.mark.parametrize("folder", [".claude", ".codex", ".openclaw"])
@given(data=st.data(), chance=chances, wrong=wrong_values)
def test_records_with_wrong_values(scratch, folder, data, chance, wrong):
    sample = data.draw(st.sampled_from([log for log in LOGS if folder in log.parts]))
    records = [*filter(None, map(parse_record, sample.read_bytes().splitlines()))]
    install(sample, scratch.home).write_bytes(as_lines(mutated(records, chance, wrong)))
    read_every_way(scratch)


@given(sample=st.sampled_from(EDITING_LOGS), chance=chances, wrong=wrong_values)
def test_edits_with_wrong_values(scratch, sample, chance, wrong):
    """Only the records of what was changed are spoilt, so that their calls still lead to them."""
    records = [*filter(None, map(parse_record, sample.read_bytes().splitlines()))]
    reports = [(holder, key) for holder, key in places(records) if key in EDIT_FIELDS]
    spoilt_reports = mutated([{"name": key, key: holder[key]} for holder, key in reports], chance, wrong)
    for (holder, key), report in zip(reports, spoilt_reports, strict=True):
        holder[key] = report[key]
    install(sample, scratch.home).write_bytes(as_lines(records))
    read_every_way(scratch)


@given(sample=st.sampled_from([*LOGS, *DATABASES * 5, *DATA.rglob("*.zst")]), chance=chances, junk=st.binary())
def test_damaged_bytes(scratch, sample, chance, junk):
    content = bytearray(sample.read_bytes())
    for _ in range(chance.randint(1, 20)):
        start = chance.randint(0, len(content))
        content[start : start + chance.choice([len(junk), chance.randrange(200)])] = junk
    install(sample, scratch.home).write_bytes(content)
    read_every_way(scratch)


@given(content=st.lists(st.sampled_from([b"\n", b"\r\n", b"{}", b"x" * 5000]) | st.binary()).map(b"".join))
def test_a_file_gives_the_same_lines_in_both_directions(tmp_path, content):
    (path := tmp_path / "log").write_bytes(content + b"\n")
    with FileStore(str(path)) as store:
        lines = [line for _, line in store.forward(0)]
        assert b"".join(lines) == content + b"\n"
        assert [line for _, line in store.backward(store.end())] == lines[::-1]


@pytest.mark.hypothesis
def test_signals_with_wrong_values(timeline, scratch):
    for source in "claude", "openclaw":
        agent = timeline.agent(source).appear()
        agent.prompt("Clean up")
        agent.launch("Check the totals")
        agent.tool("run", "rm -rf build")
        agent.ask_permission()
    files = [*timeline.home.glob(".claude/**/*.json"), *timeline.home.rglob("gateway.state.lock")]
    signals = [json.loads(file.read_text()) for file in files]
    databases = sorted(timeline.home.glob(".openclaw/**/*.sqlite"))

    @given(chance=chances, wrong=wrong_values)
    def check(chance, wrong):
        for file, signal in zip(files, mutated(signals, chance, wrong), strict=True):
            file.write_text(json.dumps(signal))
        with spoilt(chance.choice(databases), chance):
            look(LiveReader(timeline.now), timeline.now)
            scratch.catch_up()

    check()


@contextlib.contextmanager
def spoilt(database, chance):
    """One column of one table holds something else, as it might after an upgrade of OpenClaw."""
    with contextlib.closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        table, column = chance.choice(connection.execute(columns).fetchall())
        rows = connection.execute(f"SELECT {column}, rowid FROM {table}").fetchall()
        value = chance.choice([None, "", "a:b:c", "a:\0:c", b"\xff", -1, 1.5, 2**63 - 1])
        connection.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [value, chance.choice(rows)[1]])
        try:
            yield
        finally:
            connection.executemany(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", rows)
