"""What the real CLIs wrote, in their own order and timing, gives the request on their screens and the right notices."""

import contextlib
import itertools
import json
import re
from pathlib import Path

import pytest

from tests.requests.player import Player

TIMELINES = Path(__file__).parents[1] / "data" / "timelines"
# The commands and the MCP call that only took long, and were never asked about.
ALLOWED = re.compile(r"python3 -c|sleep \d+$|mcp__\w+__slow")
REQUEST_FIELDS = ("kind", "certain", "subagent", "options")


def faults_at(check, agents, notices):
    shown = [agent for agent in agents if agent.status == check.get("status", agent.status)]
    if "status" in check and not shown:
        yield f"no agent is {check['status']}"
    elif "asks" in check and not any(check["asks"] in (agent.request.text or "") for agent in shown):
        yield f"it shows {[agent.request for agent in shown]}"
    for name in check.keys() & REQUEST_FIELDS:
        if not any(getattr(agent.request, name) == check[name] for agent in shown):
            yield f"its {name} is not {check[name]}"
    heard = [[each.kind, each.message] for each in notices]
    due = check.get("notices", heard)
    if len(heard) != len(due) or any(one[0] != other[0] or other[1] not in one[1] for one, other in zip(heard, due)):  # noqa: B905
        yield f"it announced {heard}"


def play(path, home, monkeypatch, *, in_tmux=True):
    """The faults, by checkpoint, and every request that was ever shown."""
    events = [json.loads(line) for line in path.read_text().splitlines()]
    faults = {}
    with contextlib.closing(Player(home, path.parent.name.partition("-")[0], events[0]["at"])) as player:
        if in_tmux:
            monkeypatch.setattr("agentloft.sources.codex.prompt_signs.pane_title", player.title_of)
        for event in events:
            player.play(event)
            if "check" in event:
                faults[event["check"]] = list(faults_at(event, player.agents, player.notices))
            if "check" in event or "forget" in event:
                player.notices.clear()
    assert faults
    return {check: found for check, found in faults.items() if found}, player.requests


@pytest.mark.parametrize(
    "path", sorted(TIMELINES.glob("*/*.jsonl")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_every_checkpoint_is_right_and_no_wrong_command_shows_between_them(path, home, monkeypatch):
    faults, requests = play(path, home, monkeypatch)
    assert faults == {}
    assert [each.text for each in requests if each.certain and ALLOWED.match(each.text)] == []
    for _, same in itertools.groupby(requests, key=lambda request: request.id):
        assert len({request.text for request in same} - {None}) <= 1


def test_outside_tmux_codex_is_still_seen_to_ask_about_commands_and_patches(home, monkeypatch):
    faults, requests = play(TIMELINES / "codex-0.177.3" / "without-daemon.jsonl", home, monkeypatch, in_tmux=False)
    # Nothing tells this from an MCP call that runs.
    assert faults.keys() == {"an MCP tool"}
    assert [each.text for each in requests if each.text and ALLOWED.match(each.text)] == []
