"""Which places can bear on each other's names, so that a new folder costs the same however many are known."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from agentloft.core.projects.git_files import below_home
from agentloft.core.projects.names import shown
from agentloft.core.projects.places import IN_REPOSITORY, Place

# Two places that have the same sign are related. So are one that is a checkout, and one that lies in that folder.
SIGN, IS_CHECKOUT, LIES_IN = range(3)
_PARTNERS = {SIGN: SIGN, IS_CHECKOUT: LIES_IN, LIES_IN: IS_CHECKOUT}

Key = tuple[int, str]


class PlaceIndex:
    """It never changes. It may relate too many, as it keeps what a place was before, but never too few."""

    def __init__(
        self, places: Mapping[str, Place] | None = None, folders: Mapping[Key, frozenset[str]] | None = None
    ) -> None:
        self.places, self._folders = places or {}, folders or {}

    def adding(self, news: Collection[Place]) -> "PlaceIndex":
        added = defaultdict(set)
        for place in news:
            for key in _keys(place):
                added[key].add(place.folder)
        grown = {key: self._folders.get(key, frozenset()) | folders for key, folders in added.items()}
        return PlaceIndex({**self.places, **{place.folder: place for place in news}}, {**self._folders, **grown})

    def sharing_a_sign(self, places: Iterable[Place]) -> list[Place]:
        return self._under({(SIGN, sign) for place in places for sign in _signs(place)})

    def strays_in(self, folders: Iterable[str]) -> list[Place]:
        return [place for place in self._under({(LIES_IN, folder) for folder in folders}) if place.is_stray]

    def related(self, places: Collection[Place]) -> list[Place]:
        """These places as they now are, and all that any chain of relations leads to."""
        found, followed = {place.folder for place in places}, set[Key]()
        while places:
            keys = {(_PARTNERS[kind], text) for place in places for kind, text in _keys(place)} - followed
            followed |= keys
            places = [place for place in self._under(keys) if place.folder not in found]
            found.update(place.folder for place in places)
        return [self.places[folder] for folder in found]

    def _under(self, keys: Iterable[Key]) -> list[Place]:
        return [self.places[folder] for folder in {folder for key in keys for folder in self._folders.get(key, ())}]


def _signs(place: Place) -> set[str]:
    """All that `grouping` joins by, and every name that `names` may be handed."""
    own = place.path if place.state != IN_REPOSITORY else ""
    paths = own, place.root or place.git.removesuffix(".git"), place.link, place.named, place.origin, place.remote
    names = (shown(path.rpartition("/")[2] or path).lower() for path in paths if path)
    return {*names, place.git, place.mark} - {""} or {""}


def _keys(place: Place) -> list[Key]:
    keys = [(SIGN, sign) for sign in _signs(place)]
    if place.state == IN_REPOSITORY or place.is_top or place.named or place.remote:
        keys += [(IS_CHECKOUT, folder) for folder in (place.top, place.root, place.path) if folder]
    if place.is_stray:
        around = [place.path, *below_home(place.path)]
        keys += [(LIES_IN, each) for folder in around for each in {folder, folder.removesuffix("-worktrees")}]
    return keys
