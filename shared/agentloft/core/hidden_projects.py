"""What the setting `hidden_projects` covers. The LAN and the team both ask here."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from agentloft.core.patterns import lazy_pattern
from agentloft.core.system.paths import expand_home
from agentloft.core.text import caseless

# What a team is told in place of a hidden project's name.
HIDDEN_NAME = "(hidden)"

_SEPARATORS = lazy_pattern(r"[,;，；、\n]")


class HiddenProjects:
    """An entry is a folder's name, or several in a row like `clientA/api`, in any letter case. `*` stands for any text.

    It may also be a folder's path. An entry that may be several names, such as "merger; payroll", hides each of them
    as well as the whole.
    """

    def __init__(self, entries: Iterable[str] = ()) -> None:
        typed = {name.strip() for entry in entries for name in (entry, *_SEPARATORS.split(entry))} - {""}
        names = {caseless(spelling) for name in typed for spelling in _spellings(name)}
        self._folders = _by_depth(names)
        # A space is usually part of a name, so a word hides only a project, and not all that lies in such a folder.
        self._projects = _by_depth(names | {word for name in names for word in name.split()})
        spelt = (caseless(f"{Path.home()}{name[1:]}"[1:]) if name.startswith("~/") else name for name in names)
        self._in_dashes = {f"*-{re.sub(r'[^a-z0-9*]', '-', name)}-*" for name in spelt}

    def __bool__(self) -> bool:
        return bool(self._folders)

    def covers(self, project: str | None, *paths: str | None) -> bool:
        """True for a name with a hidden part, and for a path that leads through a hidden project's folder."""
        if project and _has_run(project.split("/"), self._projects):
            return True
        given = [path for path in paths if path and self]
        real = [os.path.realpath(path) for path in given if path.startswith("/") and "\0" not in path]
        return any(map(self._is_hidden_path, {*given, *real}))

    def _is_hidden_path(self, path: str) -> bool:
        names = folder_names(path)
        # An agent may keep notes on a project in a folder named for the project's path, with dashes for slashes.
        dashed = [f"{caseless(name)}-" for name in names if name.startswith("-")]
        if any(fnmatchcase(name, each) for name in dashed for each in self._in_dashes):
            return True
        return _has_run(["~", *names] if path.startswith(f"{Path.home()}/") else names, self._folders)


def folder_names(path: str) -> list[str]:
    """The home folder is left out, or a project with the user's own name would hide all the others."""
    return re.findall(r"[^/\\]+", f"{path}/".removeprefix(f"{Path.home()}/"))


def _spellings(entry: str) -> Iterator[str]:
    """As runs of folder names, in which `~` is the home folder. Agents log a folder with or without its links."""
    path = os.path.normpath(expand_home(entry.replace("\0", "")))
    if not path.startswith("/"):
        yield path
        return
    home = Path.home()
    for folder in Path(path), Path(os.path.realpath(path)):
        yield str("~" / folder.relative_to(home)) if folder.is_relative_to(home) else str(folder).lstrip("/") or "*"
        if home.is_relative_to(folder):
            yield "~"


def _by_depth(patterns: Iterable[str]) -> dict[int, set[str]]:
    depths = defaultdict(set)
    for pattern in patterns:
        depths[pattern.count("/") + 1].add(pattern)
    return depths


def _has_run(names: list[str], by_depth: dict[int, set[str]]) -> bool:
    return any(
        _matches("/".join(names[start : start + depth]), patterns)
        for depth, patterns in by_depth.items()
        for start in range(len(names) - depth + 1)
    )


def _matches(name: str, patterns: set[str]) -> bool:
    plain = caseless(name)
    return plain in patterns or any(fnmatchcase(plain, each) for each in patterns if "*" in each)
