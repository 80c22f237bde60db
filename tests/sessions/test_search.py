import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentloft.core.errors import InputError
from agentloft.core.transcripts import ReadPage, Search
from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from agentloft.transcripts import search as searching
from agentloft.transcripts.line_filter import patterns_for
from agentloft.transcripts.pages import read_page
from tests.sessions.writing import Clock, converse, text_of


def hits(finder, text, **filters):
    found, cursor = [], ""
    while cursor is not None:
        findings = searching.search(finder, Search(text, cursor=cursor, **filters))
        found += [(each.session.id, hit) for each in findings.found for hit in each.hits]
        cursor = findings.cursor
    return found


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("总价", ["reply", "prompt"]),
        ("OUND TH", ["prompt"]),
        ("élan", ["reply"]),
        ('-k "cart', ["tool"]),
        ("only in the output", []),
        ("timestamp", []),
        (".*", []),
    ],
)
def test_it_finds_substrings_of_prompts_replies_and_commands(agent, finder, text, kinds):
    agent.prompt("Round the 购物车总价")
    agent.result(agent.tool("run", 'pytest -k "cart and tax"'), "only in the output")
    agent.reply("总价已修复, with ÉLAN.")
    found = hits(finder(), text)
    assert [hit.kind for _, hit in found] == kinds
    assert all(hit.match.lower() == text.lower() for _, hit in found)


def test_the_newest_come_first_and_filters_apply(home, finder):
    old = converse(CodexImitation(home, "/api", clock=Clock(48)), 1)
    new = converse(ClaudeImitation(home, "/shop", clock=Clock(2)), 1)
    assert [session for session, _ in hits(finder(), "did step")] == [new.id, old.id]
    assert [session for session, _ in hits(finder(), "did step", source="codex")] == [old.id]
    assert [session for session, _ in hits(finder(), "did step", project="shop")] == [new.id]


def test_a_search_in_many_short_steps_misses_nothing_and_repeats_nothing(agent, finder, monkeypatch):
    monkeypatch.setattr(searching, "WINDOW_BYTES", 3000)
    monkeypatch.setattr(searching, "SECONDS_PER_ANSWER", 0)
    converse(agent, 40)
    assert [hit.after for _, hit in hits(finder(), "did step ", session=agent.id)] == [
        f"{number}." for number in reversed(range(40))
    ]
    assert [hit.after for _, hit in hits(finder(), "did step ")] == ["39.", "38.", "37."]


def test_a_hit_opens_at_its_place(agent, finder):
    converse(agent, 60)
    ((_, hit),) = hits(finder(), "Did step 7.")
    first = read_page(finder(), ReadPage(agent.id, after=int(hit.key.partition(".")[0]))).entries[0]
    assert (first.key, text_of(first.part.body)) == (hit.key, "Did step 7.")


@pytest.mark.parametrize("query", [Search("  "), Search("cart", cursor="nonsense")])
def test_a_question_that_cannot_be_used_says_what_to_do(finder, query):
    with pytest.raises(InputError, match=r"Give some text|Ask again"):
        searching.search(finder(), query)


@given(st.text("aZ \"\\/\n<&'总价éÉΣσя😀", min_size=1, max_size=6), st.booleans(), st.booleans())
def test_the_quick_filter_keeps_every_line_that_holds_the_text(text, escaped, nested):
    line = json.dumps(f"x {text} y", ensure_ascii=escaped)
    line = json.dumps(line, ensure_ascii=escaped) if nested else line
    for typed in text, text.upper(), text.lower():
        assert any(pattern in line.encode().lower() for pattern in patterns_for(typed))
