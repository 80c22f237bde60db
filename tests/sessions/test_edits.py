"""Edits in transcripts and the list of changed files, on what the real agents logged and Git then counted."""

import json
import re
import shutil
from pathlib import Path

import pytest

from agentloft.cli.output.transcript import TranscriptPrinter
from agentloft.core.transcripts import ListChanges, ListSessions, ReadEntry, ReadPage
from agentloft.live.requests import request_for
from agentloft.sources.claude.events import tool_call
from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex import tools as codex_tools
from agentloft.sources.codex.imitation import CodexImitation
from agentloft.sources.diffs import line_counts
from agentloft.sources.events import Change
from agentloft.transcripts import changed_files
from agentloft.transcripts.changed_files import ChangeLists
from agentloft.transcripts.export import whole_export
from agentloft.transcripts.pages import read_entry, read_page
from agentloft.transcripts.transcript import Transcript
from tests.sessions.writing import Clock, converse, edit, edits_of, files_of, listed, text_of
from tests.support.scratch_ledger import DATA

# By run: the files whose counts its log cannot give.
UNSURE = {
    "claude-code-2.1.358": {"old.py", "sub.txt"},
    "codex-0.177.4": {"a.txt", "b.txt", "blank.py", "new.py", "notes.txt", "shell.txt"},
    "codex-0.177.4-direct": {"blank.py", "new.py", "notes.txt"},
    "copilot-1.0.102": set(),
    "gemini-0.72.0": set(),
    "openclaw-2026.9.6": {"added.py", "old.py"},
    "opencode-1.19.5": {"added.py", "notes.txt"},
    "pi-1.11.0": {"blank.py", "new.py", "notes.txt"},
}
CLAUDE, CODEX, CODEX_DIRECT, *_, OPENCODE, PI = UNSURE
WRITTEN_OVER = {(CLAUDE, "sub.txt"): 2, **{(run, "notes.txt"): 3 for run in (CODEX, CODEX_DIRECT, OPENCODE, PI)}}
UNKNOWN = "oldUnknown"


@pytest.fixture
def recorded(home, finder):
    """Gives a run's finder, its session, and what Git counted."""

    def load(run):
        shutil.copytree(DATA / "edits" / run / "home", home, dirs_exist_ok=True, copy_function=shutil.copyfile)
        numstat = json.loads((DATA / "edits" / run / "expected.json").read_text())["numstat"]
        [session] = finder().listing(ListSessions()).sessions
        return finder(), session.id, [line.split("\t") for line in numstat]

    return load


def changed_lines(part):
    return [line for line in text_of(part.body).split("\n") if line.startswith(("+", "-"))]


def diffs_in(finder, session_id):
    """As the page shows them."""
    calls = [entry for entry in read_page(finder, ReadPage(session_id)).entries if entry.kind == "tool"]
    parts = [part for call in calls for part in read_entry(finder, ReadEntry(session_id, call.key))]
    return [
        (part.title.replace("/home/dev/shop/", ""), part.remarks, changed_lines(part))
        for part in parts
        if part.kind == "diff"
    ]


@pytest.mark.parametrize("run", UNSURE)
def test_counts_are_gits_or_are_marked(recorded, run):
    finder, session_id, numstat = recorded(run)
    expected = {path.rpartition(" => ")[2]: (int(added), int(removed)) for added, removed, path in numstat}
    if any(path == "empty.txt => blank.py" for *_, path in numstat):
        expected["empty.txt"] = 0, 0  # Git takes any two empty files for one that has moved
    files = files_of(finder, session_id)
    assert files.keys() == expected.keys()
    assert {path for path, file in files.items() if file.added_is_unsure or file.removed_is_unsure} == UNSURE[run]
    # Git counts a notebook's JSON, and we its cells.
    for path in files.keys() - {"n.ipynb"}:
        file = files[path]
        # Of a file that was written over unknown lines, all count.
        assert file.added_is_unsure or file.added == WRITTEN_OVER.get((run, path), expected[path][0]), path
        assert file.removed_is_unsure or file.removed == expected[path][1], path
        lines = [line[0] for each in edits_of(finder, session_id, path) for line in changed_lines(each.part)]
        assert (lines.count("+"), lines.count("-")) == (file.added, file.removed), path
    if moved := files.get("lib/moved.py"):
        assert (moved.status, moved.moved_from, files["old.py"].status) == ("moved", "move.py", "deleted")


def test_claudes_edits_show_what_they_did(recorded):
    finder, session_id, _ = recorded(CLAUDE)
    diffs = diffs_in(finder, session_id)
    for expected in [
        ("notes.txt", ["write"], ["-b", "+B", "-d"]),
        ("new.py", ["create"], ["+n = 1", "+m = 2"]),
        ("blank.py", ["create"], []),
        ("wipe.txt", ["write"], ["-gone", "-soon"]),
        ("cart.py", ["failed"], ["-missing", "+x"]),
        ("/home/dev/outside.txt", ["failed", "write", UNKNOWN], ["+no"]),
        ("n.ipynb", ["cell"], ["-a = 1", "+a = 5"]),
        ("n.ipynb", ["cell"], ["+# Title"]),
        ("n.ipynb", ["cell"], ["-a = 2", "-print(2)"]),
    ]:
        assert expected in diffs
    [(remarks, lines)] = [rest for title, *rest in diffs if title == "prices.py"]
    assert (remarks, lines[-1], len(lines)) == (["everywhere"], "+both = price(1) + price(2)", 8)
    # A subagent's log has only the text of each result.
    [by_subagent] = edits_of(finder, session_id, "old.py")
    assert by_subagent.subagent == "Tidy the notes"
    assert ("old.py", ["everywhere", "uncounted"], ["-o", "+0"]) in diffs_in(finder, by_subagent.session)
    assert read_entry(finder, ReadEntry(by_subagent.session, by_subagent.key))[0].title == "/home/dev/shop/old.py"


@pytest.mark.parametrize("run", [CODEX, CODEX_DIRECT])
def test_codexs_patches_show_what_they_did(recorded, run):
    finder, session_id, _ = recorded(run)
    diffs = diffs_in(finder, session_id)
    assert diffs[0] == ("old.py", ["delete"], ["-one", "-two", "-three"])
    assert ("move.py → lib/moved.py", ["move"], ["-y = 2", "+y = 3"]) in diffs
    assert ("same.py → renamed.py", ["move"], []) in diffs
    failed = [title for title, remarks, _ in diffs if "failed" in remarks]
    assert failed == ["cart.py", "/home/dev/outside.txt", *["nowhere.txt"] * (run == CODEX)]
    if run == CODEX:
        # A loop's, that of a script which then failed, and a command's.
        assert [title for title, *_ in diffs[-5:]] == ["a.txt", "b.txt", "wipe.txt", "nowhere.txt", "shell.txt"]


@pytest.mark.parametrize(
    ("run", "expected"),
    [(CLAUDE, r"notes.txt \(whole file\).*?-b\s+\+B\s+c\s+-d"), (CODEX, r"old.py \(file deletion\).*?-one\s+-two")],
)
def test_the_export_and_the_terminal_show_the_same(recorded, capsys, run, expected):
    finder, session_id, _ = recorded(run)
    with finder.transcript(session_id) as transcript:
        TranscriptPrinter().items(transcript.after(0, 1000).items)
    for text in capsys.readouterr().out, "".join(whole_export(finder, session_id)):
        assert re.search(expected, text, re.DOTALL)
        assert "cart.py (not applied)" in text


@pytest.mark.parametrize(
    ("run", "last_line", "expected"),
    [
        (CLAUDE, '"tool_use",[^,]+,"name":"Write"', ("notes.txt", ["write", UNKNOWN], ["+a", "+B", "+c"])),
        (CODEX, "Delete File: old.py", ("old.py", ["delete", UNKNOWN], [])),
    ],
)
def test_before_its_result_an_edit_says_what_is_not_known_and_does_not_count(recorded, run, last_line, expected):
    finder, session_id, _ = recorded(run)
    with open(finder.log(session_id).path, "rb+") as log:  # noqa: PTH123
        text = log.read()
        log.truncate(text.index(b"\n", re.search(last_line.encode(), text).end()) + 1)
    assert diffs_in(finder, session_id) == [expected]
    assert expected[0] not in files_of(finder, session_id)


@pytest.mark.parametrize("source", ["claude", "codex", "copilot", "opencode", "pi"])
def test_a_fork_shows_the_edits_that_it_inherited_and_lists_only_its_own(home, finder, monkeypatch, source):
    shutil.copytree(DATA / "edits/forks/home", home, dirs_exist_ok=True, copy_function=shutil.copyfile)
    monkeypatch.setattr(changed_files, "STEP_SECONDS", 0)
    found = [
        ([title for title, *_ in diffs_in(finder(), each.id)], list(files_of(finder(), each.id)))
        for each in finder().listing(ListSessions(source)).sessions
    ]
    assert sorted(found) == [(["first.py"], ["first.py"]), (["first.py", "fork.py"], ["fork.py"])]


def test_an_older_codexs_report_is_read_too(home, finder):
    agent = converse(CodexImitation(home, "/shop", clock=Clock()), 1)
    call = agent.tool("edit", "a.py", before="a", after="b")
    changes = {"/shop/a.py": {"type": "delete", "content": "a\nb\n"}}
    report = {"type": "patch_apply_end", "call_id": call, "success": True, "changes": changes}
    with agent.path.open("a") as log:
        print(json.dumps({"type": "event_msg", "payload": report}), file=log)
    agent.result(call)
    [file] = files_of(finder(), agent.id).values()
    assert (file.path, file.status, file.edits, file.removed) == ("a.py", "deleted", 1, 2)


def test_a_request_names_deletions_moves_and_every_occurrence():
    patch = "*** Begin Patch\n*** Delete File: a\n*** Update File: b\n*** Move to: /etc/c\n@@\n+x\n*** End Patch"
    call = codex_tools.tool_call({"name": "apply_patch", "input": patch}, codex_tools.Policy(folder="/shop"))
    request = request_for(call, [])
    assert (call.may_prompt, request.text) == (True, "a\nb\n/etc/c")
    assert [(each.path, each.moved_to, each.remarks, each.diff) for each in request.changes] == [
        ("a", None, ["delete", UNKNOWN], ""),
        ("b", "/etc/c", ["move"], "@@\n+x"),
    ]
    edits = [{"old_string": "a", "new_string": "b", "replace_all": True}, {"old_string": "c", "new_string": "d"}]
    request = request_for(tool_call("", "MultiEdit", {"file_path": "/a", "edits": edits}), [])
    assert [each.remarks for each in request.changes] == [["everywhere", "uncounted"], []]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("sum(a)", "sum(b)", (1, 1, False, False)),
        ("a\n", "a\nb\n", (1, 0, False, False)),
        # The rest of the line, if there is any, stays or moves.
        (", strict=True", "", (0, 1, True, False)),
        ("a", "a\nb", (1, 0, True, True)),
        ("a\n" * 2000, "a\n" * 2000 + "b\n", (1, 0, True, True)),
    ],
    ids=["in a line", "whole lines", "removal", "split", "huge"],
)
def test_a_piece_of_a_line_gives_a_sure_count_only_if_the_rest_cannot_matter(before, after, expected):
    assert line_counts(Change("a", before, after)) == expected


def test_only_applied_edits_count_and_two_spellings_are_one_file(agent, finder):
    agent.prompt("Go")
    for path in "cart.py", "/home/dev/shop/cart.py", "./lib/../cart.py", "/home/dev/shop2/tax.py":
        edit(agent, path)
    edit(agent, "failed.py", failed=True)
    agent.tool("edit", "waiting.py", before="a", after="b")
    counts = {path: (file.edits, file.added, file.removed) for path, file in files_of(finder(), agent.id).items()}
    assert counts == {"cart.py": (3, 3, 3), "/home/dev/shop2/tax.py": (1, 1, 1)}


@pytest.mark.parametrize(
    ("folder", "spellings", "name"),
    [
        ("C:\\shop", ["C:\\shop\\lib\\a.py", "C:/shop/lib/a.py", "lib/a.py", ".\\lib\\a.py"], "lib\\a.py"),
        ("C:\\shop", ["D:\\a.py", "D:/lib/../a.py"], "D:\\a.py"),
        ("/", ["/a.py", "a.py"], "a.py"),
        ("/shop", ["a\\b\n\t\x1b[2J.py"], "a\\b<U+000A><U+0009><U+001B>[2J.py"),
        ("/shop", ["~\0", "/shop/~\0"], "~<U+0000>"),
    ],
)
def test_odd_paths_get_one_name_that_opens(home, finder, folder, spellings, name):
    agent = converse(ClaudeImitation(home, folder, clock=Clock()), 1)
    for path in spellings:
        edit(agent, path)
    assert list(files_of(finder(), agent.id)) == [name]
    assert [each.part.title for each in edits_of(finder(), agent.id, name)] == [name] * len(spellings)


def test_a_report_is_not_taken_for_that_of_a_file_with_a_similar_name(recorded):
    finder, session_id, _ = recorded(CODEX)
    log = Path(finder.log(session_id).path)
    log.write_text(log.read_text().replace("nowhere.txt", "ipe.txt"))
    assert ("ipe.txt", ["failed", "delete", UNKNOWN], []) in diffs_in(finder, session_id)


def test_a_huge_diff_is_counted_whole_and_shown_cut(home, finder):
    agent = converse(ClaudeImitation(home, "/shop", clock=Clock()), 1)
    for _ in range(2):
        agent.result(agent.tool("edit", "a.bin", before="old\n" * 30_000, after="\0\x1b[2Jnew\n" * 50_000))
    file = files_of(finder(), agent.id)["a.bin"]
    [first] = edits_of(finder(), agent.id, "a.bin")
    assert (file.edits, file.added, file.removed) == (2, 100_000, 60_000)
    assert first.part.cut > 0


def test_files_have_their_names_before_the_ledger_knows_the_session(home, finder, monkeypatch):
    known, agent = finder(), converse(ClaudeImitation(home, "/shop", clock=Clock()), 1)
    edit(agent, "/shop/a.py")
    monkeypatch.setattr(known, "_live_log", listed(known).get)
    assert not known.remembers(agent.id)
    assert list(files_of(known, agent.id)) == ["a.py"]


def test_subagents_count_at_any_depth_and_a_missing_log_is_told_of(home, finder):
    agent = converse(ClaudeImitation(home, "/shop", clock=Clock()), 1)
    child = agent.launch("Child")
    grandchild = child.launch("Grandchild")
    for each in grandchild, agent, child:
        edit(each, "/shop/a.py")
    assert [each.subagent for each in edits_of(finder(), agent.id, "a.py")] == ["Grandchild", None, "Child"]
    grandchild.path.unlink()
    answer = ChangeLists().list_files(finder(), ListChanges(agent.id))
    assert (answer.files[0].edits, answer.missing_logs) == (2, 1)


def test_a_log_is_read_in_steps_once_and_again_only_if_rewritten(home, finder, monkeypatch):
    agent = converse(ClaudeImitation(home, "/shop", clock=Clock()), 30)
    edit(agent, "a.py")
    size, waiting = agent.path.stat().st_size, agent.tool("edit", "b.py", before="a", after="b")
    lists, decoded, items_on = ChangeLists(), [], Transcript.items_on
    monkeypatch.setattr(changed_files, "STEP_SECONDS", 0)
    monkeypatch.setattr(Transcript, "items_on", lambda *given: decoded.append(given[1:]) or items_on(*given))

    def tools_decoded():
        lines = [json.loads(line)["type"] for offset, line in decoded if offset]
        decoded.clear()
        return lines

    assert lists.list_files(finder(), ListChanges(agent.id)).cursor == 0
    assert list(files_of(finder(), agent.id, lists)) == ["a.py"]
    assert tools_decoded() == ["assistant", "user", "assistant"]
    agent.result(waiting)
    assert list(files_of(finder(), agent.id, lists)) == ["a.py", "b.py"]
    assert tools_decoded() == ["user"]
    agent.path.write_bytes(agent.path.read_bytes()[:size])
    assert list(files_of(finder(), agent.id, lists)) == ["a.py"]
