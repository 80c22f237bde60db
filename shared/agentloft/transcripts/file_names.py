"""One name for a file, however a call spelt its path. The log may come from another system than this one."""

import ntpath
import os
import posixpath
import re

from agentloft.core.text import spelt_out

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def full_path(path: str, folder: str) -> str:
    system = ntpath if _WINDOWS_PATH.match(folder or path) else posixpath
    if path.startswith("~/"):
        path = os.path.expanduser(path)  # noqa: PTH111 - `Path` raises if there is no home
    return str(system.normpath(system.join(folder, path)))


def shown_name(path: str, folder: str) -> str:
    """From the folder, if it is inside. It is one line, and hides no character."""
    separator = "\\" if _WINDOWS_PATH.match(folder) else "/"
    inside = full_path(".", folder).rstrip(separator) + separator
    name = full_path(path, folder).removeprefix(inside)
    return spelt_out(name).replace("\n", "<U+000A>").replace("\t", "<U+0009>")


def may_be_same(path: str, spelling: str) -> bool:
    """Whether `spelling` leads to `path` from some folder."""
    ending = [name for name in _names_in(spelling) if name != ".."]
    return _names_in(path)[-len(ending) :] == ending


def _names_in(path: str) -> list[str]:
    return posixpath.normpath(path.replace("\\", "/")).lstrip("/").split("/")
