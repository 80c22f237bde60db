import stat

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.loft import API_TOKEN
from tests.support.waiting import eventually


@pytest.fixture
def stranger(module_loft):
    with httpx.Client(base_url=module_loft.url, trust_env=False) as client:
        yield client


@pytest.mark.parametrize("path", ["/api/status", "/api/events", "/api/agent-activity", "/ui", "/nothing"])
@pytest.mark.parametrize("token", [None, "wrong", API_TOKEN])
def test_no_data_is_given_without_the_token(stranger, path, token):
    assert stranger.get(path, headers={"Authorization": f"Bearer {token}"} if token else {}).status_code == 401
    assert stranger.get("/api/health").status_code == 200


def test_the_page_may_run_only_its_own_files(stranger):
    page = stranger.get("/")
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_other_sites_are_refused_even_with_the_token(module_loft, headers):
    assert module_loft.ui.get("/api/status", headers=headers).status_code == 403
    assert module_loft.ui.get("/api/status", headers={"Origin": module_loft.url}).status_code == 200


def test_settings_are_changed_refused_or_overridden(module_loft):
    assert module_loft.ui.patch("/api/config", json={"scan_interval": 7}).json()["heartbeat_interval"] == 7
    for body, status in ({"scan_interval": "soon"}, 422), ({"scan_intervall": 1}, 422), ({"port": 1234}, 409):
        refused = module_loft.ui.patch("/api/config", json=body)
        assert (refused.status_code, refused.json()["field"]) == (status, *body)
    assert module_loft.ui.patch("/api/config", json={"notify_command": ["touch", "x"]}).status_code == 422
    assert module_loft.ui.get("/api/config").json()["scan_interval"] == 7


def test_tokens_are_made_at_first_start_and_kept_private(loft):
    del loft.env["AGENTLOFT_UI_TOKEN"], loft.env["AGENTLOFT_TOKEN"], loft.env["AGENTLOFT_MEMBER_TOKEN"]
    loft.run("gateway")
    loft.run("cost-api")
    files = eventually(lambda: len(found := [*loft.paths.data.glob("*token")]) == 3 and found)
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert len({file.read_text() for file in files}) == 3


def test_the_stream_gives_both_lists_at_once_and_each_change(loft, imitate):
    loft.up()
    with loft.events() as events:
        first = {}
        while not {"agents", "peers"} <= first.keys():
            first.update([next(events)])
        assert first["agents"] == first["peers"] == []
        agent = imitate("codex").appear()
        agent.prompt("Go")
        [shown] = next(data for name, data in events if name == "agents" and data and data[0]["status"] == "working")
    assert (shown["id"], shown["sessionId"], shown["source"]) == (agent.id, agent.session_id, "codex")


def test_an_appended_line_shows_in_the_browser_and_after_a_reload(loft, imitate, page):
    loft.up()
    page.goto(f"{loft.sign_in_url}#/list")
    expect(page.locator("main")).to_contain_text(f"{loft.home}/.claude")
    agent = imitate("claude").appear()
    agent.prompt("Tidy the cart")
    agent.tool("run", "rm -rf build")
    row = page.locator("tr", has_text="Tidy the cart")
    expect(row).to_contain_text("Running rm")
    agent.ask_permission()
    expect(row.locator(".cell-activity")).to_contain_text("rm -rf build")
    since = loft.agent(status="blocked")["since"]
    page.reload()
    expect(row.locator(".cell-activity")).to_contain_text("rm -rf build")
    assert loft.agent(status="blocked")["since"] == since


def test_the_pages_files_are_served_by_name_only_and_revalidated(module_loft):
    styles = module_loft.ui.get("/ui/main.css")
    assert styles.headers["content-type"].startswith("text/css")
    assert ".office-character" in styles.text
    assert "@import" not in styles.text
    assert module_loft.ui.get("/ui/main.css", headers={"If-None-Match": styles.headers["etag"]}).status_code == 304
    assert module_loft.ui.get("/ui/%2e%2e/guard.py").status_code == 404


def test_a_view_that_could_not_be_loaded_shows_once_it_can(loft, page):
    loft.up()
    page.route("**/ui/settings/view.js", lambda route: route.abort(), times=1)
    page.goto(f"{loft.sign_in_url}#/settings")
    expect(page.locator(".view-settings")).to_contain_text("watcher", timeout=20_000)
