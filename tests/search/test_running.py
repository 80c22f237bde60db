"""The index as users get it: from the services, and from the commands with nothing running."""

import json

import pytest
from rich.cells import cell_len
from rich.text import Text

from agentloft.cli.output.hits import print_hits
from agentloft.core.system.locks import take_lock
from agentloft.core.transcripts import Search
from agentloft.ingest.catch_up import BULK_BYTES
from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from tests.search.library import stored
from tests.search.test_index import SECRET, log_of, session
from tests.sessions.writing import Clock, converse
from tests.support.waiting import eventually


def found_by_the_page(loft, text):
    findings = loft.ui.get("/api/search", params={"q": text}).raise_for_status().json()
    return [each["session"]["id"] for each in findings["found"]]


def found_by_the_command(loft, *arguments):
    return json.loads(loft.cli("search", "--json", *arguments).stdout)


def test_the_services_build_it_at_the_first_search_and_keep_it_true(loft, library):
    kept, secret = session(loft.home, "kept"), session(loft.home, SECRET)
    loft.up()
    eventually(lambda: len(loft.ui.get("/api/sessions").json()["sessions"]) == 2)
    assert not library.file.exists()
    assert found_by_the_page(loft, SECRET) == [secret.id]
    eventually(lambda: library.unindexed() is None)

    converse(kept, 1, "fresh")
    eventually(lambda: found_by_the_page(loft, "fresh") == [kept.id])

    log_of(loft.home, secret).unlink()
    assert found_by_the_page(loft, SECRET) == []
    eventually(lambda: library.unindexed() is None and (loft.paths.data / "search.sqlite-seal").exists())
    assert SECRET[1:].encode() not in stored(loft.paths.data)

    library.file.path.write_bytes(b"not an index")
    assert found_by_the_page(loft, "fresh") == [kept.id]
    eventually(lambda: library.unindexed() is None)


def test_an_index_that_cannot_be_written_is_named_and_search_goes_on(loft, library):
    agent = session(loft.home)
    library.file.path.mkdir()
    done = loft.cli("search", "step")
    assert agent.session_id[:8] in done.stdout
    assert "Cannot keep the search index" in done.stderr
    loft.up()
    eventually(lambda: found_by_the_page(loft, "step") == [agent.id])
    eventually(lambda: "Cannot keep the search index" in json.dumps(loft.status()))


def test_the_command_prints_sessions_and_their_hits(loft, library):
    old = converse(CodexImitation(loft.home, "/api", clock=lambda: 1_780_000_000), 1, "coupon")
    new = session(loft.home, "coupon", turns=5, hours_ago=2)
    done = loft.cli("search", "DID", "coupon")
    assert done.stdout.count("Did coupon") == 4
    assert "  and more\n" in done.stdout
    assert done.stdout.endswith("  codex  api  Do coupon 0.\n  2026-05-28 20:26  reply   Did coupon 0.\n")
    assert library.unindexed() is None

    def ids(*options):
        told = found_by_the_command(loft, "did coupon", *options)
        return [each["session"]["id"] for each in told["found"]], told["more"]

    assert ids() == ids("-p", "api", "-p", "shop") == ([new.id, old.id], False)
    assert ids("--limit", "1") == ([new.id], True)
    assert ids("--source", "Codex") == ([old.id], False)
    (only,) = found_by_the_command(loft, "coupon", "--session", new.session_id[:8].upper())["found"]
    assert len(only["hits"]) == 10
    assert loft.cli("search", "--", "--force").stdout.startswith("Nothing matches.")


@pytest.mark.parametrize("width", [30, 60, 100])
def test_hits_fit_the_terminal_with_the_match_in_view(home, library, monkeypatch, capsys, width):
    session(home, f"{'购物车 ' * 20}coupon{' and so on' * 20}", turns=1)
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    print_hits(library.searcher().search(Search("coupon")).found)
    heading, *lines = Text.from_ansi(capsys.readouterr().out).plain.splitlines()
    assert ["coupon and" in line for line in lines] == [True, True]
    assert max(map(cell_len, [heading, *lines])) <= width


@pytest.mark.parametrize("arguments", [["search", " "], ["search", "x", "--session", "none"], ["export", "none"]])
def test_a_command_that_cannot_be_used_says_what_to_do(loft, arguments):
    done = loft.cli(*arguments, check=False)
    assert (done.returncode > 0, done.stdout) == (True, "")
    assert "Give some text" in done.stderr or "`agentloft sessions` lists them" in done.stderr


def test_a_long_history_is_indexed_after_the_command(loft, library):
    agent = ClaudeImitation(loft.home, "/shop", clock=Clock())
    agent.prompt("Read the dump")
    agent.result(agent.tool("run", "cat dump"), "x" * BULK_BYTES)
    with take_lock(library.file.lock):
        assert found_by_the_command(loft, "the dump")["found"]
    assert not library.file.exists()
    assert found_by_the_command(loft, "the dump")["found"]
    eventually(lambda: library.unindexed() is None)


def test_export_prints_what_the_page_saves(loft):
    with ClaudeImitation(loft.home, "/shop") as agent:
        converse(agent, 300, "总价")
        loft.env["PYTHONIOENCODING"] = "ascii"
        printed = loft.cli("export", agent.session_id[:8]).stdout
        assert printed.count("Did 总价") == 300
        assert loft.cli("export").stdout == printed
    loft.up()
    assert loft.ui.get(f"/api/sessions/{agent.id}/export").text == printed
