"""What a budget's project stands for. It is looked up at each use, since a project may appear after its budget."""

import os
from collections.abc import Collection
from typing import NamedTuple

from agentloft.core.errors import InputError
from agentloft.core.hidden_projects import HIDDEN_NAME
from agentloft.core.system.paths import expand_home
from agentloft.core.text import caseless
from agentloft.core.user_messages import message
from agentloft.ledger.database import Database
from agentloft.ledger.filters import is_path, projects_called, projects_meant
from agentloft.ledger.folder_projects import project_at
from agentloft.ledger.former_names import names_of
from agentloft.ledger.masks import Mask

MOST_NAMED = 3


class BudgetProjects(NamedTuple):
    """Empty for a budget of all projects."""

    # For a filter, and for people. They differ only while nothing matches, and `names` never holds a folder's path.
    filters: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    # As it was typed, if that was a path.
    folder: str | None = None
    has_calls: bool = False

    @property
    def matches_nothing(self) -> bool:
        return bool(self.filters) and not self.has_calls

    def present(self, database: Database) -> set[str]:
        """The projects with calls, by their present names."""
        return projects_called(database, self.filters) if self.has_calls else set()

    def covers(self, database: Database, project: str) -> bool:
        if not self.filters or not names_of(database, project).isdisjoint(self.filters):
            return True
        # Its first call is still to come.
        return not self.has_calls and caseless(project) in map(caseless, self.names)

    def is_parent_folder(self, database: Database) -> bool:
        """Such as `~/acme` of `~/acme/shop`. It is not `shop`, even while it holds no other project."""
        if not (self.folder and (present := self.present(database))):
            return False
        names = {caseless(name) for project in present for name in names_of(database, project)}
        return caseless(_plain_name(self.folder)) not in names and project_at(database, self.path) not in present

    def is_same(self, database: Database, other: "BudgetProjects") -> bool:
        if self.present(database) != other.present(database):
            return False
        if self.has_calls:
            return self.path == other.path or not any(each.is_parent_folder(database) for each in (self, other))
        folders = {each.path for each in (self, other) if each.folder}
        return len(folders) < 2 and {*map(caseless, self.names)} == {*map(caseless, other.names)}

    @property
    def path(self) -> str:
        return os.path.realpath(expand_home(self.folder)) if self.folder else ""


def budget_projects(database: Database, typed: str | None, *, knows_folders: bool = True) -> BudgetProjects:
    if not typed:
        return BudgetProjects()
    filters = tuple(projects_meant(database, typed, knows_folders=knows_folders))
    has_calls = bool(projects_called(database, filters))
    is_as_typed = filters == (typed,)
    names = (_plain_name(typed),) if is_as_typed and not has_calls else filters
    # Beside its namesakes, a project can be called `~/api`.
    folder = typed if is_path(typed) and not (is_as_typed and has_calls) else None
    return BudgetProjects(filters, names, folder, has_calls)


def label_of(names: Collection[str]) -> str | None:
    return ", ".join([*names][:MOST_NAMED] + ["…"] * (len(names) > MOST_NAMED)) or None


def shown_names(names: Collection[str], folder: str | None, mask: Mask) -> list[str]:
    if folder and mask.setting.covers(None, expand_home(folder)):
        return [HIDDEN_NAME]
    return [*dict.fromkeys(HIDDEN_NAME if mask.hides(name) else name for name in names)]


def name_for_hub(database: Database, typed: str, mask: Mask) -> str:
    """A hub knows no folders, and is told of none."""
    projects = budget_projects(database, typed)
    if not projects.folder:
        return typed
    names = shown_names(projects.names, projects.folder, mask)
    if len(names) > 1 or HIDDEN_NAME in names:
        raise InputError(
            message(
                "budget.teamFolder",
                "A hub knows no folders, and {folder} holds {names}. Give a project's name instead.",
                folder=projects.folder,
                names=label_of(names),
            )
        )
    return names[0]


def _plain_name(typed: str) -> str:
    name = typed.strip().replace("\\", "/").rstrip("/").removeprefix("./")
    return (name.rpartition("/")[2] if is_path(typed) or name.startswith("../") else name) or typed
