"""What a source needs to know of a working folder. `core/projects` tells projects apart, and the ledger names them."""

import functools
import os
from pathlib import Path

from agentloft.core.model import ToolFile
from agentloft.core.projects.catalog import ProjectCatalog
from agentloft.core.projects.git_files import checkout_around, first_line
from agentloft.core.projects.places import look_at, plain_name
from agentloft.core.text import encodable, one_line, printable

# These two are asked at each update of an agent.
_checkout = functools.lru_cache(maxsize=1024)(checkout_around)
_place = functools.lru_cache(maxsize=1024)(look_at)


def project_of(folder: str) -> str:
    """A log's project, until the ledger has named it."""
    return plain_name(folder)


def locate_file(name: str, folder: str | None, projects: ProjectCatalog) -> ToolFile:
    """A file as a tool names it, from the folder that the tool works in."""
    path = Path.home() / name[2:] if name.startswith("~/") else Path(printable(folder or "/"), name)
    real = encodable(os.path.realpath(path))
    return ToolFile(encodable(os.path.normpath(path)), real, *projects.project_of(_place(str(Path(real).parent))))


def logged_branch(name: str | None) -> str:
    """Where no branch is checked out, agents log what git answers: HEAD, which no branch can be called."""
    return "" if name == "HEAD" else name or ""


def branch_of(folder: str) -> str | None:
    checkout = _checkout(folder)
    head = first_line(f"{checkout.git}/HEAD") if checkout else ""
    return one_line(head.removeprefix("ref: refs/heads/"), 100) if head.startswith("ref: refs/heads/") else None
