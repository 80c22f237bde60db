"""What a new place reveals about those that are known, and they about it."""

import functools
import os
import time
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from agentloft.core.projects.git_files import Checkout, Repository, below_home, repository_of, worktrees_of
from agentloft.core.projects.layouts import layout_of
from agentloft.core.projects.place_index import PlaceIndex
from agentloft.core.projects.places import IN_REPOSITORY, Place
from agentloft.core.text import encodable

# Long enough for a first report to go through all the repositories once.
LISTING_SECONDS = 30


class Listing(NamedTuple):
    """The worktrees that the known repositories list, each with a working folder in its repository."""

    owners: Mapping[str, str]
    read_at: float


def looked_at_again(index: PlaceIndex, news: Collection[Place]) -> list[Place]:
    """A repository that a new one may be taken for can have moved since, or have got another origin."""
    fresh, changed = {place.folder for place in news}, []
    for place in index.sharing_a_sign(each for each in news if each.git):
        if place.git and place.folder not in fresh:
            now = _repository_now(place)
            facts = {"origin": encodable(now.origin), "mark": now.mark} if now and now.is_there else {}
            if (again := replace(place, **facts, is_lost=int(not facts))) != place:
                changed.append(again)
    return changed


def found_in_listings(
    index: PlaceIndex, news: Collection[Place], listing: Listing | None
) -> tuple[list[Place], Listing | None]:
    """The folders without a repository that a known repository lists among its worktrees."""
    listed, strays = _listed(news), [place for place in news if place.is_stray]
    if strays and (listing is None or time.monotonic() - listing.read_at > LISTING_SECONDS):
        listing = Listing(_listed(index.places.values()), time.monotonic())
    elif listing and listed:
        listing = Listing({**listing.owners, **listed}, listing.read_at)
    owners, found = listing.owners if listing else listed, []
    for place in {*strays, *index.strays_in(listed)}:
        if top := next((each for each in below_home(place.path) if each in owners), ""):
            own = {"folder": place.folder, "path": place.path, "plain": place.plain, "top": top, "link": ""}
            found.append(replace(index.places[owners[top]], **own, state=IN_REPOSITORY))
    return found, listing


def _listed(places: Iterable[Place]) -> dict[str, str]:
    owners = {}
    for git, folder in sorted({place.git: place.folder for place in places if place.git}.items()):
        for top in map(encodable, worktrees_of(git)):
            owners[top] = folder
            # A repository that was moved still lists the worktrees inside it at their old place.
            if (layout := layout_of(top)) and not os.path.isdir(layout.top):
                owners.setdefault(layout.top, folder)
    return owners


def _repository_now(place: Place) -> Repository | None:
    try:
        config = os.stat(f"{place.git}/config")
    except (OSError, ValueError):
        return repository_of(Checkout(place.root or place.git, place.git)) if os.path.isdir(place.git) else None
    return _repository(Checkout(place.root or place.git, place.git), config.st_ino, config.st_mtime_ns)


@functools.lru_cache(maxsize=8192)
def _repository(checkout: Checkout, *_stamp: int) -> Repository:
    return repository_of(checkout)
