"""A machine's side: what leaves it, and what it says when the other end is not a hub in good order."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec
import pytest

from agentloft.core.calls import Call, Thread
from agentloft.core.errors import AgentloftError, LedgerError
from agentloft.ledger.push_format import FORMAT, Push
from agentloft.ledger.readings import credit_for
from agentloft.ledger.recording import record_calls
from agentloft.ledger.shared_ledger import open_postgres
from tests.support.loft import free_port


def accept(body):
    push = msgspec.json.decode(body, type=Push)
    return 200, json.dumps({"revision": push.through, "recorded": push.size, "format": FORMAT})


class FakeHub(BaseHTTPRequestHandler):
    def do_GET(self):
        if not self.path.endswith("/api/health"):
            self.server.heard.append((self.path, b""))
        self.send_error(404)

    def do_POST(self):
        self.server.heard.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
        status, text = self.server.answer(self.server.heard[-1][1])
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(text.encode())


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), FakeHub) as server:
        server.heard, server.answer, server.api_url = [], accept, f"http://127.0.0.1:{server.server_port}/loft/"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def ada(plain_team, server):
    return plain_team.machine("ada", server)


def test_no_text_path_or_hidden_project_leaves(ada, server):
    prompt = {"type": "user", "message": {"role": "user", "content": "Buy Acme"}, "cwd": "/src/clients/Merger"}
    ada.scratch.claude("deal", prompt)
    ada.set(hidden_projects=["merger"])
    ada.work([1], session="deal").work([2], project="clients/shop").push()
    _, (path, body) = server.heard
    assert path == "/loft/api/push"
    assert sorted(thread["project"] for thread in json.loads(body)["threads"]) == ["(hidden)", "shop"]
    assert not [word for word in (b"Acme", b"erger", b"clients", b".jsonl") if word in body]


def test_a_report_names_no_folder_to_the_hub(ada, server):
    ada.work([1], project="clients/shop")
    ada.cli("usage", "--team", "--project", "/src/clients", check=False)
    assert "project=shop" in server.heard[-1][0]
    assert "clients" not in repr(server.heard)


def test_an_odd_call_does_not_hold_up_the_rest(ada):
    odd = Call(1, -5, "m\0" * 300, "", 2**40, 1, 0, 1, 9, logged_cost=1e7)
    with ada.scratch.open() as ledger, ledger.database.transaction():
        credit = credit_for(ledger.machine, Thread("claude", "\0", "s", "", "p" * 999))
        record_calls(ledger.database, ledger.prices, [(credit, [odd])])
    assert ada.work([2]).push().sent == 2


def test_pushes_shrink_to_fit_a_proxy(ada, server):
    server.answer = lambda body: (413, "<html>") if len(body) > 3000 else accept(body)
    assert ada.work(range(200)).push().sent == 200


@pytest.mark.parametrize(
    ("status", "text", "words"),
    [
        (401, "{}", "refused the token"),
        (200, "<html>", "does not answer like a hub"),
        (404, '{"error": "Not Found"}', "does not answer like a hub"),
        (301, "", "redirects to /elsewhere"),
        (502, "<html>", "failed with HTTP 502"),
        (413, "", "Raise its proxy's limit"),
        (400, '{"error": "\\u001b[2Jno"}', "says: no$"),
        (200, '{"revision": 0, "recorded": 0, "format": 2}', "keeps forgetting"),
        (200, '{"revision": 0, "recorded": 0}', "Upgrade the hub"),
    ],
)
def test_a_refusal_is_explained_and_loses_nothing(ada, server, status, text, words):
    server.answer = lambda _: (status, text)
    with pytest.raises(AgentloftError, match=words):
        ada.work(range(3)).push()
    server.answer = accept
    assert ada.push().sent == 3


def test_settings_that_cannot_work_are_explained_without_their_secrets(ada):
    for settings, words in (
        ({"upstream_url": f"http://me:s3cret@127.0.0.1:{free_port()}"}, "Cannot reach the hub at http://127"),
        ({"upstream_url": "http://127.0.0.1:port"}, "Cannot use upstream_url"),
        ({"upstream_token": "s3cret\u200b"}, "upstream_token must be"),
        ({"upstream_url": None}, "agentloft config set upstream_url"),
    ):
        ada.set(**settings)
        with pytest.raises(AgentloftError, match=words) as caught:
            ada.push()
        assert "s3cret" not in str(caught.value)
    for url in f"postgresql://me:s3cret@127.0.0.1:{free_port()}/x", "postgresql://me:s3cret%zz@127.0.0.1/x":
        with pytest.raises(LedgerError, match="database_url") as caught:
            open_postgres(url)
        assert "s3cret" not in str(caught.value)


def test_a_backup_replaces_nothing_and_only_a_backup_is_pushed(ada, server):
    ada.scratch.spend(1)
    ada.cli("budget", "set", "5")
    (folder := ada.home / "copies").mkdir()
    (notes := ada.home / "notes.txt").write_text("Mine")
    for arguments, words in (
        (["ledger", "backup", notes], "was left as it is"),
        (["ledger", "backup", f"{folder}/missing/"], "There is no folder"),
        (["push", "--from", notes], "cannot be read as a ledger"),
        (["push", "--from", folder / "missing"], "There is no file"),
    ):
        done = ada.cli(*arguments, check=False)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    ada.cli("ledger", "backup", folder)
    (backup,) = folder.iterdir()
    assert ada.cli("push", "--from", backup).stdout.startswith("Pushed 1 call to")
    assert (notes.read_text(), len(server.heard)) == ("Mine", 2)
