"""The `/` and `!` commands and the tags that a user typed into the real agents."""

import pytest

from agentloft.core.transcripts import ListSessions, ReadPage
from agentloft.ingest.listing import find_logs
from agentloft.live.session_state import SessionState
from agentloft.sources.events import CommandOutput, Prompt
from agentloft.sources.inspection import read_log
from agentloft.sources.registry import load_sources
from agentloft.transcripts.export import whole_export
from agentloft.transcripts.pages import read_page
from tests.sessions.writing import finder_of, text_of
from tests.sources.real_transcripts import copy_logs, hits_of

PUSH, FIX = "!git push origin hotfix", "/fix-issue checkout crashes"
TAG = "<my_component> renders twice (task:b)"
# The title, and all that was typed.
TYPED = {
    "claude-typed": (
        FIX,
        [
            *("/model haiku", PUSH, FIX, "/tidy", "/ship:release 1.2", "/audit the cart"),
            *("!sleep 4; cat cart.py; echo '<b> & co'", "<bash-script> is my tag (task:d)", "Caveat: it is slow"),
            *("/context", "Nap (task:q)", "!echo queued", "/fix-issue queued one", "/compact keep the cart"),
        ],
    ),
    "claude-unanswered": (PUSH, [PUSH]),
    "codex-typed": (
        "<my_component> renders twice (task:a)",
        [
            *(PUSH, "<my_component> renders twice (task:a)", "$tidy the cart (task:b)", "Run (task:c)"),
            *("<environment_context> is what I typed (task:d)", "Nap (task:q)", "!cat cart.py", "!sleep 3; echo done"),
        ],
    ),
    "copilot-typed": (FIX, [PUSH, FIX, TAG]),
    "gemini-typed": (FIX, [PUSH, FIX, TAG]),
    # It logs a template only as it was filled in.
    "pi-typed": (
        "Fix this issue: checkout crashes (task:a)",
        [PUSH, "!!echo private", "Fix this issue: checkout crashes (task:a)", TAG],
    ),
}


@pytest.mark.parametrize("name", TYPED)
def test_all_that_was_typed_is_shown_found_and_exported(scratch, name):
    copy_logs(scratch, name)
    with finder_of(scratch.home) as caught_up:
        finder = caught_up()
        session = finder.listing(ListSessions()).sessions[-1]
        entries = read_page(finder, ReadPage(session.id)).entries
        prompts = {text_of(entry.part.body): entry for entry in entries if entry.kind == "prompt"}
        assert (session.title, list(prompts)) == TYPED[name]
        output = entries[entries.index(prompts[PUSH]) + 1]
        assert (output.kind, output.tool_id) == ("result", None)
        assert "src refspec hotfix does not match any" in output.text
        assert hits_of(finder, "push origin hotfix") == {session.id: [prompts[PUSH].key]}
        markdown = "".join(whole_export(finder, session.id))
    assert markdown.index(f"> {PUSH}") < markdown.index("failed to push some refs")
    assert "earlier call" not in markdown


def test_a_built_in_command_names_no_session_and_output_is_unescaped(scratch):
    copy_logs(scratch, "claude-typed")
    with finder_of(scratch.home) as caught_up:
        cleared, first = (finder := caught_up()).listing(ListSessions()).sessions
        assert cleared.title == "!true"
        assert "\n<b> & co\n" in "".join(whole_export(finder, first.id))


def test_a_shell_command_stays_the_title_when_copilot_counts_a_call(scratch):
    copy_logs(scratch, "copilot-typed")
    [log] = scratch.home.rglob("events.jsonl")
    log.write_text("".join(line for line in log.read_text().splitlines(True) if '"user.message"' not in line))
    with finder_of(scratch.home) as caught_up:
        assert [each.title for each in caught_up().listing(ListSessions()).sessions] == [PUSH]


@pytest.mark.parametrize("name", TYPED)
def test_a_command_neither_starts_a_turn_nor_ends_one(scratch, name):
    copy_logs(scratch, name)
    source = load_sources()[name.partition("-")[0]]
    for log in find_logs([source])[0]:
        state = SessionState()
        for _, at, event in read_log(source, log).events:
            was_in_turn, prompted_at = state.in_turn, state.prompted_at
            state.add(event, at or 0)
            if isinstance(event, Prompt) and event.text.startswith(("/model", "/clear", "/context", "/compact")):
                assert (state.in_turn, state.prompted_at) == (False, prompted_at)
            elif isinstance(event, Prompt) and event.text.startswith("!"):
                assert (state.in_turn, state.prompted_at) == (was_in_turn, at)
            elif isinstance(event, CommandOutput):
                assert state.in_turn == was_in_turn
        assert state.prompted_at
        assert not state.in_turn
        if name == "codex-typed":
            # Its first and last turns only ran the user's commands, so nobody is told that they have finished.
            assert [turn.is_work for turn in state.turns] == [False, *[True] * 5, False]
