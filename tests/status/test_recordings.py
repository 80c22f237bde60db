"""What the real agents were doing at each checkpoint of their recordings, and the states of the hard cases."""

import contextlib
import json
import shutil
import sys
from datetime import datetime
from pathlib import Path

import pytest

from tests.sources.replays import REPLAYS
from tests.support.live_reader import LiveReader

DATA = Path(__file__).parents[1] / "data"
RECORDINGS = sorted(path.parent for path in DATA.glob("recordings/*/*/expected.json"))
CASES = sorted(path.parent for path in DATA.glob("cases/*/expected.json") if "state" in json.loads(path.read_text()))
# Its last row is a 429 with `error: "rate_limit"`, exactly as in the recordings of a limit.
CORRECTIONS = {"claude-synthetic-error": {"status": "rate_limited"}}


def seen(agent, expected):
    """The agent, in the words and with the keys of what is expected."""
    if agent is None:
        facts = {"status": "gone", "live_subagents": 0}
    else:
        facts = {"status": agent.status, "live_subagents": len(agent.subagents)}
        facts |= {"reason": agent.reason, "tool": agent.tool, "model": agent.model}
    return {key: facts.get(key) for key in expected}


@pytest.mark.skipif(sys.platform != "linux", reason="The recorded signals hold Linux's process start times.")
@pytest.mark.parametrize("restarts", [False, True], ids=["watching", "restarted"])
@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_each_checkpoint(recording, restarts, home):
    checkpoints = json.loads((recording / "expected.json").read_text())["checkpoints"]
    replay = REPLAYS[recording.parent.name.split("-")[0]](recording / "home", home)
    reader = None
    with contextlib.closing(replay):
        for number, checkpoint in enumerate(checkpoints):
            replay.set(checkpoint)
            reader = LiveReader(checkpoint["time"]) if restarts or not reader else reader
            agent = reader.look(checkpoint["time"]).get(replay.subject)
            expected = {
                key: checkpoint[key] for key in ("status", "reason", "tool", "live_subagents") if key in checkpoint
            }
            if expected["status"] == "gone" and replay.subject in getattr(replay, "served", ()):
                # Only the TUI is gone. Codex cannot tell us that, and the thread lives until the daemon lets go.
                expected["status"] = "waiting"
            if recording.name == "permission-early-dialog":
                # The call is not written until the user has answered.
                expected.pop("tool", None)
            if agent and agent.status == checkpoint.get("also_right"):
                expected["status"] = agent.status
            assert seen(agent, expected) == expected, f"checkpoint {number}: {checkpoint.get('note')}"
            assert not (agent and agent.inferred)


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.name)
def test_each_state_from_the_log_alone(case, home):
    shutil.copytree(case / "home", home, dirs_exist_ok=True, copy_function=shutil.copyfile)
    state = json.loads((case / "expected.json").read_text())["state"]
    now = datetime.fromisoformat(state["at"]).timestamp()
    agents = LiveReader(now).look(now)
    assert agents.keys() == state["sessions"].keys()
    for session, expected in state["sessions"].items():
        assert seen(agents[session], expected) == expected | CORRECTIONS.get(case.name, {})
        assert agents[session].inferred


def test_there_is_something_to_check():
    assert len(RECORDINGS) >= 30
    assert len(CASES) >= 8
