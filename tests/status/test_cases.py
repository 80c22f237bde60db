"""The hard cases that give each session's status, from the log alone."""

import json
import shutil
from datetime import datetime

import pytest

from tests.support.live_reader import LiveReader, seen
from tests.support.scratch_ledger import DATA

CASES = sorted(path.parent for path in DATA.glob("cases/*/expected.json") if "state" in json.loads(path.read_text()))


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.name)
def test_each_state(case, home):
    shutil.copytree(case / "home", home, dirs_exist_ok=True, copy_function=shutil.copyfile)
    state = json.loads((case / "expected.json").read_text())["state"]
    now = datetime.fromisoformat(state["at"]).timestamp()
    agents = LiveReader(now).look(now)
    assert agents.keys() == state["sessions"].keys()
    for session, expected in state["sessions"].items():
        assert seen(agents[session], expected) == expected
        assert agents[session].inferred


def test_there_is_something_to_check():
    assert len(CASES) >= 8
