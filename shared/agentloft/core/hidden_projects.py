"""What the setting `hidden_projects` covers. The LAN and the team both ask here."""

import os
import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

# What a team is told in place of a hidden project's name.
HIDDEN_NAME = "(hidden)"

_SEPARATORS = re.compile(r"[,;，；、\n]")


class HiddenProjects:
    """An entry is a folder's name, in any letter case. `*` stands for any text.

    An entry that may be several names, such as "merger; payroll", hides each of them as well as the whole.
    """

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self._names = {_plain(name) for entry in entries for name in (entry, *_SEPARATORS.split(entry))} - {""}
        # A space is usually part of a name, so a word hides only a project, and not all that lies in such a folder.
        self._words = {word for name in self._names for word in name.split()}
        self._in_dashes = {f"*-{re.sub(r'[^a-z0-9*]', '-', name)}-*" for name in self._names}

    def __bool__(self) -> bool:
        return bool(self._names)

    def covers(self, project: str | None, *paths: str | None) -> bool:
        """True for a hidden project, and for a path that leads through a hidden project's folder."""
        if project and _matches(project, self._names | self._words):
            return True
        given = [path for path in paths if path and self]
        real = [os.path.realpath(path) for path in given if path.startswith("/") and "\0" not in path]
        return any(self._is_hidden_folder(name) for path in {*given, *real} for name in folder_names(path))

    def _is_hidden_folder(self, name: str) -> bool:
        # An agent may keep notes on a project in a folder named for the project's path, with dashes for slashes.
        is_path = name.startswith("-") and any(fnmatchcase(f"{_plain(name)}-", each) for each in self._in_dashes)
        return is_path or _matches(name, self._names)


def folder_names(path: str) -> list[str]:
    """The home folder is left out, or a project with the user's own name would hide all the others."""
    return re.findall(r"[^/\\]+", f"{path}/".removeprefix(f"{Path.home()}/"))


def _plain(name: str) -> str:
    # macOS stores an accent apart from its letter, and a keyboard does not.
    return unicodedata.normalize("NFC", name).strip().casefold()


def _matches(name: str, patterns: set[str]) -> bool:
    plain = _plain(name)
    return plain in patterns or any(fnmatchcase(plain, each) for each in patterns if "*" in each)
