"""All that a machine asks of a hub that is stopped or frozen, directly and behind a TLS proxy."""

import contextlib
import json
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.hub.test_members import A_DOLLAR, at_noon
from tests.hub.test_team_budgets import noting_notices
from tests.hub.tls_proxy import tls_proxy
from tests.support.waiting import eventually

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed.")

COMMANDS = "push", "usage --team", "budget --team", "budget set 99 --team"


@contextlib.contextmanager
def stopped(hub):
    hub.kill()
    yield
    hub.start().ready()


@contextlib.contextmanager
def frozen(hub):
    hub.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        hub.process.send_signal(signal.SIGCONT)


def team_spending(machine):
    with machine.events() as events:
        return [each["used"] for each in next(data for name, data in events if name == "spend")["teamBudgets"]]


def check_all_that_is_asked(ada, words, spent):
    with ThreadPoolExecutor(8) as pool:
        commands = [pool.submit(ada.cli, *each.split(), check=False) for each in COMMANDS]
        # The client gives up after 20 seconds, which is less than a hub that answers gets for a report.
        requests = [pool.submit(ada.ui.get, f"/api/team/{route}") for route in ("stats/report", "budgets")]
        requests.append(pool.submit(ada.ui.put, "/api/team/budgets", json={"period": "day", "limit": 98}))
        assert ada.ui.get("/api/stats/cost").json()["totalCost"] == spent
        assert ada.ui.get("/api/stats/budget").json() == {"used": spent, "hasLimit": False}
        for done in (each.result(timeout=45) for each in commands):
            assert (done.returncode, words in done.stderr, done.stdout) == (1, True, ""), done.stderr
        for answer in (each.result() for each in requests):
            assert (answer.status_code, words in answer.json()["error"]) == (503, True)
    eventually(lambda: words in json.dumps(ada.status()))


@pytest.mark.parametrize("is_proxied", [False, True])
def test_an_outage_is_named_holds_nothing_up_and_loses_or_doubles_nothing(plain_team, is_proxied):
    hub = at_noon(plain_team.hub()).start()
    ada = at_noon(plain_team.machine("ada", hub)).work_now([0], output=5 * A_DOLLAR)
    if is_proxied:
        proxy = plain_team.enter_context(tls_proxy(hub))
        ada.join(proxy).env["SSL_CERT_FILE"] = str(proxy.certificate)
    hub.ready().api.put("/api/budgets", json={"period": "day", "limit": 10}).raise_for_status()
    notices = noting_notices(ada)
    ada.up()
    eventually(lambda: team_spending(ada))

    def go_through(outage, words, number):
        spent = 5 + 3 * number
        with outage(hub):
            check_all_that_is_asked(ada.work_now([number], output=3 * A_DOLLAR), words, spent)
            assert team_spending(ada) == [spent - 3]
        assert [each["limit"] for each in ada.ui.get("/api/team/budgets").json()["budgets"]] == [10]
        eventually(lambda: len(notices()) >= number and words not in json.dumps(ada.status()), timeout=45)
        assert hub.report()["totals"] == ada.api.get("/api/stats/report").json()["totals"]

    go_through(frozen, "does not answer. Check if it is frozen", 1)
    go_through(stopped, "failed with HTTP 502" if is_proxied else "Cannot reach the hub", 2)
    assert ada.usage("--team")["totals"] == ada.usage()["totals"]
    assert [each["title"] for each in notices()] == [f"agentloft: {n}% of a team budget (ada)" for n in (80, 100)]


def test_a_private_certificate_is_explained_and_no_folder_passes_the_proxy(plain_team):
    hub = plain_team.hub().start()
    proxy = plain_team.enter_context(tls_proxy(hub))
    ada = plain_team.machine("ada", proxy).work([1], project="acme/shop").work([2], session="two", project="acme/blog")
    assert "set SSL_CERT_FILE" in ada.cli("push", check=False).stderr
    assert proxy.heard == []

    ada.env["SSL_CERT_FILE"] = str(proxy.certificate)
    hub.ready()
    ada.run("cost-api")
    assert "for project shop" in ada.cli("budget", "set", "5", "--project", "/src/acme/shop", "--team").stdout
    assert "holds blog, shop" in ada.cli("budget", "set", "5", "--project", "/src/acme", "--team", check=False).stderr
    new = {"period": "Daily", "limit": "6 USD", "project": "/src/acme/shop/"}
    assert ada.ready().api.put("/api/team/budgets?replace=false", json=new).status_code == 409
    assert ada.api.put("/api/team/budgets", json=new).json()["replacedLimits"] == [5]
    assert ada.api.get("/api/stats/budget", params={"project": "/src/acme/new"}).json()["hasLimit"] is False
    assert [each for each in proxy.heard if "acme" in each] == []
