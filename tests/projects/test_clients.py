"""Which client a call is billed to."""

import json
import os
from unittest import mock

import pytest

from agentloft.core.errors import NotFoundError
from agentloft.core.spending import NO_CLIENT
from agentloft.ledger.clients import load_clients

FOLDERS = "code/acme/api", "code/acme/web", "acme-shop", "mono", "mono/globex", "code/acmes", "购物车"


@pytest.fixture
def busy_desk(desk):
    return desk.run("repo code/acme/api; repo mono; mkdir mono/globex").work(*FOLDERS)


def set_clients(desk, **clients):
    desk.scratch.configure(
        "\n".join(["[clients]", *(f"{name} = {json.dumps(each)}" for name, each in clients.items())])
    )


@pytest.mark.parametrize(
    ("entry", "folders"),
    [
        ("acme-*", ["acme-shop"]),
        ("ACME-Shop/", ["acme-shop"]),
        ("api", ["code/acme/api"]),
        ("购物车", ["购物车"]),
        ("mono", ["mono", "mono/globex"]),
        ("~/mono/globex", ["mono/globex"]),
        *((each, ["code/acme/api", "code/acme/web"]) for each in ("~/code/acme", " ~/Code/acme/ ", "$HOME/code/acme")),
        ("code\\acme", ["code/acme/api", "code/acme/web"]),
        ("~/code/*", ["code/acme/api", "code/acme/web", "code/acmes"]),
        ("*", list(FOLDERS)),
    ],
)
def test_an_entry_is_a_name_a_pattern_or_a_folder(busy_desk, entry, folders):
    set_clients(busy_desk, Acme=[entry])
    assert busy_desk.rows("client")["Acme"] == folders


def test_the_closest_entry_wins_and_every_call_has_one_row(busy_desk):
    set_clients(busy_desk, Own=["~/code", "mono"], Acme=["~/code/acme", "acme-*"], Globex=["web", "~/mono/globex"])
    rows = busy_desk.rows("client")
    assert rows == {
        "Acme": ["code/acme/api", "acme-shop"],
        "Globex": ["code/acme/web", "mono/globex"],
        "Own": ["mono", "code/acmes"],
        NO_CLIENT: ["购物车"],
    }
    for client, folders in rows.items():
        assert busy_desk.rows("client", client=client.upper()) == {client: folders}
    assert busy_desk.rows("client", client=["Own", NO_CLIENT]).keys() == {"Own", NO_CLIENT}
    with pytest.raises(NotFoundError, match="no client 'Acne'"):
        busy_desk.rows(client="Acne")


def test_a_worktree_elsewhere_is_the_clients_even_after_it_is_deleted(desk):
    desk.run("repo acme/api; worktree acme/api trees/fix").work("acme/api", "trees/fix").rows()
    desk.run("rm -rf acme trees")
    set_clients(desk, Acme=["~/acme"])
    assert desk.rows("client") == {"Acme": ["acme/api", "trees/fix"]}


@pytest.mark.parametrize(
    ("making", "checkout"),
    [
        ("worktree mono trees/fix; mkdir -p trees/fix/apps/acme", "trees/fix"),
        ("git clone -q mono copy; mkdir -p copy/apps/acme", "copy"),
        ("true", "mono/.claude/worktrees/removed"),
        ("true", ".codex/worktrees/a1b2/mono"),
    ],
)
def test_a_folder_of_a_monorepo_is_its_clients_in_every_checkout(desk, making, checkout):
    desk.run(f"repo mono; {making}").work("mono", checkout, f"{checkout}/apps/acme")
    set_clients(desk, Own=["mono"], Acme=["~/mono/apps/acme"])
    assert desk.rows("client") == {"Acme": [f"{checkout}/apps/acme"], "Own": ["mono", checkout]}
    assert desk.rows("client", client="Acme") == {"Acme": [f"{checkout}/apps/acme"]}


@pytest.mark.parametrize(
    ("acme", "own"), [("~/code/acme", "*"), ("~/code/acme", "~/code"), ("~/code/acme/api", "code")]
)
def test_a_looser_entry_takes_no_clone_from_its_client(desk, acme, own):
    desk.run("repo code/acme/api; git clone -q code/acme/api code/try").work("code/acme/api", "code/try")
    set_clients(desk, Own=[own], Acme=[acme])
    assert desk.rows("client") == {"Acme": ["code/acme/api", "code/try"]}


def test_two_clients_each_pay_for_their_own_clone_and_that_is_no_tie(desk):
    desk.run("repo acme/lib; git clone -q acme/lib beta/lib").work("acme/lib", "beta/lib")
    set_clients(desk, Acme=["~/acme"], Beta=["~/beta"])
    assert desk.rows("client") == {"Acme": ["acme/lib"], "Beta": ["beta/lib"]}
    with mock.patch.dict(os.environ, HOME=str(desk.home)), desk.scratch.open() as ledger:
        assert not load_clients(ledger.database, {"Acme": "~/acme", "Beta": "~/beta"}).doubts


def test_a_tie_and_an_entry_that_matches_nothing_are_named(busy_desk):
    busy_desk.rows()
    with mock.patch.dict(os.environ, HOME=str(busy_desk.home)), busy_desk.scratch.open() as ledger:
        clients = load_clients(ledger.database, {"Acme": ("mono", "acne"), "Globex": "Mono"})
    assert clients.doubts == (
        "The client Acme has 'acne', which matches no project so far.",
        "mono fits the clients Acme and Globex alike, and counts for Acme.",
    )


@pytest.mark.parametrize(
    ("typed", "projects"),
    [("API", {"api"}), ("api/", {"api"}), ("~/code/acme/api", {"api"}), ("~/code/acme", {"api", "web"})],
)
def test_a_project_filter_takes_any_case_and_folders(busy_desk, typed, projects):
    assert busy_desk.rows(project=typed).keys() == projects
