"""The page's token stays with the page's own origin."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support.loft import UI_TOKEN, Loft
from tests.support.waiting import eventually


def expect_to_be(page, connection):
    expect(page.locator("body")).to_have_attribute("data-connection", connection, timeout=20_000)


@pytest.fixture
def dev_server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.heard.append(str(self.headers))
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard = []
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def test_no_other_port_gets_the_token_and_an_old_cookie_is_withdrawn(module_loft, page, dev_server):
    page.context.add_cookies([{"name": f"agentloft-{module_loft.port}", "value": UI_TOKEN, "url": module_loft.url}])
    page.goto(module_loft.url)
    expect_to_be(page, "signedOut")
    page.goto(f"{module_loft.sign_in_url}#/list")
    expect_to_be(page, "live")
    assert (page.url, page.context.cookies()) == (f"{module_loft.url}/#/list", [])
    page.goto(f"http://127.0.0.1:{dev_server.server_port}/")
    assert page.evaluate("localStorage.length") == 0
    assert dev_server.heard
    assert UI_TOKEN not in "".join(dev_server.heard)
    page.goto(f"{module_loft.url}/?token=wrong")
    expect_to_be(page, "live")


def test_two_instances_do_not_sign_each_other_out(module_loft, tmp_path, page):
    with contextlib.closing(Loft(tmp_path / "other")) as other:
        other.env["AGENTLOFT_UI_TOKEN"] = "другой token+/="
        other.run("gateway")
        eventually(lambda: other.ui.get("/api/health"))
        for link in module_loft.sign_in_url, other.cli("open", "--print").stdout.strip(), module_loft.url, other.url:
            page.goto(link)
            expect_to_be(page, "live")


def test_the_link_in_a_browsers_command_line_works_once(module_loft, tmp_path, browser, monkeypatch):
    opened, launcher = tmp_path / "opened", tmp_path / "browser"
    launcher.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    launcher.chmod(0o755)
    monkeypatch.setitem(module_loft.env, "BROWSER", str(launcher))
    assert module_loft.cli("open").stdout.strip() == module_loft.sign_in_url
    link = eventually(lambda: opened.exists() and opened.read_text().strip())
    assert UI_TOKEN not in link
    assert module_loft.ui.get("/api/status", headers={"Authorization": f"Bearer {link.partition('=')[2]}"}).is_error
    for connection in "live", "signedOut":
        with contextlib.closing(browser.new_context()) as context:
            (page := context.new_page()).goto(link)
            expect_to_be(page, connection)
