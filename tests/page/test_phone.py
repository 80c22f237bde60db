"""A phone: pairing it, installing the page, and its notifications."""

import contextlib
import json
import time

import pytest
from playwright.sync_api import expect

from agentloft.core.config import change_settings
from agentloft.core.devices import Devices
from tests.page.answering import active, asking
from tests.page.icons import ICONS, draw_icon
from tests.page.test_needs_you import block, named
from tests.page.visit import PHONE
from tests.support.waiting import eventually

SHOWN = "navigator.serviceWorker.ready.then((worker) => worker.getNotifications())"
# A headless browser has no notification to tap, and lets only a real tap bring a tab to the front.
TAP = """async () => {
    const [notification] = await registration.getNotifications();
    await new Promise((done) => {
        WindowClient.prototype.focus = async () => done();
        const event = new NotificationEvent("notificationclick", { notification });
        dispatchEvent(Object.assign(event, { waitUntil() {} }));
    });
}"""
PIXELS = """async (url) => {
    const image = Object.assign(new Image(), { src: url });
    await image.decode();
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    return pen.getImageData(0, 0, image.width, image.height).data.join();
}"""


@pytest.fixture
def public_url(running):
    """To a browser, this is another site than the gateway's own address, and as safe as HTTPS."""
    change_settings(running.paths, {"public_url": (url := f"http://desk.localhost:{running.port}")})
    eventually(lambda: running.ui.get("/", headers={"Origin": url}).is_success)
    return url


@pytest.fixture
def phone(browser, public_url):
    errors = []
    options = {"viewport": PHONE, "is_mobile": True, "has_touch": True, "locale": "en-US"}
    with contextlib.closing(browser.new_context(**options, permissions=["notifications"])) as context:
        page = context.new_page()
        page.on("pageerror", errors.append)
        yield page
    assert errors == []


def offer(loft, name):
    return json.loads(loft.cli("pair", name, "--json").stdout)


def pair(page):
    with page.expect_event("load"):
        page.get_by_role("button", name="Pair").tap()
    expect(page.locator("body")).to_have_attribute("data-connection", "live")


def test_a_link_pairs_only_on_a_tap_and_a_revoked_phone_is_told_what_to_do(running, phone, public_url):
    link, code, _ = offer(running, "pixel").values()
    asked = []
    phone.on("request", lambda request: asked.append(f"{request.url} {request.headers}"))
    phone.goto(link)
    expect(phone.locator("body")).to_have_attribute("data-connection", "signedOut")
    assert "pixel" not in running.cli("pair", "--list").stdout
    pair(phone)
    assert phone.url == f"{public_url}/#/office"
    assert code not in "".join(asked)

    with named(running, "Secret plans") as agent:
        block(agent, "make")
        expect(phone.locator(".need")).to_contain_text("Secret plans")
        running.cli("pair", "--revoke", "pixel")
        expect(phone.locator(".sign-in")).to_contain_text("run agentloft pair")
        assert "Secret plans" not in phone.locator("body").inner_text()
    phone.goto(link)
    phone.get_by_role("button", name="Pair").tap()
    expect(phone.get_by_role("alert")).to_contain_text("wrong, used or too old")


def test_a_typed_code_pairs_and_what_a_device_cannot_change_is_locked(running, phone, public_url):
    running.ui.put("/api/budgets", json={"period": "day", "limit": 5}).raise_for_status()
    phone.goto(f"{public_url}/#/settings")
    phone.get_by_label("Pairing code").fill(offer(running, "app")["code"].lower())
    pair(phone)
    expect(phone.locator("#setting-public_url")).to_have_value(public_url)
    expect(phone.locator(".view-settings")).to_contain_text("only on the computer")
    enabled = phone.locator(".view-settings :is(input, select, button):enabled").evaluate_all(
        "all => all.map((each) => each.id)"
    )
    assert enabled == ["setting-language", "setting-theme", "setting-sound", "setting-desktop"]
    phone.goto(f"{public_url}/#/cost")
    expect(phone.locator(".budget input")).to_be_disabled()
    with phone.expect_download() as download:
        phone.get_by_role("link", name="Download CSV").tap()
    assert download.value.path().read_text().startswith("project,requestCount,")
    with named(running, "Cart"):
        phone.goto(f"{public_url}/#/list")
        expect(phone.locator(".agent-name")).to_have_text("Cart")
        expect(phone.locator(".agent-name button")).to_have_count(0)


def test_a_notification_comes_through_the_worker_and_opens_the_card(running, phone, public_url):
    phone.goto(offer(running, "alerts")["link"])
    pair(phone)
    phone.goto(f"{public_url}/#/settings")
    assert phone.evaluate("navigator.serviceWorker.getRegistrations()") == []
    with phone.context.expect_event("serviceworker") as started:
        phone.get_by_label("Notifications").tap()
    eventually(lambda: phone.evaluate("localStorage['agentloft.desktop']") == "true")
    with named(running, "Cart") as agent:
        block(agent, "make two")
        titles = eventually(lambda: phone.evaluate(f"{SHOWN}.then((all) => all.map((each) => each.title))"))
        assert titles == ["Cart: Needs approval"]
        started.value.evaluate(TAP)
        expect(phone.locator(".open-need pre")).to_have_text("make two")
    assert phone.url.startswith(public_url)
    assert phone.evaluate("caches.keys()") == []


def test_an_answer_carries_the_name_of_its_device(stage, responder, show):
    code = Devices(stage.loft.paths).new_code("tablet", time.time())
    tab = show([asker := asking()], view=f"list?pair={code}", size=PHONE, has_touch=True)
    expect(tab(".sign-in")).to_contain_text("already signed in")
    assert tab.serious_findings() == []
    pair(tab.page)
    tab.page.goto(f"{stage.loft.url}/#/list?need={asker.id}")
    active(tab, "Allow").tap()
    expect(tab(".answer-result")).to_have_text("Allowed")
    assert [each.device for each in responder.given] == ["tablet"]


def test_the_page_can_be_installed_with_icons_of_its_logo(running, visit):
    page = visit(running, "settings", size=PHONE).page
    found = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert (found["errors"], found["manifest"]["display"]) == ([], "kStandalone")
    assert {icon["url"].rpartition("/")[2] for icon in found["manifest"]["icons"]} == {"icon-192.png", "icon-512.png"}
    for name in ICONS:
        is_current = page.evaluate(PIXELS, f"/ui/app/{name}") == page.evaluate(PIXELS, draw_icon(page, name))
        assert is_current, "Run `./just icons`."
    page.get_by_label("Theme").select_option("dark")
    expect(page.locator("meta[name=theme-color]")).to_have_attribute("content", "rgb(37, 32, 29)")
