"""Where tools keep a repository's worktrees, so that a path alone tells whose a removed one was."""

import re
from typing import NamedTuple

from agentloft.core.patterns import lazy_pattern
from agentloft.core.projects.git_files import ANY_HOME, homes

# Each is followed by a worktree's own folder.
_AT_THE_REPOSITORY = lazy_pattern(
    r"""(
        /\.(?!git/|cursor/)[^/]+/worktrees(?!/[0-9a-f]{4}/)    # in a tool's own folder, unless an id follows
      | /\.[^/]+-worktrees
      | /?\.worktrees                     # inside it by convention, and beside it in VS Code
      | (?<!/)__worktrees                 # workmux
    )/[^/]""",
    re.VERBOSE,
)
_UNDER_ITS_NAME = [
    # Cursor, Conductor, GitHub's app for agents.
    lazy_pattern(r"(?P<named>.*?/(?:\.cursor/worktrees|conductor/workspaces|copilot-worktrees)/[^/]+)/[^/]+"),
    # A tool that keeps every repository's worktrees, each under an id.
    lazy_pattern(r"(?P<named>.*?/(?:\.(?!git/)[^/]+/worktrees/[^/]+|worktrees/[0-9a-f]{4})/[^/]+)"),
]


class Layout(NamedTuple):
    # The repository's top folder, or else the worktree's.
    top: str
    # Where the path gives only the repository's name: a path that ends with that name.
    named: str = ""


def layout_of(path: str) -> Layout | None:
    if "worktrees" not in path and "workspaces" not in path:
        return None
    for match in _AT_THE_REPOSITORY.finditer(path):
        top = path[: match.start()]
        is_tools = match[1].startswith("/.") and match[1] != "/.worktrees"
        is_central = is_tools and ANY_HOME.fullmatch(top)
        if top and top not in homes() and not is_central:
            return layout_of(top) or Layout(top)
        # In the home folder, it holds one folder for each repository.
        if match[1].endswith("-worktrees") and (below := re.match(r"(/[^/]+)/[^/]+", path[match.end(1) :])):
            return Layout(path[: match.end(1)] + below[0], path[: match.end(1)] + below[1])
    found = next(filter(None, (pattern.match(path) for pattern in _UNDER_ITS_NAME)), None)
    return found and Layout(found[0], found["named"])


def subfolder_in_worktree(path: str) -> str:
    """What follows the worktree's own folder, such as `/apps/admin`. Empty for any other path."""
    if not (layout := layout_of(path)):
        return ""
    if layout.named:
        return path.removeprefix(layout.top)
    *_, innermost = _AT_THE_REPOSITORY.finditer(path)
    return "".join(path[innermost.end() :].partition("/")[1:])
