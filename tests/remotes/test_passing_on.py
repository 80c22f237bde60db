"""The gateway, with the test in the place of remote-link, and of remotes that are slow, broken or taken over."""

import contextlib
import gzip
import json
import shlex
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from agentloft.core import topics
from agentloft.core.answer_log import logged_answers
from agentloft.core.bus import Bus
from agentloft.core.files import write_json
from agentloft.core.model import Remote
from agentloft.core.remotes import RemoteAddress, address_file
from agentloft.gateway.remotes.client import LARGEST_ANSWER
from agentloft.sources.claude.imitation import ClaudeImitation
from tests.office.gateway import Gateway, agent, gateway
from tests.page.visit import Visit
from tests.remotes.machines import remote, remotes, write_remote
from tests.sessions.writing import converse
from tests.support.loft import Loft, free_port
from tests.support.waiting import eventually

SESSION = {"id": "claude:1", "shortId": "1", "source": "claude"} | dict.fromkeys(
    ["parent", "title", "project", "folder", "startedAt", "lastAt"]
)
ALLOW = {"requestId": "request-build-4", "decision": "allow"}


class Impostor(BaseHTTPRequestHandler):
    """Gives the server's `reply`, or with None, none."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.asked.append((self.client_address, self.path))
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.reply(self.path) if callable(self.server.reply) else self.server.reply
        if reply is None:
            self.server.released.wait()
            self.close_connection = True
            return
        status, body, *headers = reply
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", len(body))]:
            self.send_header(name, value)
        with contextlib.suppress(OSError):
            self.end_headers()
            self.wfile.write(body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    with contextlib.closing(Loft(tmp_path_factory.mktemp("home"))) as loft:
        converse(ClaudeImitation(loft.home, "/shop"), 1)
        write_remote(loft, "box", "ssh://me@box.example")
        for name in "broker", "parser", "watcher", "cost-api", "gateway":
            loft.run(name)
        eventually(lambda: loft.ui.get("/api/sessions").json()["sessions"], timeout=60)
        with Bus(loft.paths) as bus:
            yield Gateway(loft, bus)


@pytest.fixture
def lead_to(stage):
    """Does what remote-link does while `box` is connected at this address."""
    ended, threads = threading.Event(), []

    def repeat():
        while not ended.wait(1):
            stage.repeat()

    def connect(url, token="token", opened_at=0):
        write_json(address_file(stage.loft.paths, "box"), RemoteAddress(url, token, opened_at=opened_at))
        if not threads:
            stage.publish(topics.REMOTES, [Remote("box", "connected")])
            stage.repeat()
            threads.append(threading.Thread(target=repeat))
            threads[0].start()
        remote(stage.loft, state="connected")

    yield connect
    ended.set()
    for thread in threads:
        thread.join()


@pytest.fixture
def impostor(lead_to):
    with ThreadingHTTPServer(("127.0.0.1", 0), Impostor) as server:
        server.asked, server.reply, server.released = [], None, threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        lead_to(f"http://127.0.0.1:{server.server_port}")
        yield server
        server.released.set()
        server.shutdown()


def page_with(**entry):
    return {"entries": [{"key": "0.0", "kind": "reply", **entry}], "end": 1}


def markup(*body):
    return page_with(part={"kind": "markdown", "title": None, "body": body, "cut": 0})


def nested(depth):
    return ["p", {}, nested(depth - 1)] if depth else "deep"


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((401, {"error": "Wrong token."}), "box refuses its token"),
        ((302, b"", ("Location", "/api/config")), "cannot be used (HTTP 302)"),
        ((200, b"<script>alert(1)</script>", ("Content-Type", "text/html")), "cannot be used"),
        ((200, gzip.compress(b"{}"), ("Content-Encoding", "gzip")), "cannot be used"),
        ((200, b" " * (LARGEST_ANSWER + 1)), "over the limit of 16 MiB"),
        ((200, b'{"x":' + b"[" * 100_000), "cannot be used"),
        ((200, markup(["a", {"href": {"toString": 1}}])), "cannot be used"),
        ((200, markup([])), "cannot be used"),
        ((200, markup(nested(150))), "cannot be used"),
        ((200, page_with(kind="stop", outcome="constructor")), "cannot be used"),
        ((500, {"error": "Broken\x1b[2J\u202e" + "!" * 10_000}), "box says: Broken!!!"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_used_is_one_short_error(stage, impostor, reply, words):
    impostor.reply = reply
    answer = stage.loft.ui.get("/api/sessions/box@claude:1/entries")
    assert (answer.status_code, words in answer.json()["error"]) == (503, True), answer.text
    assert len(answer.json()["error"]) < 1000
    assert len(impostor.asked) == 1


def test_changed_files_are_checked_too(stage, impostor):
    counts = {"added": 1, "removed": 0, "addedIsUnsure": False, "removedIsUnsure": False}
    file = {"path": "a", "status": "edited", "movedFrom": None, "edits": 1, **counts}
    part = {"kind": "diff", "title": "a", "body": ["+"], "cut": 0}
    edit = {"session": "claude:1", "key": "0.0", "at": None, "subagent": None, "part": part, **counts}

    def status(below, **reply):
        impostor.reply = 200, reply
        return stage.loft.ui.get(f"/api/sessions/box@claude:1/{below}").status_code

    files = file, file | {"status": "constructor"}, file | {"added": -1}
    assert [status("changes", files=[each]) for each in files] == [200, 503, 503]
    edits = edit, edit | {"part": part | {"body": [[]]}}, edit | {"at": "2026-01-01T00:00:00"}
    assert [status("changes/diffs?path=a", edits=[each]) for each in edits] == [200, 503, 503]


def test_no_header_comes_through_and_the_connection_is_used_again(stage, impostor):
    impostor.reply = 200, b"<b>\x1b[2J", ("Content-Type", "text/html"), ("Set-Cookie", "a=b"), ("Refresh", "0")
    for below, kind in ("export", "text/markdown"), ("entries/0.0/text", "text/plain"):
        answer = stage.loft.ui.get(f"/api/sessions/box@claude:1/{below}")
        assert (answer.text, answer.headers["content-type"].partition(";")[0]) == ("<b>", kind)
        assert answer.headers["content-disposition"].startswith('attachment; filename="box-claude-1')
        assert not {"set-cookie", "refresh"} & set(answer.headers)
    assert len({client for client, _ in impostor.asked}) == 1


def test_a_pasted_resume_command_only_ever_runs_ssh(stage, impostor, tmp_path):
    def resume(command):
        impostor.reply = 200, {"session": SESSION, "subagents": [], "file": None, "resumeCommand": command}
        return stage.loft.ui.get("/api/sessions/box@claude:1").json()["resumeCommand"]

    sent = """'; touch ran; "$(touch ran)" `touch ran` '"""
    script = f"ssh() {{ printf '%s\\n' \"$@\"; }}; {resume(sent)}"
    *ssh, there = subprocess.check_output(["sh", "-c", script], cwd=tmp_path, text=True).splitlines()
    assert (ssh, shlex.split(there)[-1]) == (["-t", "me@box.example"], sent)
    assert not (tmp_path / "ran").exists()
    assert [resume(each) for each in ("a\ntouch ran", "a\x1b[201~", "a\\'b")] == [None] * 3


def test_a_remotes_markup_stays_text_on_the_page(stage, impostor, page):
    ran = "window.ran = true"
    body = markup(
        ["script", {}, ran],
        ["img", {"src": "x", "onerror": ran}],
        ["p", {"onclick": ran, "style": "position: fixed", "class": "banner", "id": "main"}, "<i>plain</i>"],
        ["a", {"href": f"javascript:{ran}"}, "script link"],
        ["a", {"href": "/api/control/stop"}, "own link"],
        ["p.banner", {}, "class"],
        ["a", {"href": "https://example.com/", "onclick": ran}, "good link"],
    )
    impostor.reply = lambda path: (200, body) if "/entries" in path else (404, {"error": "None."})
    prose = Visit(page, stage.loft, "sessions/box@claude:1")(".prose")
    expect(prose).to_contain_text("<i>plain</i>")
    found = prose.locator("*").evaluate_all("all => all.map(each => [each.localName, each.getAttributeNames()])")
    assert {tag for tag, _ in found} == {"span", "p", "a"}
    assert {name for _, names in found for name in names} == {"data-kind", "href", "title", "target", "rel"}
    assert prose.locator("a").all_inner_texts() == ["good link"]
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize("fault", ["silent", "broken", "gone"])
def test_a_remote_that_fails_is_named_and_the_rest_is_given(stage, impostor, lead_to, fault):
    odd = {"sessions": [SESSION | {"startedAt": "0001-01-01T00:00:00"}], "cursor": None, "sources": [], "projects": []}
    impostor.reply = (200, odd) if fault == "broken" else None
    if fault == "gone":
        lead_to(f"http://127.0.0.1:{free_port()}")
    for path, items in ("sessions", "sessions"), ("search?q=step", "found"), ("remotes/report?timezone=UTC", "rows"):
        answer = stage.loft.ui.get(f"/api/{path}").raise_for_status().json()
        assert ([each["name"] for each in answer["missing"]], len(answer[items])) == (["box"], 1)


def test_a_remote_that_ignores_the_cursor_does_not_hide_older_sessions(stage, impostor):
    newest = SESSION | {"startedAt": "9999-01-01T00:00:00Z"}
    impostor.reply = 200, {"sessions": [newest], "cursor": "more", "sources": [], "projects": []}
    first = stage.loft.ui.get("/api/sessions?limit=1").json()
    second = stage.loft.ui.get("/api/sessions", params={"limit": 1, "cursor": first["cursor"]}).json()
    assert [page["sessions"][0]["project"] for page in (first, second)] == [None, "shop"]


def test_a_sum_keeps_the_marks_of_a_remote_and_counts_no_machine_twice(stage, impostor):
    def total():
        return stage.loft.ui.get("/api/remotes/report?timezone=UTC&by=source").json()

    usage = {"totalCost": 100, "unpricedTokens": 5, "outputIsFloor": True}
    theirs = {"totals": usage, "rows": [{"key": "claude", **usage}], "unpricedModels": ["new"], "missing": []}
    # An older one would have passed over any filter.
    impostor.reply = 200, theirs | {"machine": "box-machine"}
    assert total()["totals"]["totalCost"] < 1
    assert "older agentloft" in total()["missing"][0]["problem"]["text"]
    refused = stage.loft.ui.get("/api/report.csv?ledger=remotes&timezone=UTC")
    assert (refused.status_code, "would lack box" in refused.json()["error"]) == (503, True)

    span = {"start": None, "end": None, "timezone": "UTC"}
    impostor.reply = 200, theirs | {"machine": "box-machine", "span": span}
    added = total()
    for each in added["totals"], *added["rows"]:
        assert (100 < each["totalCost"] < 101, each["unpricedTokens"], each["outputIsFloor"]) == (True, 5, True)
    assert added["unpricedModels"] == ["new"]

    with contextlib.closing(Loft(stage.loft.home / "member")) as member:
        converse(ClaudeImitation(member.home, "/api"), 1)
        member.env |= {
            "AGENTLOFT_MACHINE_NAME": "box-machine",
            "AGENTLOFT_UPSTREAM_URL": stage.loft.api_url,
            "AGENTLOFT_UPSTREAM_TOKEN": member.env["AGENTLOFT_MEMBER_TOKEN"],
        }
        member.cli("push")
    assert total()["totals"] == stage.loft.ui.get("/api/stats/report").json()["totals"]


def test_an_answer_whose_reply_is_lost_is_sent_once_and_said_to_be_in_doubt(stage, impostor):
    impostor.released.set()
    answer = stage.loft.ui.post("/api/agents/box@claude:build/answer", json=ALLOW)
    assert (answer.status_code, "may have your answer" in answer.json()["error"]) == (503, True)
    assert len(impostor.asked) == 1
    assert not logged_answers(stage.loft.paths)[-1].confirmed


def test_no_connection_that_may_be_dead_is_used(stage, impostor, lead_to):
    def is_on_new_connection(method, path, **body):
        stage.loft.ui.request(method, path, **body).raise_for_status()
        *earlier, last = (client for client, _ in impostor.asked)
        return last not in earlier

    impostor.reply = 200, []
    turns = "/api/sessions/box@claude:1/turns"
    assert [is_on_new_connection("GET", turns) for _ in range(2)] == [True, False]
    for _ in range(2):
        assert is_on_new_connection("POST", "/api/agents/box@claude:build/answer", json=ALLOW)
    lead_to(f"http://127.0.0.1:{impostor.server_port}", opened_at=1)
    assert is_on_new_connection("GET", turns)


def test_a_snapshot_that_is_not_repeated_or_not_configured_does_not_count(tmp_path):
    with gateway(tmp_path / "here") as here:
        config = here.loft.paths.config.read_text()
        write_remote(here.loft, "box", "ssh://box")
        remote(here.loft, state="unreachable", saying="has not reported")
        here.publish(topics.REMOTES, [Remote("box", "connected", [agent("a")]), Remote("other", "connected")])
        remote(here.loft, state="connected")
        assert len(remotes(here.loft)) == 1
        remote(here.loft, state="unreachable", agents=[])
        answer = here.loft.ui.get("/api/sessions/box@claude:a")
        assert (answer.status_code, answer.json()["error"][:21]) == (503, "box is not connected.")
        here.loft.paths.config.write_text(config)
        eventually(lambda: remotes(here.loft) == [])
