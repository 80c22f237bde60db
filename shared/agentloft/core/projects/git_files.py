"""What git's own files say of a folder, as gitrepository-layout(5) describes them. No git is run."""

import contextlib
import functools
import os
import re
from collections.abc import Iterator
from os.path import basename, dirname, join
from typing import NamedTuple

from agentloft.core.patterns import lazy_pattern
from agentloft.core.projects.remotes import local_path, remote_identity

LARGEST_FILE = 1024 * 1024
# Logs that were copied, or mounted in a container, speak of another home folder than ours.
ANY_HOME = lazy_pattern(r"\A(?:[A-Za-z]:)?/(?:home|Users)/[^/]+")

_SECTION = lazy_pattern(r'\s*\[\s*([\w.-]+)\s*(?:"(.*?)")?\s*\](.*)')
_VARIABLE = lazy_pattern(r'\s*([A-Za-z][\w-]*)\s*(?:=((?:"(?:\\.|[^"\\])*"|\\.|[^"\\#;])*))?')


class Checkout(NamedTuple):
    top: str
    # Its own git folder, which has its HEAD.
    git: str


class Repository(NamedTuple):
    # The git folder that all its worktrees share.
    git: str
    # The folder that it is named after. Empty where only a worktree is known, of a git folder that is kept elsewhere.
    root: str
    # A remote's identity, or the root of the local repository that it is a clone of.
    origin: str
    # Stays the same when it is moved, and differs in a copy.
    mark: str
    is_bare: bool
    is_there: bool


def checkout_around(path: str) -> Checkout | None:
    """A repository of dotfiles in the home folder claims nothing below it."""
    return next(filter(None, map(checkout_at, below_home(path))), None) if os.path.isabs(path) else None


def below_home(path: str) -> Iterator[str]:
    """A folder and those around it, short of the home folder and the root."""
    home = homes()
    while path not in home and (parent := path.rpartition("/")[0]) != path and path != "/":
        yield path
        path = parent


def homes() -> tuple[str, str]:
    """The home folder as it is spelt, and with links followed."""
    return _spellings(os.path.expanduser("~"))


def checkout_at(top: str) -> Checkout | None:
    dot_git = join(top, ".git")
    if (link := first_line(dot_git)).startswith("gitdir: "):
        return Checkout(top, real_path(join(top, link.removeprefix("gitdir: "))))
    for git in dot_git, join(top, ".bare"), *[top] * top.endswith(".git"):
        if os.path.isfile(join(git, "HEAD")):
            return Checkout(top, real_path(git))
    return None


def repository_of(checkout: Checkout, clones: tuple[str, ...] = ()) -> Repository:
    """`clones` are the local repositories whose origins led here."""
    git = checkout.git
    if common := first_line(join(git, "commondir")):
        git = real_path(join(git, common))
    elif basename(dirname(git)) == "worktrees" and not os.path.isdir(join(git, "objects")):
        git = dirname(dirname(git))  # it has been moved or deleted, or has forgotten this worktree
    config, is_there = _config(git), os.path.isfile(join(git, "HEAD"))
    is_bare = config.get("core.bare", "").lower() in ("true", "yes", "on", "1")
    if is_bare or (not is_there and git != checkout.git) or checkout.top == git:
        root = _root_of_bare(git)
    elif git == checkout.git:
        root = checkout.top
    elif worktree := config.get("core.worktree"):  # a submodule
        root = real_path(join(git, worktree))
    else:
        root = dirname(git) if basename(git) == ".git" else ""
    url = config.get("remote.origin.url", "")
    if (own := root or git) in clones:  # they name each other
        origin = min(clones[clones.index(own) :])
    elif is_bare and local_path(url):  # that is how a new repository is started from a seed
        origin = ""
    else:
        origin = origin_of(url, own, (*clones, own))
    return Repository(git, root, origin, _mark(git), is_bare, is_there)


def origin_of(url: str, base: str, clones: tuple[str, ...] = ()) -> str:
    if (path := local_path(url)) is None:
        return remote_identity(url)
    if not path:
        return ""
    path = real_path(join(base, os.path.expanduser(path) if path.startswith("~/") else path)).removesuffix("/.git")
    is_git_folder = os.path.isfile(join(path, "HEAD")) and os.path.isdir(join(path, "objects"))
    checkout = checkout_at(path) or (Checkout(path, path) if is_git_folder else checkout_at(f"{path}.git"))
    if checkout is None:
        return path.removesuffix("/.bare").removesuffix(".git")
    source = repository_of(checkout, clones)
    return source.origin or source.root or source.git


def worktrees_of(git: str) -> list[str]:
    """Their top folders. One that was deleted stays listed until git prunes it."""
    folder = join(git, "worktrees")
    try:
        links = {entry: first_line(join(folder, entry, "gitdir")) for entry in os.listdir(folder)}
    except (OSError, ValueError):
        return []
    return [dirname(real_path(join(folder, entry, link))) for entry, link in links.items() if link]


def real_path(path: str) -> str:
    try:
        return os.path.realpath(path)
    except (OSError, ValueError):
        return path


def first_line(path: str) -> str:
    return _text(path, 4096).partition("\n")[0].strip()


@functools.lru_cache(maxsize=8)
def _spellings(home: str) -> tuple[str, str]:
    return os.path.normpath(home), real_path(home)


def _root_of_bare(git: str) -> str:
    """`shop/.bare`, `shop.git`, or any git folder in `shop` that `shop/.git` points at, is `shop`."""
    parent = dirname(git)
    is_inside = basename(git).startswith(".") or checkout_at(parent) == (parent, git)
    return parent if is_inside and parent not in homes() else git.removesuffix(".git").rstrip("/")


def _mark(git: str) -> str:
    """Of a file that git writes once. An inode alone would not do: the next new file gets that of a deleted one."""
    with contextlib.suppress(OSError, ValueError):
        if (status := os.lstat(join(git, "description"))).st_ino:
            return f"{status.st_ino}:{status.st_mtime_ns}"
    return ""


def _config(git: str) -> dict[str, str]:
    """The first value of each variable, which is the address that a remote fetches from."""
    values: dict[str, str] = {}
    section = ""
    for name in "config.worktree", "config":
        for line in _text(join(git, name), LARGEST_FILE).split("\n"):
            if header := _SECTION.match(line):
                section = ".".join(filter(None, (header[1].lower(), header[2])))
            if section in ("core", "remote.origin") and (variable := _VARIABLE.match(header[3] if header else line)):
                value = "true" if variable[2] is None else re.sub(r'\\(.)|"', r"\1", variable[2].strip())
                values.setdefault(f"{section}.{variable[1].lower()}", value)
    return values


def _text(path: str, limit: int) -> str:
    try:
        if not os.path.isfile(path):  # opening a pipe would wait for ever
            return ""
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(limit)
    except (OSError, ValueError):
        return ""
