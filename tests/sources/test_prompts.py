"""A prompt is what the user typed, without what the agent or an editor adds."""

import json
import time

import pytest

from agentloft.core.clock import moment
from agentloft.sources.events import Prompt
from agentloft.sources.logs import Log
from agentloft.sources.registry import load_sources
from tests.support.live_reader import LiveReader

SKILL = "<command-message>fix</command-message>\n<command-name>/fix</command-name>"
SENDER = 'Conversation info (untrusted metadata):\n```json\n{"sender": "ann"}\n```\n\n'


def prompts_in(source, texts):
    content = [{"type": "text", "text": text} for text in texts]
    message = {"type": "message", "role": "user", "content": content}
    kind = {"claude": "user", "codex": "response_item", "openclaw": "message"}[source]
    line = json.dumps({"type": kind, "message": message, "payload": message}).encode()
    events = load_sources()[source].event_reader(Log(source, "one", "/one", "", 0, 0)).read(line)
    return [event.text for event in events if isinstance(event, Prompt)]


@pytest.mark.parametrize(
    ("source", "texts", "typed"),
    [
        ("claude", [SKILL], ["/fix"]),
        ("claude", [f"{SKILL}\n<command-args>the <b> tag\nand more</command-args>"], ["/fix the <b> tag\nand more"]),
        ("claude", ["<command-name>/model</command-name>\n<command-message>model</command-message>"], []),
        ("claude", ["<ide_opened_file>cart.py</ide_opened_file>", "Round it"], ["Round it"]),
        ("claude", ["<system-reminder>Be brief.</system-reminder>\nRound it"], ["Round it"]),
        ("claude", ["<uploaded_files><file>a.pdf</file></uploaded_files>\n\nSort these"], ["Sort these"]),
        ("claude", ["<system-reminder>Be brief.</system-reminder>"], []),
        ("codex", ["# Files mentioned by the user:\n\n## a.py: a.py\n\n## My request:\nRound it\n"], ["Round it"]),
        ("codex", ["# Context from my IDE setup:\n", "## My request for Codex:\nRound it"], ["Round it"]),
        ("codex", ["What does '## My request:' mean?"], ["What does '## My request:' mean?"]),
        ("codex", ['[OpenClaw conversation info: sender={"id":"ann"}]\nIs it up?'], ["Is it up?"]),
        ("codex", ["<environment_context>\n</environment_context>"], []),
        ("openclaw", [f"{SENDER}[Wed 2026-06-10 09:00 UTC] Is it up?"], ["Is it up?"]),
        ("openclaw", ["Sender: ⟦openclaw:ctx⟧\n```json\n{}\n```\n\nIs it up?"], ["Is it up?"]),
        ("openclaw", ["[urgent] Is it up?"], ["[urgent] Is it up?"]),
    ],
)
def test_what_was_typed(source, texts, typed):
    assert prompts_in(source, texts) == typed


@pytest.mark.parametrize(("trigger", "seen"), [("manual", ("waiting", "interrupted")), ("auto", ("working", None))])
def test_only_a_compaction_that_the_user_asked_for_shows_that_the_turn_is_over(scratch, imitate, trigger, seen):
    agent = imitate("claude")
    agent.prompt("Go")
    boundary = {"type": "system", "subtype": "compact_boundary", "compactMetadata": {"trigger": trigger}}
    scratch.append(agent.path, boundary | {"timestamp": moment(time.time()).isoformat()})
    [shown] = LiveReader(0).look(time.time()).values()
    assert (shown.status, shown.outcome) == seen
