"""Every source on its recordings of the real agent: tokens, statuses and transcripts."""

import contextlib
import json
import sys

import pytest

from agentloft.core.transcripts import Export, ListSessions
from agentloft.ingest.listing import find_logs
from agentloft.sources.events import Prompt
from agentloft.sources.inspection import read_log
from agentloft.sources.registry import load_sources
from agentloft.transcripts.export import export
from agentloft.transcripts.transcript import Transcript
from tests.sessions.writing import finder_of
from tests.sources.replays import REPLAYS
from tests.support.imitations import IMITATIONS
from tests.support.linux import linux_only
from tests.support.live_reader import LiveReader, seen
from tests.support.scratch_ledger import DATA, logged_tokens_of

# A folder's name begins with its source's.
RECORDINGS = [
    pytest.param(source, folder, id=f"{folder.parent.name}/{folder.name}")
    for source in load_sources()
    for folder in sorted(DATA.glob(f"recordings/{source}-*/*"))
]
each_recording = pytest.mark.parametrize(("source", "folder"), RECORDINGS)


def test_every_source_has_recordings_and_every_recording_a_source():
    assert {each.values[0] for each in RECORDINGS} == load_sources().keys()
    assert len(RECORDINGS) == len(list(DATA.glob("recordings/*/*")))


@each_recording
def test_its_tokens(scratch, source, folder):
    expected = scratch.copy_in(folder)
    report = scratch.report("model")
    logged = {row.key: (row.request_count, *logged_tokens_of(row).values()) for row in report.rows if row.request_count}
    assert logged == {
        model: (
            *map(each.get, ("requests", "input", "output", "cache_read")),
            each["cache_write_5m"] + each["cache_write_1h"],
        )
        for model, each in expected["tokens_in_log"].items()
    }
    assert report.unpriced_models == []
    assert scratch.rows("source").keys() == {source}
    sessions = scratch.report("session").rows
    assert 0 < len(sessions) <= expected["sessions"]
    assert any(row.subagent_cost for row in sessions) == (expected["subagents"] > 0)


@linux_only("the recorded signals hold its process start times.")
@pytest.mark.parametrize("restarts", [False, True], ids=["watching", "parser restarted"])
@each_recording
def test_its_status_at_each_checkpoint(source, folder, restarts, home, monkeypatch):
    checkpoints = json.loads((folder / "expected.json").read_text())["checkpoints"]
    with contextlib.closing(REPLAYS[source](folder / "home", home)) as replay:
        reader = LiveReader(checkpoints[0]["time"], replay.starts)
        monkeypatch.setattr("agentloft.sources.panes.pane_title", replay.title_of)
        for number, checkpoint in enumerate(checkpoints):
            now, where = checkpoint["time"], f"checkpoint {number}: {checkpoint.get('note')}"
            replay.set(checkpoint, look=lambda now=now: reader.look(now))
            if restarts:
                reader.restart_parser(now)
            agent = replay.subject_among(reader.look(now), reader.sessions)
            expected = {key: checkpoint[key] for key in ("reason", "tool", "live_subagents") if key in checkpoint}
            assert seen(agent, ["status"])["status"] in (checkpoint["status"], checkpoint.get("also_right")), where
            assert seen(agent, expected) == expected, where
            # A prompt that the agent does not report is inferred.
            kind = IMITATIONS[source]
            may_be_inferred = not kind.is_exact or (checkpoint["status"] == "blocked" and not kind.reports_prompts)
            assert agent is None or agent.inferred <= may_be_inferred, where


@each_recording
def test_its_sessions_are_listed_and_exported_with_their_prompts(scratch, source, folder):
    scratch.copy_in(folder)
    reader = load_sources()[source]
    logs = {log.id: log for log in find_logs([reader])[0]}
    with finder_of(scratch.home) as caught_up:
        finder = caught_up()
        sessions = finder.listing(ListSessions()).sessions
        assert sessions
        for session in sessions:
            read = read_log(reader, logs[session.id])
            assert read.broken_lines == 0
            text = export(finder, Export(session.id)).markdown
            # A turn that the user took back is left out.
            with Transcript(reader, logs[session.id]) as transcript:
                items = transcript.after(0, sys.maxsize).items
            prompts = [item.event.text for item in items if isinstance(item.event, Prompt)]
            assert bool(prompts) == any(isinstance(event, Prompt) for _, _, event in read.events)
            assert all(prompt.split()[0] in text for prompt in prompts)
            assert bool(session.title) >= bool(prompts)
