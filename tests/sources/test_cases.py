"""What each hard case says of its sessions: their titles, transcripts, search results and statuses."""

import contextlib
import json
from datetime import datetime

import pytest

from agentloft.core.transcripts import Export, ListSessions, Search
from agentloft.sources.fake_process import FakeProcess
from agentloft.transcripts.export import export
from tests.sessions.writing import finder_of, search
from tests.support.live_reader import LiveReader, seen
from tests.support.scratch_ledger import DATA


def each_case_with(key):
    cases = sorted(path.parent for path in DATA.glob("cases/*/expected.json") if key in json.loads(path.read_text()))
    assert cases
    return pytest.mark.parametrize("case", cases, ids=lambda path: path.name)


@pytest.fixture
def finder(scratch, case):
    scratch.copy_in(case)
    with finder_of(scratch.home) as caught_up:
        yield caught_up()


def expected_of(case, key):
    return json.loads((case / "expected.json").read_text())[key]


def sessions_of(finder):
    return {session.id.partition(":")[2]: session for session in finder.listing(ListSessions()).sessions}


@each_case_with("sessions")
def test_its_titles(finder, case):
    sessions = sessions_of(finder)
    for name, expected in expected_of(case, "sessions").items():
        if expected is None:
            assert name not in sessions
            continue
        assert expected.keys() <= {"title", "title_lacks"}
        assert expected.get("title", "") in sessions[name].title
        assert "title_lacks" not in expected or expected["title_lacks"] not in sessions[name].title


@each_case_with("transcript")
def test_its_exports(finder, case):
    for name, expected in expected_of(case, "transcript").items():
        assert expected.keys() <= {"has", "lacks"}
        markdown = export(finder, Export(sessions_of(finder)[name].id)).markdown
        assert [text for text in expected.get("has", []) if text not in markdown] == []
        assert [text for text in expected.get("lacks", []) if text in markdown] == []


@each_case_with("search")
def test_what_a_search_finds(finder, case):
    for text, name in expected_of(case, "search").items():
        assert [each.session.id for each in search(finder, Search(text)).found] == [sessions_of(finder)[name].id]


@each_case_with("state")
def test_its_statuses(scratch, case):
    state = scratch.copy_in(case)["state"]
    now = datetime.fromisoformat(state["at"]).timestamp()
    with contextlib.ExitStack() as stack:
        if holds := state.get("holds"):
            process = FakeProcess(scratch.home, "/", "codex")
            stack.callback(process.end)
            for path in map(scratch.home.joinpath, holds):
                path.parent.mkdir(exist_ok=True)
                process.hold(path)
        agents = LiveReader(now).look(now)
    listed = {name: expected for name, expected in state["sessions"].items() if expected}
    assert agents.keys() == listed.keys()
    for name, expected in listed.items():
        assert seen(agents[name], expected) == expected
        assert agents[name].inferred == (not holds)
