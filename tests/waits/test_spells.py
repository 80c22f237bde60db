"""Agents' logs and signals in, spells out, on a clock that the test sets."""

import itertools
import json
from collections import Counter

import pytest

from agentloft.ledger.periods import Span
from agentloft.live.observations import Observations
from tests.requests.player import Player
from tests.requests.test_timelines import TIMELINES

HOUR = 3600


def asking(timeline, command="npm test", source="claude"):
    agent = timeline.agent(source).appear()
    agent.prompt("Tidy the cart")
    return agent, agent.tool("run", command, asks=True)


def states(recorder):
    spells = recorder.log.between(Span(), recorder.now)
    assert all(one.end <= other.start for one, other in itertools.pairwise(spells))
    return [(each.state, round(each.end - each.start)) for each in spells]


def test_every_kind_of_agent_works_waits_and_rests(timeline, watch, recorder, source):
    agent = timeline.agent(source).appear()
    agent.prompt("Tidy the cart")
    watch(30)
    call = agent.tool("run", "cd web && KEY=hunter2 npm test -- hunter2", asks=True)
    watch(60)
    assert recorder.rows() == {"npm test": (1, 60)}
    is_inferred = timeline.see(agent).inferred
    agent.result(call)
    watch(10)
    agent.reply("Done.")
    watch(20)
    assert states(recorder) == [("working", 30), ("blocked", 60), ("working", 10), ("idle", 20)]
    totals = recorder.report().totals
    assert (totals.is_floor, totals.inferred_prompts) == (False, is_inferred)
    recorder.log.save()
    assert b"hunter2" not in recorder.file.path.read_bytes()


def test_edits_are_grouped_by_tool_and_questions_by_kind(timeline, watch, recorder):
    agent = timeline.agent("claude").appear()
    agent.prompt("Tidy the cart")
    for kind, subject in ("edit", "merger.py"), ("edit", "tax.py"), ("ask", "Announce the merger?"):
        call = agent.tool(kind, subject, asks=kind == "edit")
        watch(10)
        agent.result(call)
    watch()
    assert recorder.rows() == {"Edit": (2, 20), "question": (1, 10)}
    recorder.log.save()
    assert b"merger" not in recorder.file.path.read_bytes()


def test_two_agents_add_up_but_an_agent_and_its_subagent_do_not(timeline, watch, recorder):
    asking(timeline, "git push", "codex")
    parent = timeline.agent("claude").appear()
    parent.prompt("Tidy the cart")
    child = parent.launch("Check the totals")
    parent.tool("run", "npm test", asks=True)
    child.tool("run", "npm test -- cart", asks=True)
    watch(60)
    assert recorder.rows() == {"git push": (1, 60), "npm test": (1, 60)}


def test_a_prompt_that_may_be_about_either_call_names_both(timeline, watch, recorder):
    parent = timeline.agent("claude").appear()
    parent.prompt("Tidy the cart")
    children = parent.launch("Test"), parent.launch("Clean")
    children[0].tool("run", "npm test")
    children[1].tool("run", "rm -rf dist")
    parent.ask_permission()
    watch(20)
    [row] = recorder.report().rows
    assert (row.subjects, row.certain, row.prompts) == (("npm test", "rm"), False, 1)


@pytest.mark.parametrize("fault", ["freeze", "kill", "kill and lost observations", "kill before any save"])
def test_a_prompt_that_outlasts_a_short_gap_is_one_prompt_and_whole(timeline, watch, recorder, fault):
    asking(timeline)
    watch(30)
    if "before" not in fault:
        recorder.log.save()
    watch(30)
    if "kill" in fault:
        recorder.restart()
    if "observations" in fault:
        timeline.reader.observations = Observations(timeline.now)
    timeline.now += 60
    watch(10)
    assert recorder.rows() == {"npm test": (1, 130)}
    assert not recorder.report().totals.is_floor


@pytest.mark.parametrize("is_restarted", [False, True])
def test_a_night_of_sleep_or_a_clock_that_is_set_ahead_adds_no_time(timeline, watch, recorder, is_restarted):
    asking(timeline)
    busy = timeline.agent("codex").appear()
    busy.prompt("Build it")
    watch(30)
    busy.tool("run", "make", asks=True)
    if is_restarted:
        recorder.log.save()
        recorder.restart()
    timeline.now += 8 * HOUR
    watch(10)
    assert recorder.rows() == {"npm test": (1, 40), "make": (1, 10)}
    assert recorder.report().totals.is_floor


def test_prompts_back_to_back_are_each_counted_even_for_one_command(timeline, watch, recorder):
    agent, call = asking(timeline)
    for seconds, following in (30, "npm test"), (10, "git push"):
        watch(seconds)
        agent.result(call)
        call = agent.tool("run", following, asks=True)
    watch(5)
    assert recorder.rows() == {"npm test": (2, 40), "git push": (1, 5)}


def test_a_gap_is_not_counted_on_a_guess(timeline, watch, recorder):
    asking(timeline, source="pi")
    watch(30)
    timeline.now += 60
    watch(10)
    assert (recorder.report().totals.prompts, recorder.report().totals.is_floor) == (1, True)
    assert 30 < recorder.report().totals.seconds <= 41


def test_a_prompt_that_was_answered_unseen_is_a_lower_bound(timeline, watch, recorder):
    agent, call = asking(timeline)
    watch(30)
    recorder.log.save()
    recorder.restart()
    timeline.now += HOUR
    agent.result(call)
    timeline.now += HOUR
    agent.tool("run", "npm test", asks=True)
    timeline.now += 15
    watch(5)
    assert states(recorder) == [("blocked", 30), ("blocked", 20)]
    assert (recorder.report().totals.prompts, recorder.report().totals.is_floor) == (2, True)


def test_a_signal_that_is_lost_for_a_while_does_not_turn_a_wait_into_work(timeline, watch, recorder):
    agent, _ = asking(timeline)
    watch(30)
    registry = timeline.home / ".claude" / "sessions"
    registry.rename(registry.with_name("away"))
    registry.touch()
    watch(30)
    assert timeline.see(agent).status == "working"
    registry.unlink()
    registry.with_name("away").rename(registry)
    watch(10)
    assert states(recorder) == [("blocked", 70)]


def test_a_clock_that_is_set_back_loses_and_doubles_nothing(timeline, watch, recorder):
    agent, call = asking(timeline)
    watch(30)
    timeline.now -= HOUR
    watch(20)
    agent.result(call)
    watch(5)
    assert recorder.rows() == {"npm test": (1, 50)}


def test_nothing_is_written_while_agents_rest(timeline, watch, recorder):
    agent, call = asking(timeline)
    watch(10)
    recorder.log.save()
    watch(10)
    assert recorder.log.seconds_between_saves == 60
    agent.result(call)
    agent.reply("Done.")
    watch(10)
    assert recorder.log.seconds_between_saves == 2
    recorder.log.save()
    written = recorder.file.path.stat().st_mtime_ns
    watch(900)
    assert (states(recorder)[-1], recorder.log.seconds_between_saves) == (("idle", 910), None)
    assert recorder.file.path.stat().st_mtime_ns == written


def test_a_prompt_ends_with_its_agent(timeline, watch, recorder):
    agent, _ = asking(timeline)
    watch(30)
    agent.leave()
    watch(30)
    assert (states(recorder), recorder.report().totals.is_floor) == ([("blocked", 30)], False)


@pytest.mark.parametrize(
    "path", sorted(TIMELINES.glob("*/*.jsonl")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_of_the_real_agents_each_request_that_was_shown_is_one_prompt(path, home, recorder, monkeypatch):
    class Watched(Player):
        def _look(self, now):
            super()._look(now)
            recorder.note(self.reader.sessions, self.agents, now)

    events = [json.loads(line) for line in path.read_text().splitlines()]
    player = Watched(home, path.parent.name.partition("-")[0], events[0]["at"])
    monkeypatch.setattr("agentloft.sources.codex.prompt_signs.pane_title", player.title_of)
    try:
        for event in events:
            player.play(event)
    finally:
        player.close()
    rows = recorder.report().rows
    named = [row for row in rows if row.subjects or row.kind in ("question", "plan")]
    looks = Counter(each.id for each in player.requests if each.text)
    assert sum(row.prompts for row in named) == sum(count > 1 for count in looks.values())
