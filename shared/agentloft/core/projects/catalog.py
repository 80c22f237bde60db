"""All the working folders that are known, each with its project."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from agentloft.core.model import KnownAs
from agentloft.core.projects.consequences import Listing, found_in_listings, looked_at_again
from agentloft.core.projects.grouping import project_folders
from agentloft.core.projects.names import project_names
from agentloft.core.projects.place_index import PlaceIndex
from agentloft.core.projects.places import GONE, Place, look_at


class ProjectCatalog:
    """It never changes: a new folder gives a new catalog. Its three tables are by working folder."""

    def __init__(
        self,
        places: Mapping[str, Place] | None = None,
        names: Mapping[str, str] | None = None,
        former_names: Mapping[str, frozenset[str]] | None = None,
    ) -> None:
        self.places, self.names, self.former_names = places or {}, names or {}, former_names or {}
        # The folders in which it differs from the catalog that it was made from.
        self.changed: Collection[str] = ()
        self._listing: Listing | None = None

    def including(self, folders: Iterable[str | None]) -> "ProjectCatalog":
        return self.updated([look_at(folder) for folder in {*folders} if folder and folder not in self.places])

    def updated(self, news: Collection[Place]) -> "ProjectCatalog":
        if not news:
            return self
        index = self._index.adding(news)
        index = index.adding(again := looked_at_again(index, news))
        found, listing = found_in_listings(index, news, self._listing)
        index = index.adding(found)
        touched = {place.folder for place in (*news, *again, *found)}
        # A place that has changed also leaves its old relations behind.
        versions = [each[folder] for each in (self.places, index.places) for folder in touched if folder in each]
        roots = project_folders(index.related(versions))
        by_root = project_names(roots.values())
        names = {folder: by_root[root] for folder, root in roots.items()}
        changed = touched.union(folder for folder, name in names.items() if name != self.names.get(folder))
        former = {folder: self._former_names(index.places[folder], names[folder]) for folder in changed}

        after = ProjectCatalog(index.places, {**self.names, **names}, {**self.former_names, **former})
        after.changed, after._index, after._listing = changed, index, listing
        return after

    def project_of(self, place: Place) -> tuple[str, KnownAs]:
        """Also of a folder that no agent works in: it has its repository's project, or else its plain name."""
        name = self.names.get(place.folder) or self._by_sign.get(place.git) or self._by_sign.get(place.origin)
        shared = self._known_as[name] if name else KnownAs()
        names, folders = {*shared.names, place.plain} - {name or place.plain}, {*shared.folders, place.root} - {""}
        return name or place.plain, KnownAs(sorted(names), sorted(folders))

    def _former_names(self, place: Place, name: str) -> frozenset[str]:
        # The last part of a path that was gone from the start may be any subfolder's, and never named a project.
        had = {self.names.get(place.folder, name), name if place.state == GONE else place.plain}
        return self.former_names.get(place.folder, frozenset()) | (had - {name})

    @cached_property
    def _index(self) -> PlaceIndex:
        return PlaceIndex().adding(self.places.values())

    @cached_property
    def _by_sign(self) -> dict[str, str]:
        in_repositories = [place for place in self.places.values() if place.state != GONE]
        return {sign: self.names[each.folder] for each in in_repositories for sign in (each.git, each.origin) if sign}

    @cached_property
    def _known_as(self) -> dict[str, KnownAs]:
        names, folders = defaultdict[str, set[str]](set), defaultdict(set)
        for folder, place in self.places.items():
            names[self.names[folder]].update(self.former_names.get(folder, ()))
            folders[self.names[folder]].add(place.root)
        return {name: KnownAs([*names[name]], [*roots]) for name, roots in folders.items()}
