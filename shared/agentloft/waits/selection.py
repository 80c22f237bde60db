"""Which agents a question is about, and what their projects are called today."""

import os
from collections.abc import Collection, Sequence

from agentloft.core.errors import InputError
from agentloft.core.projects.catalog import ProjectCatalog
from agentloft.core.projects.names import ends_of
from agentloft.core.text import one_line
from agentloft.ledger.scope import listing
from agentloft.waits.spells import Owner


class Selection:
    """No project, or no source, means any."""

    def __init__(
        self, projects: Sequence[str], sources: Sequence[str], known_sources: Collection[str], catalog: ProjectCatalog
    ) -> None:
        self._catalog = catalog
        self._projects = {os.path.expanduser(each.strip()).rstrip("/").casefold() for each in projects} - {""}  # noqa: PTH111 - a Path raises
        self._sources = {each.strip().casefold() for each in sources} - {""}
        if name := min(self._sources.difference(known_sources), default=None):
            raise InputError(f"{one_line(name, 60)!r} is not a source. Use one of: {', '.join(known_sources)}.")

    def project_of(self, owner: Owner) -> str | None:
        return self._catalog.names.get(owner.folder or "", owner.project)

    def has(self, owner: Owner) -> bool:
        if self._sources and owner.source not in self._sources:
            return False
        return not self._projects or any(name.casefold() in self._projects for name in self._names_of(owner))

    def doubts(self, owners: Collection[Owner]) -> list[str]:
        names = {name.casefold() for owner in owners for name in self._names_of(owner)}
        known = listing(sorted(filter(None, {*map(self.project_of, owners)})))
        unknown = sorted(self._projects - names)
        return [f"No agent was seen in the project {one_line(name, 60)!r}. Known ones: {known}." for name in unknown]

    def _names_of(self, owner: Owner) -> list[str]:
        """A project answers to every name that it has had, and to its folder."""
        folder = owner.folder or ""
        names = self.project_of(owner), owner.project, *self._catalog.former_names.get(folder, ())
        place = self._catalog.places.get(folder)
        return [*(end for name in names if name for end in ends_of(name)), folder, place.root if place else ""]
