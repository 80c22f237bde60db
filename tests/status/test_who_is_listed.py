import json
import os

import pytest

HALF_AN_HOUR = 30 * 60


def test_a_session_goes_with_its_process_and_takes_its_subagents(scene, source):
    agent = scene.agent(source).appear()
    agent.prompt("Go")
    agent.launch("Explore")
    assert list(scene.look()) == [agent.session_id]
    agent.leave()
    assert scene.look() == {}
    scene.now += 5
    scene.restart()
    assert scene.look() == {}


def test_without_a_signal_it_is_inferred_and_leaves_when_quiet(scene, source):
    agent = scene.agent(source)
    agent.prompt("Go")
    assert scene.see(agent, after=HALF_AN_HOUR - 5).inferred
    assert scene.see(agent, after=10) is None


@pytest.mark.parametrize("source", ["claude", "codex"])
def test_a_session_that_no_signal_claims_is_listed_only_if_it_grows(scene, source):
    scene.agent(source).appear()
    in_an_ide = scene.agent(source)
    in_an_ide.prompt("Go")
    scene.now += 5
    scene.restart()
    assert scene.see(in_an_ide) is None
    in_an_ide.reply("Done.")
    grown = scene.see(in_an_ide)
    assert (grown.status, grown.inferred) == ("waiting", True)
    assert scene.see(in_an_ide, after=HALF_AN_HOUR + 1) is None


def test_a_dead_log_that_is_touched_stays_dead(scene):
    agent = scene.agent("claude")
    agent.prompt("Go")
    scene.now += 2 * HALF_AN_HOUR
    os.utime(agent.path)
    assert scene.look() == {}


def edit_registry(scene, agent, **changes):
    path = scene.home / ".claude" / "sessions" / f"{agent.process.pid}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_registry_file_left_by_a_killed_process_claims_nothing(scene):
    agent = scene.agent("claude").appear()
    agent.prompt("Go")
    assert scene.see(agent)
    agent.process.end()
    assert scene.see(agent) is None


def test_a_reused_pid_claims_nothing(scene):
    agent = scene.agent("claude").appear()
    edit_registry(scene, agent, procStart="1", startedAt=1_000_000_000_000)
    assert scene.see(agent) is None


def test_a_status_that_we_do_not_know_falls_back_to_the_log(scene):
    agent = scene.agent("claude").appear()
    agent.prompt("Go")
    edit_registry(scene, agent, status="pondering")
    seen = scene.see(agent)
    assert (seen.status, seen.inferred) == ("working", True)
    assert "no status that we know" in scene.onlooker.signals[0].note


def test_finished_openclaw_sessions_do_not_flood_the_list(scene):
    busy = scene.agent("openclaw").appear()
    busy.prompt("A long job")
    finished = [scene.agent("openclaw") for _ in range(45)]
    for agent in finished:
        agent.prompt("A short job")
        agent.reply("Done.")
    assert scene.look().keys() == {agent.session_id for agent in (busy, *finished[-10:])}
    assert scene.look(after=HALF_AN_HOUR + 1).keys() == {busy.session_id}
