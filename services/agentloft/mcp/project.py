"""A folder's project, as far as the folder alone tells. A test holds it to the ledger's answers."""

import os
import re
from pathlib import Path

LONGEST_NAME = 100
# The git folder that a worktree shares: `shop/.git`, `shop/.bare` or `shop.git`.
_WORKTREE = re.compile(r"(.+?)(?:/\.git|/\.bare|\.git)/worktrees/[^/]+")


def project_at(folder: Path) -> str:
    """The repository's name, also from a linked worktree, or else the folder's own."""
    return possible_names(folder)[0]


def possible_names(folder: Path) -> list[str]:
    """The shortest first. The ledger takes the first that no other project has."""
    root = _root(folder)
    path = f"~/{root.relative_to(Path.home())}" if Path.home() in root.parents else str(root)
    parts = [_shown(part) for part in path.split("/")]
    return ["/".join(parts[start:]) or "/" for start in reversed(range(len(parts)))]


def _shown(part: str) -> str:
    name = " ".join(os.fsencode(part).decode(errors="replace").split())
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1].rstrip() + "…"


def _root(folder: Path) -> Path:
    for top in folder, *folder.parents:
        if top in (Path.home(), top.parent):
            break
        try:
            if (top / ".git" / "HEAD").is_file():
                return top
            link = (top / ".git").read_text(encoding="utf-8", errors="replace").strip()
        except OSError:
            continue
        if link.startswith("gitdir: "):
            worktree = _WORKTREE.fullmatch(os.path.normpath(top / link.removeprefix("gitdir: ")))
            return Path(worktree[1]) if worktree else top
    return folder
