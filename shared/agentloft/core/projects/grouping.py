"""Which folders are one project, and which folder it is named after. No I/O happens here, and order does not matter.

Folders are joined by what they share: a git folder, a root, an origin or a mark. A folder without git's files is
joined by the first of these that is known:

1. the checkout that another folder remembers there;
2. the remote that its log names;
3. its repository's name, if only one project can be meant;
4. if it is gone, the nearest repository around it. A mere folder claims nothing, since it may hold many projects.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from agentloft.core.projects.git_files import below_home
from agentloft.core.projects.places import GONE, IN_REPOSITORY, Place

# How well a folder can stand for its project, the best first.
SEEN, LINKED, GUESSED, GIT_FOLDER, NAME_ONLY, MERE_FOLDER = range(6)


class Root(NamedTuple):
    path: str
    standing: int
    mark: str = ""
    is_lost: int = 0


def project_folders(places: Iterable[Place]) -> dict[str, str]:
    """For each working folder, the folder that its project is named after."""
    groups, keys, strays = _Groups(), {}, defaultdict(list)
    # From a folder in a checkout to a key of its group.
    checkouts: dict[str, str] = {}
    for place in sorted(places, key=lambda each: (each.path, each.folder)):
        if place.state == IN_REPOSITORY:
            keys[place.folder] = key = groups.add_repository(place)
            for folder in place.top, place.root, place.path:
                checkouts.setdefault(folder, key)
        else:
            strays[place.path].append(place)
    # Sorted, so a folder comes after those around it.
    for path, sharing in strays.items():
        key = checkouts.get(path) or _add_stray(groups, checkouts, path, sharing)
        keys.update((place.folder, key) for place in sharing)
    groups.join_by_name()
    chosen = groups.chosen_roots()
    return {folder: chosen[groups.find(key)] for folder, key in keys.items()}


def _add_stray(groups: "_Groups", checkouts: dict[str, str], path: str, sharing: list[Place]) -> str:
    remote = min((each.remote for each in sharing if each.remote), default="")
    named = min((each.named for each in sharing if each.named), default="")
    is_gone = all(each.state == GONE for each in sharing)
    if remote or named or any(each.is_top for each in sharing):
        # The log's folder may be a subfolder of the checkout.
        like_remote = (each for each in below_home(path) if remote and _name(each).lower() == _name(remote).lower())
        root = Root(named, NAME_ONLY) if named else Root(next(like_remote, path), GUESSED)
        checkouts[path] = groups.add(root, remote, remote or root.path, "" if named else root.path)
        return checkouts[path]
    around = max(sharing, key=lambda each: each.top)
    for folder in below_home(path) if is_gone else ():
        # By a common convention, `shop-worktrees` stands beside `shop`.
        if key := checkouts.get(folder) or checkouts.get(folder.removesuffix("-worktrees")):
            return key
        if folder == around.top:
            return groups.add_repository(around)
    return groups.add(Root(path, GUESSED if is_gone else MERE_FOLDER), "", path)


class _Groups:
    """Disjoint sets of keys, each with the folders that could name it."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._roots: set[tuple[str, Root]] = set()
        self._origins: set[str] = set()

    def find(self, key: str) -> str:
        while (parent := self._parents.get(key, key)) != key:
            self._parents[key] = self._parents.get(parent, parent)
            key = parent
        return key

    def join(self, key: str, other: str) -> None:
        self._parents[self.find(other)] = self.find(key)

    def add(self, root: Root, origin: str, key: str, *others: str) -> str:
        self._roots.add((key, root))
        self._origins.add(origin)
        for other in filter(None, (origin, *others)):
            self.join(key, other)
        return key

    def add_repository(self, place: Place) -> str:
        path = place.link or place.root or place.git.removesuffix(".git")
        standing = LINKED if place.link else SEEN if place.root else GIT_FOLDER
        root = Root(path, standing, place.mark, place.is_lost)
        return self.add(root, place.origin, place.git, place.root, place.mark)

    def join_by_name(self) -> None:
        """Join each group of which only a name is known to the one project that can have that name."""
        with_origin = {self.find(origin) for origin in self._origins if origin}
        placed = {self.find(key) for key, root in self._roots if root.standing != NAME_ONLY}
        by_name = defaultdict(set)
        for key, root in self._roots:
            if root.standing != MERE_FOLDER:
                by_name[_name(root.path)].add(self.find(key))
        for groups in by_name.values():
            homeless = groups - placed
            if not homeless:
                continue
            # Two origins are two repositories, whatever their names.
            known, unknown = groups & with_origin, (groups & placed) - with_origin
            if len(known) == len(unknown) == 1 and known <= homeless:
                self.join(*known, *unknown)
            owners = {self.find(each) for each in known | unknown}
            together = [*(homeless - known), *(owners if len(owners) == 1 else ())]
            for each in together[1:]:
                self.join(together[0], each)

    def chosen_roots(self) -> dict[str, str]:
        """Of clones, the one that is named like the remote, or else the shortest."""
        names = {(self.find(origin), _name(origin).lower()) for origin in self._origins if origin}
        present = {root.mark for _, root in self._roots if root.mark and not root.is_lost}
        best: dict[str, tuple[tuple[int, ...], str, tuple[int, ...], str]] = {}
        for key, root in self._roots:
            group, name = self.find(key), _name(root.path)
            has_moved = bool(root.is_lost and root.mark in present)
            rank = (
                (has_moved, root.standing, (group, name.lower()) not in names, len(name)),
                name,
                (root.is_lost, root.path not in self._origins, len(root.path)),
                root.path,
            )
            best[group] = min(rank, best.get(group, rank))
        return {group: rank[-1] for group, rank in best.items()}


def _name(path: str) -> str:
    return path.rpartition("/")[2]
