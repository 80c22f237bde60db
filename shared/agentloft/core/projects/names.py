"""A project's name is the shortest end of its folder's path that no other project's has."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable

from agentloft.core.projects.git_files import ANY_HOME, homes
from agentloft.core.projects.places import LONGEST_NAME
from agentloft.core.text import one_line


def project_names(folders: Iterable[str]) -> dict[str, str]:
    """By each project's folder."""
    namesakes = defaultdict(list)
    for folder in {*folders}:
        namesakes[shown(folder.rpartition("/")[2] or folder)].append(folder)
    names = {}
    for name, rivals in namesakes.items():
        names.update({rivals[0]: name} if len(rivals) == 1 else _told_apart(rivals))
    return names


def ends_of(name: str) -> list[str]:
    """The shortest first. A name grows at its start, so each is one that the project had or could have had."""
    parts = name.split("/")
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]


def _spelt(folder: str) -> str:
    """The home folder is spelt `~`, so that a longer name never brings in the user's."""
    home = next((each for each in homes() if f"{folder}/".startswith(f"{each}/")), None)
    return "/".join(map(shown, (folder if home is None else f"~{folder[len(home) :]}").split("/")))


def _told_apart(folders: list[str]) -> dict[str, str]:
    paths = {folder: _spelt(folder) for folder in folders}
    nameless = {folder: ANY_HOME.sub("~", path) for folder, path in paths.items()}
    # Another user's name appears only if nothing else differs.
    twins = Counter(nameless.values())
    ends = {folder: ends_of(path if twins[path] == 1 else paths[folder]) for folder, path in nameless.items()}
    counts = Counter(end for each in ends.values() for end in each)
    return {folder: next((end for end in each if counts[end] == 1), each[-1]) for folder, each in ends.items()}


@functools.lru_cache(maxsize=16384)
def shown(part: str) -> str:
    return one_line(part, LONGEST_NAME)
