import re

import pytest

from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.transcripts import export as exporting
from agentloft.transcripts import outcomes
from agentloft.transcripts.export import whole_export
from tests.sessions.writing import Clock, converse


def exported(finder, agent):
    return "".join(whole_export(finder(), agent.id))


def test_an_export_holds_everything_once_and_closes_its_fences(home, finder):
    agent = converse(ClaudeImitation(home, "/shop", clock=Clock()), 300)
    agent.result(agent.tool("run", "cat notes.md"), "```\ninner\n```")
    agent.reply("```python\ncut off")
    markdown = exported(finder, agent)
    assert markdown.startswith("# Do step 0.\n")
    assert markdown.count("## Prompt") == markdown.count("Did step") == 300
    assert markdown.endswith("````\n```\ninner\n```\n````\n\n```python\ncut off\n```\n\n")


@pytest.mark.parametrize("excerpt_size", [1, 2, 3, 500])
def test_each_result_stands_under_its_own_call(agent, finder, monkeypatch, excerpt_size):
    monkeypatch.setattr(exporting, "ITEMS_PER_EXCERPT", excerpt_size)
    agent.prompt("Read them.")
    calls = {name: agent.tool("run", f"cat {name}") for name in ("alpha", "beta", "gamma")}
    for name in "gamma", "alpha", "beta":
        agent.result(calls[name], f"text of {name}")
    agent.reply("Read.")
    assert re.findall(r"(?:cat|text of) \w+", exported(finder, agent)) == [
        f"{words} {name}" for name in calls for words in ("cat", "text of")
    ]


def test_a_result_too_far_from_its_call_is_kept_and_says_so(home, finder, monkeypatch):
    monkeypatch.setattr(exporting, "ITEMS_PER_EXCERPT", 2)
    monkeypatch.setattr(outcomes, "ITEMS_AHEAD", 1)
    agent = ClaudeImitation(home, "/shop", clock=Clock())
    agent.prompt("Build it.")
    slow = agent.tool("run", "make")
    for _ in range(outcomes.STRETCHES_AHEAD + 1):
        agent.result(agent.tool("run", "date"), "noon")
    agent.result(slow, "built")
    markdown = exported(finder, agent)
    assert markdown.count("built") == 1
    assert markdown.endswith("Result (an earlier call):\n\n```\nbuilt\n```\n\n")
