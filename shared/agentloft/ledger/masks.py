"""Which of a machine's projects a team must not learn the names of."""

from collections.abc import Collection
from dataclasses import dataclass, field

from agentloft.core.hidden_projects import HIDDEN_NAME, HiddenProjects
from agentloft.core.text import one_line
from agentloft.ledger.database import Database


@dataclass(frozen=True)
class Mask:
    # The ids of the machines whose projects these are. A team mate's project of the same name is their own affair.
    machines: frozenset[str] = frozenset()
    # Those in the ledger. An agent in a hidden project's subfolder gives its project that subfolder's name.
    projects: frozenset[str] = frozenset()
    setting: HiddenProjects = field(default_factory=HiddenProjects)

    def hides(self, project: str | None) -> bool:
        return project in self.projects or self.setting.covers(project)

    def shown(self, project: str, machine: str) -> str:
        return HIDDEN_NAME if machine in self.machines and self.hides(project) else project


def mask_of(database: Database, machine: str | None, entries: Collection[str]) -> Mask:
    """For `machine`, and any other that has never pushed here: a restored ledger keeps its old machine's id."""
    if not (hidden := HiddenProjects(entries)):
        return Mask()
    ours = "SELECT id FROM machines WHERE id = ? OR pushed_at IS NULL"
    named = database.execute(f"SELECT DISTINCT project, NULL FROM threads WHERE machine IN ({ours})", [machine])
    projects = {project for project, folder in (*named, *_folders(database)) if hidden.covers(project, folder)}
    return Mask(frozenset(each for (each,) in database.execute(ours, [machine])), frozenset(projects), hidden)


def unmatched(database: Database, entries: Collection[str]) -> list[str]:
    """The entries that name no project or folder of any session so far. Only an entry as a whole counts."""
    known = _folders(database) if entries else []
    singly = {entry: HiddenProjects([entry]) for entry in entries}
    return [entry for entry, hidden in singly.items() if not any(hidden.covers(None, *each) for each in known)]


def explain_unmatched(entry: str) -> str:
    advice = "Commas separate names." if " " in entry else "Check its spelling."
    return f"hidden_projects has {one_line(entry, 60)!r}, which matches no project so far. {advice}"


def _folders(database: Database) -> list[tuple[str, str | None]]:
    return database.execute("SELECT DISTINCT project, folder FROM logs")
