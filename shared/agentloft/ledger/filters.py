"""From filters as a person or a request gives them, to the names that the ledger has."""

import os
import re
from collections.abc import Collection, Iterable, Iterator

from agentloft.core.errors import InputError, NotFoundError
from agentloft.core.hidden_projects import HIDDEN_NAME
from agentloft.core.patterns import lazy_pattern
from agentloft.core.projects.git_files import checkout_around
from agentloft.core.projects.names import ends_of
from agentloft.core.spending import NO_ACCOUNT, NO_BRANCH, NO_CLIENT, Filters
from agentloft.core.system.paths import expand_home
from agentloft.core.text import caseless, encodable, one_line
from agentloft.core.user_messages import message
from agentloft.ledger.clients import Clients
from agentloft.ledger.database import Database, any_of
from agentloft.ledger.folder_projects import project_at
from agentloft.ledger.former_names import called
from agentloft.ledger.scope import Agents, Scope
from agentloft.ledger.short_ids import SHORT_ID_LENGTH, short_id

MOST_LISTED = 50
MOST_VALUES = 200

_PATH = lazy_pattern(r"[/~]|[A-Za-z]:/|\$\{?HOME\b")
_NONE = {"branch": [NO_BRANCH], "account": [NO_ACCOUNT]}
# Each project once, by hopping along an index: a hub has thousands of threads for each.
_PROJECTS = """(
    WITH RECURSIVE hops (name) AS (
        SELECT min(project) FROM threads WHERE project <> ''
        UNION ALL
        SELECT (SELECT min(project) FROM threads WHERE project <> '' AND project > name)
        FROM hops WHERE name IS NOT NULL
    ) SELECT name AS project FROM hops WHERE name IS NOT NULL
) AS projects"""
_TABLES = {"project": _PROJECTS, "model": "priced_models", "branch": "threads", "account": "threads"}


def find_scope(
    database: Database,
    sources: Collection[str],
    filters: Filters,
    clients: Clients | None = None,
    *,
    knows_folders: bool = True,
) -> Scope:
    """Without `knows_folders`, a path is taken for the name at its end, and so confirms no guess at a folder."""
    clients = clients or Clients()
    agents = tuple(agents_of(database, each, sources) for each in values_given(filters.agent_id))
    wanted = tuple(source_meant(each, sources) for each in values_given(filters.source))
    if wanted and agents and all(each.source not in ("", *wanted) for each in agents):
        raise InputError(f"The agentId is of {agents[0].source}, but the source is {wanted[0]}. Leave one of them out.")
    projects = (projects_meant(database, each, knows_folders=knows_folders) for each in values_given(filters.project))
    return Scope(
        agents,
        wanted,
        projects=tuple(name for names in projects for name in names),
        sessions=tuple(session_meant(database, sources, each) for each in values_given(filters.session)),
        models=_values_meant(database, "model", filters.model),
        branches=_values_meant(database, "branch", filters.branch),
        accounts=_values_meant(database, "account", filters.account),
        clients=tuple(_client_meant(each, clients) for each in values_given(filters.client)),
        client_table=clients,
    )


def source_meant(typed: str, sources: Collection[str]) -> str:
    """An agent's full title holds its name: as one word of several, or as all of them run together."""
    words = re.findall(r"[^\W_]+", typed.lower())
    if len(named := {*words, "".join(words), typed}.intersection(sources)) == 1:
        return named.pop()
    advice = "Give the filter once for each." if named else f"Use one of: {', '.join(sources)}."
    raise InputError(f"{one_line(typed, 60)!r} is not a source. {advice}")


def projects_meant(database: Database, typed: str, *, knows_folders: bool = True) -> list[str]:
    """A name in any letter case, or a folder, which stands for the projects in it. What matches none stays as it is."""
    if projects_called(database, [typed]):
        return [typed]
    name = typed.strip().replace("\\", "/").rstrip("/").removeprefix("./")
    present = _known(database, "project")
    if _PATH.match(name):
        # Only a whole name will do: `~/new/api` is not `clientA/api`.
        by_end = (_spellings(end, present) for end in reversed(ends_of(name)))
        return (_projects_in(database, name) if knows_folders else []) or next(filter(None, by_end), [typed])
    former = (each for (each,) in database.execute("SELECT DISTINCT name FROM former_names"))
    return _spellings(name, {end for each in (*present, *former) for end in ends_of(each)}) or [typed]


def projects_called(database: Database, names: Iterable[str]) -> set[str]:
    """The projects with calls that any of these names stands for, by their present names."""
    test, values = any_of(map(called, names))
    return {project for (project,) in database.execute(f"SELECT project FROM {_PROJECTS} WHERE {test}", values)}


def is_path(typed: str) -> bool:
    return bool(_PATH.match(typed.strip().replace("\\", "/")))


def check_names(database: Database, scope: Scope) -> list[str]:
    """Why a filter matches nothing: it may be misspelt, or only new."""
    unmatched = [("project", name) for name in scope.projects if not projects_called(database, [name])]
    for noun, names in ("model", scope.models), ("branch", scope.branches), ("account", scope.accounts):
        known = {*_known(database, noun), NO_BRANCH, NO_ACCOUNT} if names else set()
        unmatched += [(noun, name) for name in names if name not in known]
    return [
        f"No call has the {noun} {one_line(name, 60)!r} so far. Known ones: {listing(_known(database, noun))}."
        for noun, name in unmatched
    ]


def check_folders(database: Database, projects: list[str]) -> Iterator[str]:
    """Whoever names a part of a repository would not expect the calls of the rest."""
    for typed in filter(is_path, values_given(projects)):
        folder = os.path.realpath(expand_home(typed.strip()))
        checkout = checkout_around(folder)
        if (
            checkout
            and checkout.top != folder
            and (project := project_at(database, checkout.top)) in projects_meant(database, typed)
        ):
            yield (
                f"{one_line(typed, 200)} is a part of the project {project}, and this covers all of it. To count"
                " a folder apart, give it to a client, and use `agentloft usage --client`."
            )


def agents_of(database: Database, agent_id: str | None, sources: Collection[str]) -> Agents:
    """An agent id is `machine`, `machine/source` or `machine/source/agent`."""
    if not agent_id:
        return Agents()
    name, source, agent = [*_storable(agent_id).split("/", 2), "", ""][:3]
    machines = dict(database.execute("SELECT name, min(id) FROM machines GROUP BY name"))
    name, source = [*_spellings(name, machines), name][0], source.lower()
    # A known machine has spent nothing with a source that it has not used, and that zero is true.
    if name in machines and not agent and (not source or source in sources):
        return Agents(machines[name], source)
    known = known_agent_ids(database)
    for spelt in _spellings("/".join(filter(None, (name, source, agent))), known):
        if spelt.startswith(f"{name}/{source}"):
            return Agents(machines[name], source, spelt[len(f"{name}/{source}/") :])
    raise NotFoundError(
        message(
            "agentId.unknown",
            "There is no agentId {id!r}. Known ones: {known}.",
            id=one_line(agent_id, 100),
            known=listing(known),
        )
    )


def known_agent_ids(database: Database) -> list[str]:
    rows = database.execute(
        "SELECT DISTINCT name, source, agent FROM machines LEFT JOIN threads ON threads.machine = machines.id"
    )
    return sorted({"/".join(filter(None, row[:length])) for row in rows for length in (1, 2, 3)})


def session_meant(database: Database, sources: Collection[str], typed: str) -> str:
    """With or without its source. Tables show a session by its short id, so that is what people ask with."""
    source, _, name = (whole := _storable(typed).strip()).partition(":")
    session = name if name and source in sources else whole
    if session.islower() and len(session) != SHORT_ID_LENGTH:
        return session
    rows = database.execute(
        "SELECT DISTINCT session FROM threads WHERE lower(session) LIKE ?", [f"%{session.lower()}%"]
    )
    matches = sorted(name for (name,) in rows if session.lower() in (name.lower(), short_id(name).lower()))
    if len(matches) > 1 and session not in matches:
        raise InputError(f"Several sessions are called {session}. Give one of: {listing(matches)}.")
    return matches[0] if len(matches) == 1 else session


def listing(names: list[str]) -> str:
    more = f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more or "none yet"


def values_given(values: list[str]) -> list[str]:
    if len(values) > MOST_VALUES:
        raise InputError(f"A filter takes at most {MOST_VALUES} values.")
    return [_storable(value) for value in dict.fromkeys(values) if value]


def _storable(text: str) -> str:
    return encodable(text).replace("\0", "\ufffd")


def _spellings(typed: str, known: Iterable[str]) -> list[str]:
    """The name itself if it is known, or else those that differ from it only in letter case."""
    alike = sorted(name for name in known if caseless(name) == caseless(typed))
    return [typed] if typed in alike else alike


def _known(database: Database, noun: str) -> list[str]:
    return sorted(name for (name,) in database.execute(f"SELECT DISTINCT {noun} FROM {_TABLES[noun]}") if name)


def _values_meant(database: Database, noun: str, typed: list[str]) -> tuple[str, ...]:
    known = [*_known(database, noun), *_NONE.get(noun, ())] if any(typed) else []
    return tuple(name for each in values_given(typed) for name in _names_meant(noun, each, known) or [each])


def _names_meant(noun: str, typed: str, known: Collection[str]) -> list[str]:
    """Brackets, as in `(no client)`, are easily left out. So is the dot of an account, which is also a folder."""
    readings = [typed, name := typed.strip(), f"({name})"]
    if noun == "account":
        # Not its last name alone, which an account in another folder may have.
        readings += [f".{name}", expand_home(name).rstrip("/").removeprefix(expand_home("~/"))]
    return next(filter(None, (_spellings(each, known) for each in readings)), [])


def _client_meant(typed: str, clients: Clients) -> str:
    if names := _names_meant("client", typed, (*clients.names, NO_CLIENT, HIDDEN_NAME)):
        return names[0]
    raise NotFoundError(
        message(
            "client.unknown",
            "There is no client {name!r}. Clients are set in Settings, or under [clients] in config.toml.",
            name=one_line(typed, 60),
        )
    )


def _projects_in(database: Database, typed: str) -> list[str]:
    folder = os.path.normpath(expand_home(typed))
    starts = f"{folder}/", f"{os.path.realpath(folder)}/"
    places = database.execute("SELECT project, folder, path, root FROM places")
    inside = {project for project, *paths in places if any(f"{path}/".startswith(starts) for path in paths)}
    # Path.is_dir raises at a name that is too long.
    return sorted(inside) or ([project_at(database, folder)] if os.path.isdir(folder) else [])  # noqa: PTH112
