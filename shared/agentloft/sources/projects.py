"""From a working folder to its project and branch. Folders that are gone still have a name."""

import functools
import os
from pathlib import Path

from agentloft.core.model import ToolFile
from agentloft.core.text import base_name, encodable, one_line, printable


@functools.lru_cache(maxsize=1024)
def project_of(folder: str) -> str:
    """The name of the repository, also for a linked worktree, or else of the folder itself."""
    name = base_name(folder) or folder
    if found := _repository(folder):
        top, git = found
        name = git.parents[2].name if git.parent.name == "worktrees" and git.parents[1].name == ".git" else top.name
    return one_line(name, 100)


def locate_file(name: str, folder: str | None) -> ToolFile:
    """A file as a tool names it, from the folder that the tool works in."""
    path = Path.home() / name[2:] if name.startswith("~/") else Path(printable(folder or "/"), name)
    real = os.path.realpath(path)
    return ToolFile(encodable(os.path.normpath(path)), encodable(real), project_of(str(Path(real).parent)))


def branch_of(folder: str) -> str | None:
    found = _repository(folder)
    head = _first_line(found[1] / "HEAD") if found else ""
    return one_line(head.removeprefix("ref: refs/heads/"), 100) if head.startswith("ref: refs/heads/") else None


@functools.lru_cache(maxsize=1024)
def _repository(folder: str) -> tuple[Path, Path] | None:
    """The top folder and git folder. A repository of dotfiles in the home folder claims nothing below it."""
    path = Path(folder)
    for top in (path, *path.parents) if path.is_absolute() else ():
        if top in (Path.home(), top.parent):
            break
        git = top / ".git"
        if _first_line(git / "HEAD"):
            return top, git
        if (link := _first_line(git)).startswith("gitdir: "):
            return top, top / link.removeprefix("gitdir: ")
    return None


def _first_line(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.readline(4096).strip()
    except (OSError, ValueError):
        return ""
