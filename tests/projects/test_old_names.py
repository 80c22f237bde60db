"""A name that a project once had goes on standing for it: in filters and budgets, on a hub, and after an upgrade."""

import contextlib
import shutil
import sqlite3

import pytest

from agentloft.core.spending import Budget
from agentloft.ledger.budgets import Asker, budget_statuses, set_budget, tightest_budget
from agentloft.ledger.filters import check_names
from agentloft.ledger.scope import Scope
from agentloft.ledger.sessions import latest_active, latest_started
from tests.projects.desk import Desk
from tests.support.scratch_ledger import DATA, NOON, response

API = "git@example.com:a/api"
REPOSITORIES = f"repo work/clientA/api-2 {API}; repo work/clientA/api {API}; repo clientB/api; repo old/clientA/api"
FOLDERS = "work/clientA/api-2", "work/clientA/api", "clientB/api", "old/clientA/api", "my-api"
COVERED = {
    "api": {"work/clientA/api", "clientB/api", "old/clientA/api"},
    "clientA/api": {"work/clientA/api", "old/clientA/api"},
    "work/clientA/api": {"work/clientA/api"},
    "api-2": {"work/clientA/api"},
    "pi": set(),
    "%": set(),
}


@pytest.mark.parametrize(("name", "projects"), COVERED.items())
def test_a_name_covers_every_project_that_had_it(desk, name, projects):
    desk.run(REPOSITORIES)
    for folder in FOLDERS:
        everything = desk.work(folder).rows()
    assert desk.rows(project=name) == {project: everything[project] for project in projects}
    sessions = {f"claude:s{FOLDERS.index(folder)}" for project in projects for folder in everything[project]}
    cost = sum(desk.scratch.rows("project")[project] for project in projects)
    with desk.scratch.open() as ledger:
        database = ledger.database
        assert {each for _, each in latest_started(database, "", name, None, 10)} == sessions
        assert {each for _, each in latest_active(database, "claude", name)} == sessions
        assert bool(check_names(database, Scope(projects=(name,)))) == (not projects)
        set_budget(database, Budget("month", 5, project=name), ["claude"])
        assert budget_statuses(database, NOON + 60)[0].used == pytest.approx(cost, abs=1e-9)
        assert {each for each in everything if tightest_budget(database, Asker(project=each), NOON)} == projects


def test_a_hub_follows_the_names_and_hears_of_no_folder(team, hub):
    ada = team.machine("ada", hub)
    desk = Desk(ada.scratch).run(REPOSITORIES)
    for folder in FOLDERS:
        everything = desk.work(folder).rows()
        ada.push()
    assert hub.rows("project") == {project: len(folders) for project, folders in everything.items()}
    assert {name: {*hub.rows("project", project=name)} for name in COVERED} == COVERED
    hub.api.put("/api/budgets", json={"period": "day", "limit": 5, "project": "api-2"}).raise_for_status()
    limited = [each for each in everything if hub.api.get(f"/api/stats/budget?project={each}").json()["hasLimit"]]
    assert limited == ["work/clientA/api"]
    stored = b"".join(file.read_bytes() for file in hub.paths.data.glob("ledger*"))
    assert (str(ada.home).encode() in stored, b"example.com" in stored) == (False, False)


def write_version_one(desk, names):
    """The released ledger, holding one call for each of the desk's sessions, under these plain names."""
    released = DATA / "released" / "0.1.0"
    for name in "ledger.sqlite", "machine-id":
        shutil.copyfile(released / name, desk.scratch.paths.data / name)
    desk.scratch.paths.ledger.rename(old := desk.home / "old.sqlite")
    desk.rows()
    with contextlib.closing(sqlite3.connect(old)) as database, database:
        database.execute("ATTACH ? AS new", [str(desk.scratch.paths.ledger)])
        for table in "threads", "logs", "calls", "rollup", "priced_models":
            columns = ", ".join(row[1] for row in database.execute(f"PRAGMA main.table_info({table})"))
            database.execute(f"DELETE FROM main.{table}")
            database.execute(f"INSERT INTO main.{table} SELECT {columns} FROM new.{table}")
        for table in "threads", "logs":
            renames = [(name, f"s{number}") for number, name in enumerate(names)]
            database.executemany(f"UPDATE main.{table} SET project = ? WHERE session = ?", renames)
    old.replace(desk.scratch.paths.ledger)


@pytest.mark.parametrize("logs_are_gone", [False, True])
def test_a_ledger_of_version_one_keeps_what_it_found_while_the_folders_existed(desk, logs_are_gone):
    desk.run(f"repo a/api {API}; repo api-2 {API}; repo b/api; repo code/shop")
    plain = {
        "a/api": "api",
        "api-2": "api-2",
        "b/api": "api",
        "b/removed": "api",
        "code/shop": "shop",
        "far/removed": "shop",
        "code/shop/vendor/lib": "lib",
        "gone/blog/src": "blog",
        "gone/blog": "blog",
    }
    write_version_one(desk.work(*plain), plain.values())
    if logs_are_gone:
        shutil.rmtree(desk.home / ".claude")
    assert desk.rows() == {
        "a/api": ["a/api", "api-2"],
        "b/api": ["b/api", "b/removed"],
        "shop": ["code/shop", "far/removed"],
        "lib": ["code/shop/vendor/lib"],
        "blog": ["gone/blog/src", "gone/blog"],
    }
    assert (list(desk.rows(project="api")), list(desk.rows(project="api-2"))) == (["a/api", "b/api"], ["a/api"])


def test_a_call_that_moves_to_another_log_renames_nothing_on_a_hub(plain_team):
    hub = plain_team.hub().start().ready()
    ada = plain_team.machine("ada", hub)
    for project, numbers in ("blog", [1, 2]), ("shop", [1]):
        rows = (response(each, NOON + each, output_tokens=5) | {"cwd": f"/src/{project}"} for each in numbers)
        ada.scratch.append(f".claude/projects/{project}/same.jsonl", *rows)
        ada.catch_up()
        ada.push()
    assert (hub.rows("project"), hub.rows("project", project="blog")) == ({"blog": 1, "shop": 1}, {"blog": 1})
