"""The working folders that the ledger knows, and their projects' names.

A name depends on all the other projects, so a new folder can rename old threads. That happens in the transaction
that brings it.
"""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from msgspec.structs import astuple, replace

from agentloft.core.calls import Batch, Thread
from agentloft.core.projects.catalog import ProjectCatalog
from agentloft.core.projects.places import GONE, Place, look_at, remembering
from agentloft.core.text import encodable
from agentloft.ledger.database import Database, chunks, placeholders
from agentloft.ledger.recording import rename_threads

LOOK_SECONDS = 10

_COLUMNS = "project", *Place.__struct_fields__
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM places"
# Each open ledger's catalog, with the edition that it is of.
_catalogs: WeakKeyDictionary[Database, tuple[str | None, ProjectCatalog]] = WeakKeyDictionary()
# When each of its folders, with a logged remote, is next looked at.
_looks: WeakKeyDictionary[Database, dict[tuple[str, str], float]] = WeakKeyDictionary()


def load_catalog(database: Database) -> ProjectCatalog:
    """The same object, for as long as nothing has changed."""
    edition, catalog = _catalogs.get(database, (None, None))
    if (stored := _edition(database)) != edition or catalog is None:
        former = defaultdict(set)
        for folder, name in database.execute("SELECT folder, name FROM former_names WHERE folder <> ''"):
            former[folder].add(name)
        places, names = _decoded(database.execute(_SELECT))
        catalog = ProjectCatalog(places, names, {folder: frozenset(each) for folder, each in former.items()})
        _catalogs[database] = stored, catalog
    return catalog


def add_folders(database: Database, folders: Iterable[str | None]) -> None:
    """Those of agents that may have made no call yet. It takes no lock unless one is new."""
    wanted = {encodable(folder) for folder in folders if folder}
    if new := wanted.difference(_stored(database, wanted)[0]):
        with database.transaction():
            _settle(database, dict.fromkeys(new, ""))


def with_project_names(database: Database, batches: list[Batch]) -> list[Batch]:
    """The same batches under their projects' names. It runs inside the transaction that records them."""
    remotes = {thread.folder: "" for batch in batches for thread, _ in batch.calls}
    for summary in (batch.summary for batch in batches):
        folder = summary.thread.folder
        remotes[folder] = max(remotes.get(folder, ""), summary.remote or "")
    remotes.pop("", None)
    names = _settle(database, remotes)

    def named(thread: Thread) -> Thread:
        return replace(thread, project=names.get(thread.folder, thread.project))

    return [
        replace(
            batch,
            summary=replace(batch.summary, thread=named(batch.summary.thread)),
            calls=[(named(thread), calls) for thread, calls in batch.calls],
        )
        for batch in batches
    ]


def adopt_old_folders(database: Database) -> None:
    """A ledger of version 1 has only plain names, but it found them while the folders existed."""
    with database.transaction():
        if _edition(database):  # another process got here first
            return
        names = defaultdict(set)
        for folder, name in database.execute("SELECT DISTINCT folder, project FROM logs WHERE folder <> ''"):
            names[folder].add(name)
        before = ProjectCatalog(former_names={folder: frozenset(each) for folder, each in names.items()})
        after = before.updated([look_at(folder, names=each) for folder, each in names.items()])
        _store(database, after)
        _rename(database, {folder: name for folder, name in after.names.items() if names[folder] != {name}})


def _settle(database: Database, remotes: Mapping[str, str]) -> Mapping[str, str]:
    """Takes folders, each with the remote that its log names, and returns their projects."""
    known, names = _stored(database, remotes)
    due = [(folder, remote) for folder, remote in remotes.items() if _is_due(database, known.get(folder), remote)]
    seen = (remembering(known.get(folder), look_at(folder, remote)) for folder, remote in due)
    if not (news := [place for place in seen if place != known.get(place.folder)]):
        return names
    before = load_catalog(database)
    after = before.updated(news)
    _store(database, after)
    renamed = (folder for folder in after.changed if before.names.get(folder) not in (None, after.names[folder]))
    _rename(database, {folder: after.names[folder] for folder in renamed})
    return after.names


def _is_due(database: Database, known: Place | None, remote: str) -> bool:
    """A known folder may have become a repository, or got an origin. It is not looked at for every commit, though."""
    if known is None or (remote and known.state == GONE and not known.remote):
        return True
    looks, now = _looks.setdefault(database, {}), time.monotonic()
    if is_due := now >= looks.get((known.folder, remote), now):
        looks[known.folder, remote] = now + LOOK_SECONDS
    return is_due


def _edition(database: Database) -> str | None:
    edition: str | None = database.value("SELECT value FROM meta WHERE name = 'projects'")
    return edition


def _stored(database: Database, folders: Collection[str]) -> tuple[dict[str, Place], dict[str, str]]:
    queries = ((f"{_SELECT} WHERE folder IN ({placeholders(some)})", some) for some in chunks(list(folders)))
    return _decoded([row for query in queries for row in database.execute(*query)])


def _decoded(rows: list[Any]) -> tuple[dict[str, Place], dict[str, str]]:
    return {row[1]: Place(*row[1:]) for row in rows}, {row[1]: row[0] for row in rows}


def _store(database: Database, catalog: ProjectCatalog) -> None:
    names, changed = catalog.names, catalog.changed
    rows = [(names[folder], *astuple(catalog.places[folder])) for folder in changed]
    database.execute_many(
        f"INSERT OR REPLACE INTO places ({', '.join(_COLUMNS)}) VALUES ({placeholders(_COLUMNS)})", rows
    )
    database.execute_many("DELETE FROM former_names WHERE folder = ?", [[folder] for folder in changed])
    former = [(folder, name, names[folder]) for folder in changed for name in catalog.former_names[folder]]
    database.insert("former_names", ("folder", "name", "project"), former)
    # Not a counter, whose next number another process would use too if this transaction failed.
    database.execute("INSERT OR REPLACE INTO meta VALUES ('projects', ?)", [edition := os.urandom(8).hex()])
    _catalogs[database] = edition, catalog


def _rename(database: Database, names: Mapping[str, str]) -> None:
    """Takes the new names by folder."""
    threads: dict[str, list[int]] = defaultdict(list)
    for folder, name in names.items():
        database.execute("UPDATE logs SET project = ? WHERE folder = ?", [name, folder])
        select = "SELECT id FROM threads WHERE folder = ? AND folder <> '' AND project <> ?"
        threads[name] += [thread_id for (thread_id,) in database.execute(select, [folder, name])]
    for name, thread_ids in threads.items():
        rename_threads(database, thread_ids, name)
