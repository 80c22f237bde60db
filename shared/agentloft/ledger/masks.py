"""Which of a machine's projects a team must not learn the names of."""

from collections.abc import Collection, Iterable

from msgspec import Struct, field
from msgspec.structs import replace

from agentloft.core.hidden_projects import HIDDEN_NAME, HiddenProjects
from agentloft.core.projects.names import ends_of
from agentloft.core.text import one_line
from agentloft.ledger.database import Database

_FOLDERS = """
    SELECT project, folder FROM logs UNION SELECT project, folder FROM places
    UNION SELECT project, root FROM places WHERE root <> ''"""
# Those that a hub only heard of have no folder, and are a team mate's affair.
_FORMER_NAMES = "SELECT project, name FROM former_names WHERE folder <> '' UNION SELECT project, plain FROM places"


class Mask(Struct, frozen=True):
    # The ids of the machines whose projects these are. A team mate's project of the same name is their own affair.
    machines: frozenset[str] = frozenset()
    # Those in the ledger. An agent in a hidden project's subfolder gives its project that subfolder's name.
    projects: frozenset[str] = frozenset()
    setting: HiddenProjects = field(default_factory=HiddenProjects)
    # Every name, present or former, that stands for one of them, and those that stand for no open project as well.
    names: frozenset[str] = frozenset()
    secret_names: frozenset[str] = frozenset()
    # Names that the asker has shown to know. The hidden projects that one stands for go by it, and by no longer one.
    known: tuple[str, ...] = ()

    def hides(self, project: str | None) -> bool:
        if not project or project in self.known:
            return False
        is_secret = project in self.projects or not self.secret_names.isdisjoint(ends_of(project))
        return is_secret or self.setting.covers(project)

    def shown(self, project: str, machine: str) -> str:
        if machine not in self.machines or not self.hides(project):
            return project
        # Where several names are known, nothing here tells which is a project's former one.
        sole = self.known[0] if len(self.known) == 1 else HIDDEN_NAME
        return next((name for name in self.known if name in ends_of(project)), sole)

    def knowing(self, names: Collection[str]) -> "Mask":
        """For a question that is filtered by these names."""
        return self if HIDDEN_NAME in names else replace(self, known=tuple(filter(self.names.__contains__, names)))


def mask_of(database: Database, machine: str | None, entries: Collection[str]) -> Mask:
    """For `machine`, and any other that has never pushed here: a restored ledger keeps its old machine's id."""
    if not (hidden := HiddenProjects(entries)):
        return Mask()
    ours = "SELECT id FROM machines WHERE id = ? OR pushed_at IS NULL"
    named = database.execute(f"SELECT DISTINCT project, project FROM threads WHERE machine IN ({ours})", [machine])
    folders = database.execute(_FOLDERS)
    names = {*named, *database.execute(_FORMER_NAMES), *((project, project) for project, _ in folders)}
    projects = {project for project, name in names if hidden.covers(name)}
    projects.update(project for project, folder in folders if project not in projects and hidden.covers(None, folder))
    theirs = _ends(name for project, name in names if project in projects)
    # Only a name that is in plain sight gives nothing away.
    public = _ends(project for project, _ in names if project not in projects)
    machines = frozenset(each for (each,) in database.execute(ours, [machine]))
    return Mask(machines, frozenset(projects), hidden, theirs, theirs - public)


def unmatched(database: Database, entries: Collection[str]) -> list[str]:
    """The entries that name no project or folder of any session so far. Only an entry as a whole counts."""
    known = [*database.execute(_FOLDERS), *database.execute(_FORMER_NAMES)] if entries else []
    singly = {entry: HiddenProjects([entry]) for entry in entries}
    return [entry for entry, hidden in singly.items() if not any(hidden.covers(None, *each) for each in known)]


def explain_unmatched(entry: str) -> str:
    advice = "Commas separate names." if " " in entry else "Check its spelling."
    return f"hidden_projects has {one_line(entry, 60)!r}, which matches no project so far. {advice}"


def _ends(names: Iterable[str]) -> frozenset[str]:
    return frozenset(end for name in names for end in ends_of(name))
