"""What is known of a working folder. The disk tells while it exists, and a `Place` remembers that afterwards."""

import functools
import os
import re
from collections.abc import Collection
from os.path import basename, dirname

from msgspec import Struct
from msgspec.structs import replace

from agentloft.core.projects import git_files
from agentloft.core.projects.git_files import Checkout, Repository, below_home, checkout_around, repository_of
from agentloft.core.projects.layouts import layout_of
from agentloft.core.text import base_name, encodable, one_line

LONGEST_NAME = 100

# How a place was last found.
IN_REPOSITORY, NO_REPOSITORY, GONE = range(3)


class Place(Struct, frozen=True, gc=False):
    # As its log spells it.
    folder: str
    # With links followed. Of a removed worktree, the top folder that its path points to.
    path: str
    state: int
    # The name that it has when no other folder is considered.
    plain: str
    # 1 if `path` is known to have been the top of a checkout, though git's files are gone.
    is_top: int = 0
    # Where only its repository's name is known: a path that ends with that name.
    named: str = ""
    # The origin that its log names.
    remote: str = ""

    # The checkout and its `Repository`. Of a folder that is gone, those of the nearest one around it.
    top: str = ""
    git: str = ""
    root: str = ""
    origin: str = ""
    mark: str = ""
    # 1 if that git folder is no longer there.
    is_lost: int = 0
    # A link to the root, by which the folder was reached.
    link: str = ""

    @property
    def is_stray(self) -> bool:
        """True if its repository's files have never been seen."""
        return self.state != IN_REPOSITORY or bool(self.is_lost and not self.mark)


@functools.lru_cache(maxsize=1024)
def plain_name(folder: str) -> str:
    """The name of its checkout or of the one that this is a worktree of, or else of the folder itself."""
    name = base_name(folder) or folder
    if checkout := checkout_around(os.path.normpath(folder)):
        main, _, worktree = checkout.git.rpartition("/.git/worktrees/")
        name = basename(main if main and "/" not in worktree else checkout.top)
    return one_line(name, LONGEST_NAME)


def look_at(folder: str, remote: str = "", names: Collection[str] = ()) -> Place:
    """`remote` is an address that its log gives, and `names` are plain names that it had while it may have existed."""
    path = _normal(folder)
    state = NO_REPOSITORY if os.path.isabs(path) and os.path.isdir(path) else GONE
    place = Place(folder, path, state, plain_name(folder))
    checkout = checkout_around(path)
    if checkout and state != GONE:
        return _in_checkout(place, checkout)
    if remote and state == GONE:
        place = replace(place, remote=_logged_origin(remote, path))
    if layout := layout_of(path):
        if not layout.named and os.path.isdir(layout.top) and (owner := checkout_around(layout.top)):
            return _in_checkout(replace(place, path=layout.top), owner)
        return replace(place, path=layout.top, is_top=1, named=layout.named)
    around = checkout and repository_of(checkout)
    # A worktree of a bare repository has only its own name for a plain name, which tells nothing.
    if (name := min({*names} - {place.plain}, default="")) and not (around and around.is_bare):
        if top := next((each for each in below_home(path) if one_line(basename(each), LONGEST_NAME) == name), None):
            return replace(place, path=top, is_top=1)
        return replace(place, named=f"{dirname(path)}/{name}")
    return _with(replace(place, top=encodable(checkout.top)), around) if checkout and around else place


def remembering(known: Place | None, seen: Place) -> Place:
    """What git's files once said outlasts them."""
    if known is None or (seen.state == IN_REPOSITORY and not (seen.is_lost and known.state == IN_REPOSITORY)):
        return seen
    if known.state == IN_REPOSITORY:
        return known
    if seen.state == NO_REPOSITORY and not (known.is_top or known.named or known.remote):
        return seen
    return replace(known, remote=min(filter(None, (known.remote, seen.remote)), default=""))


def _normal(folder: str) -> str:
    if re.match(r"[A-Za-z]:[\\/]|\\\\", folder):  # a log from Windows
        return folder.replace("\\", "/").rstrip("/").replace("//", "", 1)
    return encodable(git_files.real_path(folder)) if os.path.isabs(folder) else folder


def _in_checkout(place: Place, checkout: Checkout) -> Place:
    place = _with(replace(place, state=IN_REPOSITORY, top=encodable(checkout.top)), repository_of(checkout))
    if place.folder == place.path:
        return place
    links = (each for each in below_home(place.folder) if basename(each) == place.plain != basename(place.root))
    return replace(place, link=next((each for each in links if git_files.real_path(each) == place.root), ""))


def _with(place: Place, repository: Repository) -> Place:
    git, root, origin = map(encodable, repository[:3])
    return replace(place, git=git, root=root, origin=origin, mark=repository.mark, is_lost=int(not repository.is_there))


def _logged_origin(url: str, path: str) -> str:
    """Git names a repository of dotfiles for every folder below the home folder that has none of its own."""
    origin, dotfiles = git_files.origin_of(url, path), git_files.checkout_at(git_files.homes()[1])
    return "" if dotfiles and repository_of(dotfiles).origin == origin else encodable(origin)
