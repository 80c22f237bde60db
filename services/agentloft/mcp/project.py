"""A folder's project, by the name that the ledger gives it. A test holds the two to the same answers."""

import os
import re
from pathlib import Path

LONGEST_NAME = 100
_WORKTREE = re.compile(r"([^/]+)/\.git/worktrees/[^/]+/?$")


def project_at(folder: Path) -> str:
    """The repository's name, also from a linked worktree, or else the folder's own."""
    name = " ".join(os.fsencode(_repository_name(folder) or folder.name or folder).decode(errors="replace").split())
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1].rstrip() + "…"


def _repository_name(folder: Path) -> str | None:
    for top in folder, *folder.parents:
        if top in (Path.home(), top.parent):
            break
        try:
            if (top / ".git" / "HEAD").is_file():
                return top.name
            link = (top / ".git").read_text(encoding="utf-8", errors="replace").strip()
        except OSError:
            continue
        if link.startswith("gitdir: "):
            worktree = _WORKTREE.search(link.removeprefix("gitdir: "))
            return worktree[1] if worktree else top.name
    return None
