"""A search gives the same hits however much of the logs is in the index."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agentloft.core.errors import InputError
from agentloft.core.transcripts import ReadPage, Search
from agentloft.search import index, query
from agentloft.search.line_filter import LineFilter
from agentloft.search.texts import Searchable, folded, phrase_of
from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from agentloft.transcripts.pages import read_page
from tests.search.library import hits
from tests.sessions.writing import Clock, converse, text_of

LETTERS = "aZiİk\u212a \"\u2019\\/\n\0\x01<&'*总价éÉΣ\u03c3ςяß😀\uff21\uff0c\u2011\u3000"
KINDS_FOUND = {
    "价": ["reply", "prompt"],
    "总价": ["reply", "prompt"],
    "购物车总价": ["prompt"],
    "OUND TH": ["prompt"],
    "élan": ["reply"],
    "N.": ["reply"],
    "it's done": ["reply"],
    '-k "cart': ["tool"],
    "p/src/ta": ["tool"],
    "at the far end": ["tool"],
    "the 购物车总价 down to whole cents, and test": ["prompt"],
    "the 购物车总价 down to _____ cents, and test": [],
    "only in the output": [],
    "timestamp": [],
    ".*": [],
    "cart OR tax": [],
    '"': ["tool"],
}


def test_it_finds_any_part_of_prompts_replies_commands_and_paths(agent, library):
    agent.prompt("Round the 购物车总价 down to whole cents, and test")
    agent.result(agent.tool("run", f'pytest -k "cart and tax" {"-v " * 4000}at the far end'), "only in the output")
    agent.result(agent.tool("read", "/home/dev/shop/src/tax.py"))
    agent.reply("总价已修复, with ÉLAN. It\u2019s\ndone")
    for _ in "from the logs", "from the index":
        searcher = library.searcher()
        found = {text: [hit for _, hit in hits(searcher, text)] for text in KINDS_FOUND}
        assert {text: [hit.kind for hit in each] for text, each in found.items()} == KINDS_FOUND
        assert all(folded(hit.match) == folded(text) for text, each in found.items() for hit in each)
        library.update()


# What is typed, and the text that it must find.
SPELLINGS = {
    " coupon  bug\n": "coupon bug",
    '"coupon bug"': "coupon bug",
    "“ Coupon bug”": "coupon bug",
    "\uff43\uff4f\uff55\uff50\uff4f\uff4e\u3000bug": "coupon bug",
    "first then": "first\r\n\r\n    then",
    "10 ms": "10\u202fms",
    "read-only": "read\u2011only",
    "cafe\u0301": "café",
    "RÉSUMÉ.pdf": "re\u0301sume\u0301.pdf",
    "한글": "\u1112\u1161\u11ab\u1100\u1173\u11af",
    "总价,税": "总价\uff0c税",
    "http2": "\uff28\uff34\uff34\uff30\uff12",
}


def test_a_text_is_found_however_it_is_spelled(home, library):
    agent = ClaudeImitation(home, "/shop", clock=Clock())
    for text in set(SPELLINGS.values()):
        agent.prompt(text)
    for _ in "from the logs", "from the index":
        searcher = library.searcher()
        found = {typed: [hit.match for _, hit in hits(searcher, typed)] for typed in SPELLINGS}
        assert found == {typed: [" ".join(text.split())] for typed, text in SPELLINGS.items()}
        library.update()


def test_accents_that_are_only_partly_joined_to_their_letter_are_found():
    assert Searchable(0, 0, "reply", None, ["Viê\u0323t Nam"]).hit(phrase_of("việt")).after == " Nam"


@pytest.mark.parametrize("is_indexed", [False, True])
def test_the_newest_come_first_and_filters_apply(home, library, is_indexed):
    old = converse(CodexImitation(home, "/api", clock=Clock(48)), 1)
    new = converse(ClaudeImitation(home, "/shop", clock=Clock(2)), 1)
    if is_indexed:
        library.update()
    assert [session for session, _ in library.hits("did step")] == [new.id, old.id]
    assert [session for session, _ in library.hits("did step", source="codex")] == [old.id]
    assert [session for session, _ in library.hits("did step", project="shop")] == [new.id]


@pytest.mark.parametrize("indexed_turns", [0, 25, 38, 40])
def test_a_search_in_many_short_steps_misses_nothing_and_repeats_nothing(agent, library, monkeypatch, indexed_turns):
    monkeypatch.setattr(query, "WINDOW_BYTES", 3000)
    monkeypatch.setattr(query, "SECONDS_PER_ANSWER", 0)
    monkeypatch.setattr(index, "CHUNK_CHARACTERS", 100)
    for number in range(40):
        agent.prompt("Go on.")
        agent.reply(f"Did step {number}.")
        if number + 1 == indexed_turns:
            library.update()
    assert [hit.after for _, hit in library.hits("did step", session=agent.id)] == [
        f" {number}." for number in reversed(range(40))
    ]
    assert [hit.after for _, hit in library.hits("did step")] == [" 39.", " 38.", " 37."]


def test_a_hit_opens_at_its_place(agent, library, finder):
    converse(agent, 60)
    library.update()
    ((_, hit),) = library.hits("Did step 7.")
    first = read_page(finder(), ReadPage(agent.id, after=int(hit.key.partition(".")[0]))).entries[0]
    assert (first.key, text_of(first.part.body)) == (hit.key, "Did step 7.")


@pytest.mark.parametrize("question", [Search("  "), Search("cart", cursor="nonsense")])
def test_a_question_that_cannot_be_used_says_what_to_do(library, question):
    with pytest.raises(InputError, match=r"Give some text|Ask again"):
        library.searcher().search(question)


def test_the_index_finds_what_a_plain_comparison_does(home, library, monkeypatch):
    monkeypatch.setattr(index, "CHUNK_CHARACTERS", 30)
    agent = ClaudeImitation(home, "/shop", clock=Clock())
    texts = [f"{one}{other}{one}x{other}" for one in LETTERS for other in LETTERS[::3]]
    for text in texts:
        agent.prompt(text)
    library.update()
    searcher = library.searcher()

    @given(st.sampled_from(texts), st.integers(0, 4), st.integers(1, 5), st.sampled_from([str, str.upper, str.lower]))
    def check(text, start, length, spell):
        if wanted := phrase_of(typed := spell(text[start : start + length])):
            assert len(hits(searcher, typed, session=agent.id)) == sum(wanted in folded(each) for each in texts)

    check()


@given(st.text(LETTERS, min_size=1, max_size=6), st.booleans(), st.booleans())
@example("😀", True, True)
def test_the_quick_filter_keeps_every_line_that_holds_the_text(text, escaped, nested):
    line = json.dumps(f"x {text} y", ensure_ascii=escaped)
    line = json.dumps(line, ensure_ascii=escaped) if nested else line
    assert LineFilter(folded(text)).passes(line.encode())


def test_the_quick_filter_drops_a_line_that_lacks_a_word():
    assert not LineFilter("coupon bug").passes(b'{"text": "coupon fix"}')


def test_a_match_keeps_its_place_after_every_character():
    everything = "".join(map(chr, range(0x110000)))
    assert Searchable(0, 0, "reply", None, [f"{everything} Coupon"]).hit("coupon").match == "Coupon"
