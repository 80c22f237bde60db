import json
import shutil
from pathlib import Path

import pytest

from agentloft.core.errors import NotFoundError
from agentloft.core.session_names import SessionNames
from agentloft.core.transcripts import FIRST_CUT, ListSessions, ReadEntry, ReadEntryText, ReadPage
from agentloft.ledger.sessions import turn_costs
from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from agentloft.sources.codex.results import readable_output
from agentloft.sources.codex.tools import Policy, tool_call
from agentloft.transcripts.markup import markdown_tree
from agentloft.transcripts.pages import read_entry, read_entry_text, read_page
from agentloft.transcripts.passages import gist_of
from tests.sessions.writing import MARKUP, Clock, converse, text_of

RECORDINGS = Path(__file__).parents[1] / "data" / "recordings"


def said(entries):
    return [text_of(entry.part.body) for entry in entries if entry.part]


def entries_of(finder, session_id, kind):
    return [entry for entry in read_page(finder, ReadPage(session_id)).entries if entry.kind == kind]


def test_it_opens_at_the_end_and_pages_back_to_the_start(agent, finder):
    converse(agent, 90)
    logs_by_file = finder()
    page = read_page(logs_by_file, ReadPage(agent.id))
    entries = page.entries
    assert said(entries)[-1] == "Did step 89."
    assert len(entries) < 100
    while page.start:
        page = read_page(logs_by_file, ReadPage(agent.id, before=page.start))
        entries = page.entries + entries
    assert said(entries) == [f"{verb} step {number}." for number in range(90) for verb in ("Do", "Did")]


def test_reading_on_gives_only_what_is_new(agent, finder):
    converse(agent, 2)
    page = read_page(finder(), ReadPage(agent.id))
    converse(agent, 1, "more")
    later = read_page(finder(), ReadPage(agent.id, after=page.end, mark=page.mark))
    assert said(later.entries) == ["Do more 0.", "Did more 0."]


def test_half_a_line_is_shown_once_it_is_whole(home, finder):
    agent = converse(ClaudeImitation(home, "/shop", clock=Clock()), 1)
    agent.prompt("你好")
    whole = agent.path.read_bytes()
    agent.path.write_bytes(whole[:-20])
    page = read_page(finder(), ReadPage(agent.id))
    agent.path.write_bytes(whole)
    later = read_page(finder(), ReadPage(agent.id, after=page.end, mark=page.mark))
    assert said(page.entries + later.entries) == ["Do step 0.", "Did step 0.", "你好"]


def test_a_rewritten_log_is_not_read_on(home, finder):
    agent = converse(ClaudeImitation(home, "/shop", clock=Clock()), 2)
    page = read_page(finder(), ReadPage(agent.id))
    agent.path.unlink()
    converse(agent, 3, "other")
    assert read_page(finder(), ReadPage(agent.id, after=page.end, mark=page.mark)).rewritten


def test_an_edit_opens_to_a_diff(agent, finder):
    agent.prompt("Round it")
    agent.result(agent.tool("edit", "cart.py", before="return x", after="return round(x)"))
    (call,) = entries_of(finder(), agent.id, "tool")
    (diff,) = read_entry(finder(), ReadEntry(agent.id, call.key))
    changed = [(attributes["class"], line) for _, attributes, line in diff.body if attributes["class"] != "gap"]
    assert (diff.title, changed) == ("cart.py", [("removed", "-return x\n"), ("added", "+return round(x)\n")])


def test_two_commands_on_one_line_stay_apart(agent, finder):
    agent.prompt("Clean up")
    agent.tool("run", "rm old.txt\n\ncat new.txt")
    assert [entry.text for entry in entries_of(finder(), agent.id, "tool")] == ["rm old.txt ↵ cat new.txt"]


def test_a_huge_output_is_cut_and_can_be_had_whole(agent, finder):
    output = "0123456789" * 100_000
    agent.prompt("Dump it")
    agent.result(agent.tool("run", "dump"), output)
    (result,) = entries_of(finder(), agent.id, "result")
    (part,) = read_entry(finder(), ReadEntry(agent.id, result.key))
    assert (text_of(part.body), part.cut) == (output[:FIRST_CUT], len(output) - FIRST_CUT)
    assert read_entry_text(finder(), ReadEntryText(agent.id, result.key)) == output


def test_subagents_nest_under_their_parent_and_are_linked_from_it(agent, finder):
    agent.prompt("Delegate")
    child = agent.launch("audit")
    agent.finish(child, "All clear.")
    logs_by_file = finder()
    assert [(each.id, each.subagent_count) for each in logs_by_file.listing(ListSessions()).sessions] == [(agent.id, 1)]
    (nested,) = logs_by_file.describe(agent.id).subagents
    assert {entry.child for entry in entries_of(logs_by_file, agent.id, "subagent")} == {nested.id}
    assert said(entries_of(logs_by_file, nested.id, "reply")) == ["All clear."]


def test_the_turns_add_up_to_the_session(agent, finder):
    converse(agent, 1)
    agent.prompt("Delegate")
    agent.finish(agent.launch("audit"))
    agent.reply("Done.", output=5000)
    logs_by_file = finder()
    starts = [int(entry.at.timestamp() * 1000) for entry in entries_of(logs_by_file, agent.id, "prompt")]
    turns = turn_costs(logs_by_file.database, agent.id, starts)
    assert [turn.requests for turn in turns] == [1, 3]
    assert 0 < sum(turn.cost for turn in turns) == pytest.approx(logs_by_file.describe(agent.id).session.cost)


def test_a_deleted_log_keeps_its_cost(home, finder):
    agent = converse(CodexImitation(home, "/shop", clock=Clock()), 2)
    cost = finder().describe(agent.id).session.cost
    agent.path.unlink()
    detail = finder().describe(agent.id)
    assert read_page(finder(), ReadPage(agent.id)).deleted
    assert (detail.file, detail.resume_command) == (None, None)
    assert detail.session.cost == cost > 0


def test_the_list_is_newest_first_in_pages_and_can_be_filtered(home, finder):
    kinds = [(ClaudeImitation, "/shop"), (CodexImitation, "/shop"), (CodexImitation, "/api")] * 2
    ids = [converse(kind(home, folder, clock=Clock(age + 1)), 1).id for age, (kind, folder) in enumerate(kinds)]
    logs_by_file = finder()
    first = logs_by_file.listing(ListSessions(limit=4))
    rest = logs_by_file.listing(ListSessions(cursor=first.cursor))
    assert [each.id for each in first.sessions + rest.sessions] == ids
    assert (rest.cursor, rest.sources, rest.projects) == (None, ["claude", "codex"], ["api", "shop"])
    assert [each.id for each in logs_by_file.listing(ListSessions("codex", "shop")).sessions] == [ids[1], ids[4]]


def test_a_given_name_outlives_the_agent(agent, loft, finder):
    converse(agent, 1)
    SessionNames(loft.paths).give(agent.id, "Friday's fix")
    assert finder().describe(agent.id).session.title == "Friday's fix"


def test_a_path_is_never_an_id(home, finder):
    agent = converse(ClaudeImitation(home, "/shop", clock=Clock()), 1)
    for spelling in str(agent.path), f"claude:{agent.path}", f"claude:../{agent.session_id}", "claude:", "":
        with pytest.raises(NotFoundError, match="There is no session"):
            read_page(finder(), ReadPage(spelling))


def test_the_resume_command_quotes_its_folder(home, finder):
    agent = converse(CodexImitation(home, "/my shop; $(date)", clock=Clock()), 1)
    assert finder().describe(agent.id).resume_command == f"cd '/my shop; $(date)' && codex resume {agent.session_id}"


def test_markdown_keeps_html_as_text_and_links_only_to_the_web():
    tree = markdown_tree(MARKUP.format(port=9))

    def elements(nodes):
        return [each for node in nodes if not isinstance(node, str) for each in (node, *elements(node[2:]))]

    assert {node[0] for node in elements(tree)} == {"p", "br", "span", "a"}
    assert [node[1]["href"] for node in elements(tree) if node[0] == "a"] == ["http://127.0.0.1:9/pixel.png"]
    assert "<script>window.ran = true</script>" in text_of(tree)


def test_a_bare_address_is_a_link_without_what_follows_it():
    address = "https://git.example/shop/pull/7?tab=files"
    link = ["a", {"href": address}, address]
    assert markdown_tree(f"See {address}.") == [["p", {}, "See ", link, "."]]
    assert markdown_tree(f"见{address}然后") == [["p", {}, "见", link, "然后"]]
    assert markdown_tree(f"[{address}]({address})") == [["p", {}, link]]


def test_a_fenced_diff_has_the_colours_of_an_edit():
    [[_, _, removed, _, added]] = markdown_tree("```diff\n-old\n+new\n```")
    assert (removed, added) == (["span", {"class": "removed"}, "-old"], ["span", {"class": "added"}, "+new"])


@pytest.mark.parametrize("language", ["console", "pycon", "bash", "raw", "robotframework"])
def test_highlighting_loses_no_text(language):
    code = "$ npm test\n\t3 passed"
    assert text_of(markdown_tree(f"```{language}\n{code}\n```")) == code


def test_a_script_that_calls_an_mcp_tool_is_known_by_the_tool():
    assert (
        gist_of(tool_call({"name": "exec", "input": "text(await tools.mcp__tracker__list({}));"}, Policy())) == "list"
    )


def chunk(output, code=0):
    return {"chunk_id": "2b368c", "exit_code": code, "output": output}


@pytest.mark.parametrize(
    ("logged", "shown"),
    [
        ("Chunk ID: bf\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\nhi\n", "hi\n"),
        ("Chunk ID: bf\nWall time: 0.1 seconds\nProcess exited with code 2\nOutput:\nno", "Exit code 2\nno"),
        ("Script completed\nWall time 6.1 seconds\nOutput:\n\n" + json.dumps(chunk("a\nb\n")), "a\nb"),
        ("Script completed\nWall time 0.1 seconds\nOutput:\n\n{}", ""),
        ("Chunk ID: bf\nProcess exited with code 0\nOutput:\n{}", "{}"),
        (json.dumps([chunk("a"), chunk("b", 3)]), "a\n\nExit code 3\nb"),
        ('{"chunk_id": "cut off', '{"chunk_id": "cut off'),
        ("Script failed\nOutput:\nboom", "Script failed\nOutput:\nboom"),
    ],
)
def test_codex_results_show_what_the_command_printed(logged, shown):
    assert readable_output(logged) == shown


@pytest.mark.parametrize("recording", sorted(RECORDINGS.glob("*/*/home")), ids=lambda home: "/".join(home.parts[-3:-1]))
def test_every_entry_of_a_real_log_opens_and_no_boilerplate_passes_for_a_prompt(recording, home, finder):
    shutil.copytree(recording, home, dirs_exist_ok=True)
    logs_by_file = finder()
    tops = logs_by_file.listing(ListSessions()).sessions
    assert tops
    for session in [each for top in tops for each in (top, *logs_by_file.describe(top.id).subagents)]:
        entries = read_page(logs_by_file, ReadPage(session.id)).entries
        assert entries
        for entry in entries:
            if entry.kind == "subagent":
                assert logs_by_file.describe(entry.child).session.parent
            elif entry.kind != "compaction":
                assert read_entry(logs_by_file, ReadEntry(session.id, entry.key)) or entry.kind == "tool"
        prompts = said(entry for entry in entries if entry.kind == "prompt")
        assert not [prompt for prompt in prompts if prompt.startswith(("<", "[Subagent Context]", "# AGENTS"))]
