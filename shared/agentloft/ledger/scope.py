"""Which calls a question is about."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct, field

from agentloft.core.hidden_projects import HIDDEN_NAME
from agentloft.core.spending import NO_ACCOUNT, NO_BRANCH
from agentloft.ledger.clients import Clients
from agentloft.ledger.database import Condition, any_of, one_of
from agentloft.ledger.former_names import called
from agentloft.ledger.masks import Mask
from agentloft.ledger.periods import Span

_SAME_NAME = "machine IN (SELECT id FROM machines WHERE name = (SELECT name FROM machines WHERE id = ?))"


class Agents(NamedTuple):
    """What an agent id stands for. An empty field means any."""

    # A machine's id. Machines that share its name count too, as fresh CI runners do.
    machine: str = ""
    source: str = ""
    agent: str = ""

    def condition(self) -> Condition:
        tests = [test for test, value in zip((_SAME_NAME, "source = ?", "agent = ?"), self, strict=True) if value]
        return " AND ".join(tests) or "1 = 1", [*filter(None, self)]


class Scope(Struct, frozen=True):
    """A call must match one value of each field that has any."""

    agents: tuple[Agents, ...] = ()
    sources: tuple[str, ...] = ()
    # Each stands for every project that has had that name.
    projects: tuple[str, ...] = ()
    # With their subagents.
    sessions: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()
    clients: tuple[str, ...] = ()
    span: Span = field(default_factory=Span)
    # Projects that the asker knows only as "(hidden)", in rows and in the filter alike.
    mask: Mask = field(default_factory=Mask)
    client_table: Clients = field(default_factory=Clients)

    def condition(self) -> Condition:
        """SQL over the columns of `threads` and `model`. The span is left to the caller."""
        tests = [condition for _, condition in self._tests()]
        return " AND ".join(test for test, _ in tests) or "1 = 1", [value for _, values in tests for value in values]

    def columns(self) -> set[str]:
        """Those that `condition` tests."""
        is_masked = self.mask.projects and (self.projects or self.branches or self.accounts or self.clients)
        masking = ("machine", "project") if is_masked else ()
        return {column for columns, _ in self._tests() for column in columns}.union(masking)

    def _tests(self) -> Iterator[tuple[tuple[str, ...], Condition]]:
        if self.agents:
            columns = (column for each in self.agents for column, value in each._asdict().items() if value)
            yield tuple(columns), any_of(each.condition() for each in self.agents)
        for column, names in ("source", self.sources), ("session", self.sessions), ("model", self.models):
            if names:
                yield (column,), one_of(column, names)
        if self.projects:
            yield ("project",), any_of(map(self._project_condition, self.projects))
        for column, names, none in ("branch", self.branches, NO_BRANCH), ("account", self.accounts, NO_ACCOUNT):
            if names:
                yield (column,), self._masked(one_of(column, ["" if name == none else name for name in names]), names)
        if self.clients:
            yield self.client_table.columns(), self._masked(self.client_table.condition(self.clients), self.clients)

    def _project_condition(self, name: str) -> Condition:
        # What became of a hidden name would confirm a guess at it.
        condition = called(name, or_formerly=not self.mask.hides(name))
        return condition if name in self.mask.known else self._masked(condition, (name,))

    def _masked(self, condition: Condition, names: tuple[str, ...]) -> Condition:
        """A hidden project's calls answer only to "(hidden)", also as their client, branch and account."""
        if not self.mask.projects:
            return condition
        (test, values), (machines, ids) = condition, one_of("machine", self.mask.machines)
        projects, hidden = one_of("project", self.mask.projects)
        joined = "OR" if HIDDEN_NAME in names else "AND NOT"
        return f"({test} {joined} ({machines} AND {projects}))", [*values, *ids, *hidden]
