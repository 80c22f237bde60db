"""Which calls a question is about."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from agentloft.core.errors import InputError, NotFoundError
from agentloft.core.hidden_projects import HIDDEN_NAME
from agentloft.core.text import encodable, one_line
from agentloft.core.user_messages import message
from agentloft.ledger.database import Database, placeholders
from agentloft.ledger.former_names import called
from agentloft.ledger.masks import Mask
from agentloft.ledger.periods import Span
from agentloft.ledger.sessions import SHORT_ID_LENGTH, short_id

MOST_LISTED = 50


@dataclass(frozen=True)
class Scope:
    """An empty field means any."""

    # A machine's id. Machines that share its name count too, as fresh CI runners do.
    machine: str = ""
    source: str = ""
    agent: str = ""
    # It stands for every project that has had this name.
    project: str = ""
    # With its subagents.
    session: str = ""
    model: str = ""
    span: Span = field(default_factory=Span)
    # Projects that the asker knows only as "(hidden)", in rows and in the filter alike.
    mask: Mask = field(default_factory=Mask)

    def filters(self) -> list[str]:
        """The columns that `condition` tests."""
        return [name for name, value in vars(self).items() if value and name not in ("span", "mask")]

    def condition(self) -> tuple[str, list[object]]:
        """SQL over the columns of `threads` and `model`. The span is left to the caller."""
        tests = {
            "machine IN (SELECT id FROM machines WHERE name = (SELECT name FROM machines WHERE id = ?))": self.machine,
            "source = ?": self.source,
            "agent = ?": self.agent,
            "session = ?": self.session,
            "model = ?": self.model,
        }
        used: dict[str, list[object]] = {test: [value] for test, value in tests.items() if value}
        if self.project:
            used.update([self._project_condition()])
        return " AND ".join(used) or "1 = 1", [value for values in used.values() for value in values]

    def _project_condition(self) -> tuple[str, list[object]]:
        # What became of a hidden name would confirm a guess at it.
        test, values = called(self.project, or_formerly=not self.mask.hides(self.project))
        if not self.mask.projects or self.mask.known:
            return test, values
        machines, projects = [*self.mask.machines, ""], [*self.mask.projects]
        is_hidden = f"(machine IN ({placeholders(machines)}) AND project IN ({placeholders(projects)}))"
        joined = "OR" if self.project == HIDDEN_NAME else "AND NOT"
        return f"({test} {joined} {is_hidden})", [*values, *machines, *projects]


def find_scope(
    database: Database,
    sources: Collection[str],
    *,
    agent_id: str = "",
    source: str = "",
    project: str = "",
    session: str = "",
    model: str = "",
) -> Scope:
    """The scope that filters name, as a person or a request gives them."""
    project, session, model = (encodable(text).replace("\0", "\ufffd") for text in (project, session, model))
    scope = scope_of_agent(database, agent_id, sources)
    if source and source not in sources:
        raise InputError(f"{one_line(source, 60)!r} is not a source. Use one of: {', '.join(sources)}.")
    if source and scope.source not in ("", source):
        raise InputError(f"The agentId is of {scope.source}, but the source is {source}. Leave one of them out.")
    session = _in_full(database, bare_session(session, sources))
    return replace(scope, source=source or scope.source, project=project, session=session, model=model)


def check_names(database: Database, scope: Scope) -> list[str]:
    """Why a filter can match nothing: it may be misspelt, or only new."""
    doubts = []
    for noun, table, name, (test, values) in (
        ("project", "threads", scope.project, called(scope.project)),
        ("model", "priced_models", scope.model, ("model = ?", [scope.model])),
    ):
        if name and not database.value(f"SELECT 1 FROM {table} WHERE {test} LIMIT 1", values):
            known = sorted(row[0] for row in database.execute(f"SELECT DISTINCT {noun} FROM {table}"))
            doubts.append(f"No call has the {noun} {one_line(name, 60)!r} so far. Known ones: {listing(known)}.")
    return doubts


def scope_of_agent(database: Database, agent_id: str | None, sources: Collection[str]) -> Scope:
    """An agent id is `machine`, `machine/source` or `machine/source/agent`."""
    if not agent_id:
        return Scope()
    name, source, agent = [*agent_id.split("/", 2), "", ""][:3]
    machine = database.value("SELECT min(id) FROM machines WHERE name = ?", [encodable(name).replace("\0", "\ufffd")])
    # A known machine has spent nothing with a source that it has not used, and that zero is true.
    if machine and not agent and (not source or source in sources):
        return Scope(machine, source)
    known = known_agent_ids(database)
    if agent_id in known:
        return Scope(machine, source, agent)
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


def bare_session(session: str | None, sources: Collection[str]) -> str:
    """A session can be named with or without its source."""
    source, _, name = (session or "").partition(":")
    return name if name and source in sources else session or ""


def _in_full(database: Database, session: str) -> str:
    """Tables show a session by its short id, so that is what people ask with."""
    if len(session) != SHORT_ID_LENGTH or not session.isalnum():
        return session
    rows = database.execute("SELECT DISTINCT session FROM threads WHERE session LIKE ?", [f"%{session}%"])
    matches = sorted(name for (name,) in rows if short_id(name) == session)
    if len(matches) > 1 and session not in matches:
        raise InputError(f"Several sessions are called {session}. Give one of: {listing(matches)}.")
    return matches[0] if len(matches) == 1 else session


def listing(names: list[str]) -> str:
    more = f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more or "none yet"
