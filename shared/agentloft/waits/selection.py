"""Which agents a question is about, and what their projects are called today."""

from collections.abc import Collection
from dataclasses import dataclass, field

from agentloft.core.config import load_config
from agentloft.core.projects.catalog import ProjectCatalog
from agentloft.core.projects.names import ends_of
from agentloft.core.system.paths import Paths
from agentloft.core.text import one_line
from agentloft.ledger.filters import listing, projects_meant, source_meant, values_given
from agentloft.ledger.ledger import open_ledger
from agentloft.sources.registry import load_sources
from agentloft.waits.spells import Owner


@dataclass(frozen=True)
class Selection:
    """No project, or no source, means any."""

    catalog: ProjectCatalog = field(default_factory=ProjectCatalog)
    projects: frozenset[str] = frozenset()
    sources: frozenset[str] = frozenset()

    def project_of(self, owner: Owner) -> str | None:
        return self.catalog.names.get(owner.folder or "", owner.project)

    def has(self, owner: Owner) -> bool:
        if self.sources and owner.source not in self.sources:
            return False
        return not self.projects or not self.projects.isdisjoint(self._names_of(owner))

    def doubts(self, owners: Collection[Owner]) -> list[str]:
        known = listing(sorted(filter(None, {*map(self.project_of, owners)})))
        unknown = sorted(self.projects.difference(*map(self._names_of, owners)))
        return [f"No agent was seen in the project {one_line(name, 60)!r}. Known ones: {known}." for name in unknown]

    def _names_of(self, owner: Owner) -> set[str]:
        """A project answers to every name that it has had."""
        names = self.project_of(owner), owner.project, *self.catalog.former_names.get(owner.folder or "", ())
        return {end for name in names if name for end in ends_of(name)}


def find_selection(paths: Paths, catalog: ProjectCatalog, projects: list[str], sources: list[str]) -> Selection:
    """The filters mean what they mean in a report on cost, so the ledger says which projects those are."""
    meant = values_given(projects)
    if meant and paths.ledger.exists():
        with open_ledger(paths, load_config(paths).settings) as ledger:
            meant = [name for each in meant for name in projects_meant(ledger.database, each)]
    wanted = (source_meant(each, load_sources()) for each in values_given(sources))
    return Selection(catalog, frozenset(meant), frozenset(wanted))
