"""A fork of a Codex thread shows the turns that it inherited, which its own rollout lacks."""

import pytest

from agentloft.core.transcripts import ReadPage
from agentloft.ledger.sessions import turn_costs
from agentloft.transcripts.export import whole_export
from agentloft.transcripts.pages import read_page
from tests.search.library import Library
from tests.sessions.writing import finder_of, text_of
from tests.sources.real_transcripts import copy_logs, hits_of
from tests.sources.test_continued_threads import archive, pack

ORIGINAL = "codex:01a2cdeb-4617-7d21-9622-888c9ef9a33c"
FORK = "codex:01a2cdeb-6a82-7a61-9fc7-d09f0d5ed85b"
FORK_OF_FORK = "codex:01a2cdeb-8cfc-7af2-8481-36a6c38de51f"
FORK_OF_REWOUND = "codex:01a2cdeb-e505-7023-a708-45ff694379fd"
REWOUND_FORK = "codex:01a2cdec-0748-7743-a7e9-97711af1f1c2"
UNPROMPTED = "codex:01a2cdec-3ebf-78b0-972a-cc0665246d6b"
OUTLINES = {
    ORIGINAL: ["Add a coupon", "Taken back", "After the rewind"],
    FORK: ["Add a coupon", ORIGINAL, "Try percentages"],
    FORK_OF_FORK: ["Add a coupon", ORIGINAL, "Try percentages", FORK, "Round them"],
    FORK_OF_REWOUND: ["Add a coupon", "After the rewind", ORIGINAL, "Fork of the rewound"],
    REWOUND_FORK: ["Add a coupon", "After the rewind", ORIGINAL, "Rewound past the fork"],
    UNPROMPTED: ["Add a coupon", ORIGINAL, "Try percentages", FORK],
}


@pytest.fixture
def rollouts(scratch):
    """In the order of their making: the original, its fork, the fork of that, the original's second, and so on."""
    copy_logs(scratch, "codex-forks")
    return sorted(scratch.home.rglob("rollout-*"))


@pytest.fixture
def caught_up(scratch, rollouts):
    with finder_of(scratch.home) as caught_up:
        yield caught_up


def outline(finder, session):
    entries = [each for each in read_page(finder, ReadPage(session)).entries if each.kind in ("prompt", "fork")]
    return [
        text_of(each.part.body).partition(" (")[0] if each.part else "missing" if each.failed else each.child
        for each in entries
    ]


def respace(path):
    path.write_text(path.read_text().replace('"type":', '"type": '))


@pytest.mark.parametrize("change", [str, archive, pack, respace])
def test_it_inherits_up_to_the_fork_and_no_further(rollouts, caught_up, change):
    for path in rollouts:
        change(path)
    finder = caught_up()
    assert {each: outline(finder, each) for each in OUTLINES} == OUTLINES
    assert hits_of(finder, "percentages").keys() == {FORK, FORK_OF_FORK, UNPROMPTED}
    assert hits_of(finder, "Taken back").keys() == {ORIGINAL}
    markdown = "".join(whole_export(finder, FORK))
    assert markdown.index("First answer.") < markdown.index("Forked here") < markdown.index("Answer b.")


def test_it_names_the_files_that_it_is_read_from(rollouts, caught_up):
    finder = caught_up()
    for session, earlier in {FORK_OF_FORK: [0, 1], FORK_OF_REWOUND: [0, 3], REWOUND_FORK: [0, 3, 5]}.items():
        logs = finder.sources["codex"].earlier_logs(finder.log(session))
        assert [log.path for log in logs] == [str(rollouts[number]) for number in earlier]


def test_it_says_so_when_an_earlier_log_is_gone(rollouts, caught_up):
    finder = caught_up()
    page = read_page(finder, ReadPage(FORK))
    rollouts[0].unlink()
    assert read_page(finder, ReadPage(FORK, after=page.end, mark=page.mark)).rewritten
    assert outline(finder, FORK_OF_FORK) == ["missing", "Try percentages", FORK, "Round them"]
    assert outline(finder, FORK_OF_REWOUND) == ["missing", "After the rewind", ORIGINAL, "Fork of the rewound"]
    assert "The earlier turns are missing" in "".join(whole_export(finder, FORK))


def test_the_search_index_forgets_what_it_inherited_from_a_deleted_log(scratch, rollouts, caught_up):
    library = Library(scratch.home, caught_up)
    library.update()
    assert {session for session, _ in library.hits("coupon")} == OUTLINES.keys()
    content = rollouts[0].read_bytes()
    rollouts[0].unlink()
    assert library.hits("coupon") == []
    library.update()
    assert library.hits("coupon") == []
    assert [session for session, _ in library.hits("Round them")] == [FORK_OF_FORK]
    rollouts[0].write_bytes(content)
    library.update()
    assert {session for session, _ in library.hits("coupon")} == OUTLINES.keys()


def test_a_damaged_parent_is_missing_too(rollouts, caught_up):
    rollouts[0].rename(f"{rollouts[0]}.zst")
    assert outline(caught_up(), FORK) == ["missing", "Try percentages"]


def test_inherited_turns_cost_it_nothing(scratch, caught_up):
    finder = caught_up()
    prompts = [each for each in read_page(finder, ReadPage(FORK_OF_FORK)).entries if each.kind == "prompt"]
    turns = turn_costs(finder.database, FORK_OF_FORK, [round(each.at.timestamp() * 1000) for each in prompts])
    assert [turn.requests for turn in turns] == [0, 0, 1]
    assert scratch.report().totals.request_count == 8


def test_it_is_named_for_its_own_first_prompt_and_until_then_for_its_parents(caught_up):
    titles = {each.id: each.title for each in caught_up().sessions([FORK_OF_FORK, REWOUND_FORK, UNPROMPTED])}
    assert titles == {
        FORK_OF_FORK: "Round them (task:c)",
        REWOUND_FORK: "Rewound past the fork (task:g)",
        UNPROMPTED: "Try percentages (task:b)",
    }
