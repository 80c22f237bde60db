"""Which client each project is billed to, by the setting `clients`.

It is worked out for each question, so a change of the setting applies to all history. A call has one client at most:
that of the entry which fits its folder most closely.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from agentloft.core.projects.layouts import subfolder_in_worktree
from agentloft.core.projects.names import ends_of
from agentloft.core.spending import NO_CLIENT
from agentloft.core.system.paths import typed_path
from agentloft.core.text import caseless, one_line
from agentloft.ledger.database import Condition, Database, one_of

# How an entry fits, the loosest first: a lone `*`, a folder around the project, a pattern, its very name or folder,
# and a folder inside it.
ANYTHING, AROUND, PATTERN, EXACT, INSIDE = range(5)


class Clients(Struct, frozen=True):
    names: tuple[str, ...] = ()
    by_project: Mapping[str, str] = field(default_factory=dict)
    # The working folders that have another client than the rest of their project.
    by_folder: Mapping[str, str] = field(default_factory=dict)
    # What in the setting may be a mistake.
    doubts: tuple[str, ...] = ()

    def of(self, project: str, folder: str = "") -> str:
        return self.by_folder.get(folder) or self.by_project.get(project, NO_CLIENT)

    def columns(self) -> tuple[str, ...]:
        """Those that `of` needs. Without the folder, a hub can answer from its summaries."""
        return ("project", "folder") if self.by_folder else ("project",)

    def condition(self, wanted: Collection[str]) -> Condition:
        # Those without a client are not listed, so they are found by leaving the others out.
        if is_inverse := NO_CLIENT in wanted:
            wanted = {*self.names}.difference(wanted)
        test, values = one_of("project", [name for name, client in self.by_project.items() if client in wanted])
        if self.by_folder:
            apart, folders = one_of("folder", self.by_folder)
            theirs, chosen = one_of("folder", [name for name, client in self.by_folder.items() if client in wanted])
            test, values = f"(({test} AND NOT {apart}) OR {theirs})", [*values, *folders, *chosen]
        return f"NOT {test}" if is_inverse else test, values


class Location(NamedTuple):
    """All that an entry is compared with, in one letter case."""

    names: set[str]
    # The top folders of the project's checkouts, and the working folder in its spellings.
    tops: set[str]
    folders: set[str]
    # Its repository's own checkout, and the working folder's place in a checkout, such as `/apps/admin`.
    roots: Collection[str] = ()
    subfolder: str = ""


class Entry:
    def __init__(self, client: str, text: str) -> None:
        self.client, self.text = client, text
        plain = text.strip().replace("\\", "/").rstrip("/")
        # As in `folders`, a relative path starts at the home folder.
        path = os.path.normpath(Path.home() / typed_path(plain))
        self._name, self._folder = _pattern(plain), _pattern(path, os.path.realpath(path))
        self._path = caseless(path)
        self._rank = EXACT if "*" not in plain else PATTERN if plain.strip("*") else ANYTHING
        self._name_length, self._path_length = (len(each.replace("*", "")) for each in (plain, path))

    def fit(self, location: Location) -> tuple[int, int] | None:
        """Of two that fit in the same way, the longer is the closer."""
        if any(map(self._name.fullmatch, location.names)) or any(map(self._folder.fullmatch, location.tops)):
            return self._rank, self._name_length
        if any(map(self._folder.match, location.tops)):
            return AROUND, self._path_length
        return (INSIDE, self._path_length) if any(map(self._folder.match, location.folders)) else None

    def surrounds(self, other: "Entry") -> bool:
        return self._path != other._path and bool(self._folder.match(other._path))


# For each entry that fits: in which way, whether at that very checkout, and its length.
Fits = dict[Entry, tuple[int, bool, int]]


def load_clients(database: Database, setting: Mapping[str, tuple[str, ...] | str]) -> Clients:
    entries = [
        Entry(client, text)
        for client, texts in setting.items()
        for text in ([texts] if isinstance(texts, str) else texts)
        if text.strip()
    ]
    by_project: dict[str, str] = {}
    by_folder: dict[str, str] = {}
    unused, ties = dict.fromkeys(entries), {}
    for project, locations in _locations(database).items() if entries else ():
        whole, fits = _project_fits(entries, locations)
        for entry in {entry for each in fits.values() for entry in each}:
            unused.pop(entry, None)
        best = {folder: _best_clients(each) for folder, each in fits.items()}
        if tie := max((each for each in best.values() if len(each) > 1), default=None):
            ties[project] = tie
        own = {folder: next(iter(each), None) for folder, each in best.items()}
        alike = {*own.values()}
        if client := alike.pop() if len(alike) == 1 else next(iter(_best_clients(whole)), None):
            by_project[project] = client
        by_folder |= {folder: each for folder, each in own.items() if folder and each and each != client}
    doubts = [
        *(f"The client {each.client} has {one_line(each.text)!r}, which matches no project so far." for each in unused),
        *(
            f"{name} fits the clients {' and '.join(best)} alike, and counts for {best[0]}."
            for name, best in ties.items()
        ),
    ]
    return Clients(tuple(setting), by_project, by_folder, tuple(doubts))


def _project_fits(entries: list[Entry], locations: Mapping[str, Location]) -> tuple[Fits, dict[str, Fits]]:
    """Of a project as a whole, and of each of its working folders.

    What fits one checkout fits them all. Only between entries of one kind does a checkout's own come first, as for
    two clients who each have a clone.
    """
    names, tops, roots = (
        {name for each in locations.values() for name in getattr(each, part)} for part in ("names", "tops", "roots")
    )

    @cache
    def shared(subfolder: str) -> Fits:
        location = Location(names, tops, {root + subfolder for root in roots if subfolder})
        return {entry: (fit[0], False, fit[1]) for entry in entries if (fit := entry.fit(location))}

    def fits_at(location: Location) -> Fits:
        fits = shared(location.subfolder)
        own = {entry: fit for entry in entries if (fit := entry.fit(location))}
        return {
            entry: (own[entry][0], not any(map(entry.surrounds, fits)), own[entry][1]) if entry in own else fits[entry]
            for entry in entries
            if entry in own or entry in fits
        }

    return shared(""), {folder: fits_at(location) for folder, location in locations.items()}


def _best_clients(fits: Fits) -> list[str]:
    """More than one is a tie."""
    best = max(fits.values(), default=None)
    return list(dict.fromkeys(entry.client for entry, fit in fits.items() if fit == best))


def _locations(database: Database) -> dict[str, dict[str, Location]]:
    """By project and working folder. A pushed project has no folder."""
    former = defaultdict(set)
    for project, name in database.execute("SELECT DISTINCT project, name FROM former_names"):
        former[project].add(name)
    locations: dict[str, dict[str, Location]] = defaultdict(dict)
    for project, folder, path, top, root in database.execute(
        """SELECT DISTINCT threads.project, threads.folder, path, top, root
           FROM threads LEFT JOIN places ON places.folder = threads.folder"""
    ):
        folders = _caseless((folder, path))
        tops = _caseless((top, root)) or folders
        names = {end for name in _caseless((project, *former[project], *tops)) for end in ends_of(name)}
        locations[project][folder] = Location(
            names, tops, folders, _caseless([root]), caseless(_subfolder(folder, path or "", top or ""))
        )
    return locations


def _subfolder(folder: str, path: str, top: str) -> str:
    return path.removeprefix(top) if top and path.startswith(f"{top}/") else subfolder_in_worktree(folder)


def _caseless(texts: Iterable[str | None]) -> set[str]:
    return {caseless(text) for text in texts if text}


def _pattern(*spellings: str) -> re.Pattern[str]:
    """It ends where a folder's name does. `*` stands for any text within one name."""
    choices = ("[^/]*".join(map(re.escape, re.split(r"\*+", each))) for each in _caseless(spellings))
    return re.compile(f"(?:{'|'.join(choices)})(?![^/])")
