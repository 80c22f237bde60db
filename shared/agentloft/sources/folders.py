"""Finding a source's folders. It has one for each account, and each has a name that never changes.

Every process finds them for itself, from the same files, so no service has to be told of a new one. Asking costs a
few calls of `stat`: the search is repeated only when something that it rests on has changed.
"""

from __future__ import annotations

import contextlib
import os
import re
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from agentloft.core.config import load_config
from agentloft.core.errors import SettingError
from agentloft.core.files import file_name, file_stamp, is_folder
from agentloft.core.folder_record import FolderRecord, RecordedFolder, changing_record, read_record, record_file
from agentloft.core.patterns import lazy_pattern
from agentloft.core.settings import Settings
from agentloft.core.system.paths import Paths, expand_home
from agentloft.core.text import encodable

if TYPE_CHECKING:
    from agentloft.sources.source import Source

Origin = Literal["default", "variable", "setting", "name", "agent"]

# Not all shows in the stamps, such as a first log deep inside a folder.
LISTING_SECONDS = 30
RECENT_SECONDS = 0.25
# File times move in steps, so a stamp this young may stay the same through another change.
STAMP_STEP_NANOSECONDS = 20_000_000
BACKUP_NAME = lazy_pattern(r"(?<![a-z])(backups?|bak|copy|orig)(?![a-z])", re.IGNORECASE)


class Folder(NamedTuple):
    # As the agent is given it, with its links unresolved.
    path: Path
    name: str
    origin: Origin

    @property
    def limits_account(self) -> str | None:
        """What its plan limits are kept by."""
        return None if self.origin == "default" else self.name


class Listing(NamedTuple):
    folders: list[Folder]
    has_several: bool
    # How the paths inside each folder begin, longest first.
    prefixes: list[tuple[str, Folder]]
    stamps: dict[str, tuple[int, ...] | None]
    expires_at: float

    def is_current(self) -> bool:
        return time.monotonic() < self.expires_at and all(file_stamp(at) == was for at, was in self.stamps.items())

    def holder(self, path: str) -> Folder | None:
        return next((folder for prefix, folder in self.prefixes if path.startswith(prefix)), None)


class FolderFinder:
    """Safe in any thread: a listing is replaced whole."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._paths = Paths.from_environment()
        self._listing: Listing | None = None
        self._configured: tuple[object, list[Path]] = None, []
        self._checked_at = 0.0
        # Also here, in case the data folder cannot be written.
        self._used: list[Path] = []

    def listing(self) -> Listing:
        listing = self._listing
        if listing is None or not listing.is_current():
            listing = self._listing = self._search()
        self._checked_at = time.monotonic()
        return listing

    def recent_listing(self) -> Listing:
        """For what is asked of every agent at every update. It may be a moment behind."""
        listing = self._listing
        return listing if listing and time.monotonic() - self._checked_at < RECENT_SECONDS else self.listing()

    def remember(self, used: Iterable[Path]) -> None:
        """The folders of running agents, so that they are still found when those have ended."""
        for path in used:
            if path in self._used or not is_folder(path):
                continue
            # Another process may lack our variable. The other origins are the same for all.
            if any(each.origin != "variable" and is_same_folder(each.path, path) for each in self.listing().folders):
                continue
            if self._source.is_nested(path):
                continue
            known = (record := read_record(self._paths, self._source.name)) and _find(record, path)
            if not (known and known.was_used):
                with self._changing_record() as record:
                    self._entry(record, path).was_used = True
            self._used, self._listing = [*self._used, path], None

    def _search(self) -> Listing:
        source, began_at = self._source, time.time_ns()
        default = source.default_root()
        inputs = self._paths.config, record_file(self._paths, source.name), default.parent
        stamps = _stamps(inputs)
        record = read_record(self._paths, source.name) or FolderRecord(default.name)
        found: dict[str, tuple[Path, Origin]] = {}
        for path, origin in self._candidates(record):
            if (real := os.path.realpath(path)) in found:
                continue
            before = _stamps([path, *(path / name for name in source.log_subfolders)])
            if is_taken := self._counts(path, origin):
                found[real] = path, origin
            if not is_taken or (origin != "default" and not is_folder(path)):
                stamps |= before
        folders = [Folder(path, self._name(record, path, origin), origin) for path, origin in found.values()]
        is_settled = not any(is_young(stamp, began_at) for stamp in stamps.values())
        return Listing(
            folders,
            sum(is_folder(folder.path) for folder in folders) > 1,
            _prefixes(folders, source.log_subfolders),
            stamps,
            time.monotonic() + LISTING_SECONDS * is_settled,
        )

    def _candidates(self, record: FolderRecord) -> Iterator[tuple[Path, Origin]]:
        """Of two ways to one folder, the first counts."""
        source = self._source
        default = source.default_root()
        used = [each.location for each in record.folders if each.was_used]
        yield default, "default"
        yield from ((path, "variable") for path in source.named_roots())
        yield from ((path, "setting") for path in self._from_config())
        alike = (_own_folder(source, path) for path in _look_alikes(default))
        yield from ((path, "name") for path in (*alike, *source.former_roots()))
        yield from ((path, "agent") for path in (*used, *self._used))

    def _counts(self, path: Path, origin: Origin) -> bool:
        match origin:
            case "default":
                return is_folder(path) or is_same_folder(path, self._source.main_root())
            case "variable":
                return True
            case "agent":
                return is_folder(path) and not self._source.is_nested(path)
            case _:
                return self._source.has_layout(path)

    def _from_config(self) -> list[Path]:
        if (stamp := file_stamp(self._paths.config)) != self._configured[0]:
            paths = self._configured[1]
            with contextlib.suppress(SettingError):  # others report it, and the last good settings stay
                paths = configured_folders(self._source, load_config(self._paths).settings)
            self._configured = stamp, paths
        return self._configured[1]

    def _name(self, record: FolderRecord, path: Path, origin: Origin) -> str:
        if origin == "default":
            return record.default_name
        if entry := _find(record, path):
            return entry.name
        with self._changing_record() as latest:
            # This search must go on knowing the names that it gave, even if they cannot be saved.
            latest.folders += [each for each in record.folders if not _find(latest, each.location)]
            record.folders.append(entry := self._entry(latest, path))
        return entry.name

    def _entry(self, record: FolderRecord, path: Path) -> RecordedFolder:
        """A new folder is named by the shortest end of its path that no other has."""
        if (entry := _find(record, path)) is None:
            taken = {record.default_name, *(each.name for each in record.folders)}
            text = os.fsencode(path).decode(errors="surrogateescape")
            parts = encodable(text).split("/")
            ends = ["/".join(parts[-count:]) for count in range(1, len(parts) + 1)]
            entry = RecordedFolder(text, next((end for end in ends if end not in taken), ends[-1]))
            record.folders.append(entry)
        return entry

    def _changing_record(self) -> contextlib.AbstractContextManager[FolderRecord]:
        return changing_record(self._paths, self._source.name, self._source.default_root().name)


def split_paths(value: str, start: Path) -> list[Path]:
    """Commas separate them, unless the whole is a folder. A relative one begins at `start`."""

    def path(text: str) -> Path:
        return Path(os.path.normpath(start / expand_home(text)))

    if "," in value and is_folder(path(value)):
        return [path(value)]
    return [path(part.strip()) for part in value.split(",") if part.strip()]


def configured_folders(source: Source, settings: Settings) -> list[Path]:
    """Its entries in `[folders]`, whether or not they exist."""
    values = [value for typed, value in settings.folders.items() if source.is_called(typed)]
    entries = [entry for value in values for entry in ([value] if isinstance(value, str) else value)]
    paths = (path for entry in entries for path in split_paths(os.path.expandvars(file_name(entry)), Path.home()))
    return [_own_folder(source, path) for path in paths]


def _own_folder(source: Source, path: Path) -> Path:
    """Users name an account by what they give the agent's variable, which may be the folder above."""
    inside = path / source.variable_subfolder
    return inside if is_folder(inside) else path


def _look_alikes(default: Path) -> list[Path]:
    starts = tuple(default.name + mark for mark in "-_.0123456789")
    try:
        names = sorted(name for name in os.listdir(default.parent) if name.startswith(starts))  # noqa: PTH208
    except OSError:
        return []
    paths = [default.with_name(name) for name in names if not BACKUP_NAME.search(name)]
    # A link must not lend its name to the folder that it leads to.
    return sorted(filter(is_folder, paths), key=Path.is_symlink)


def _prefixes(folders: list[Folder], subfolders: tuple[str, ...]) -> list[tuple[str, Folder]]:
    """Logs are known by their real paths. Where accounts share a log folder by a link, it is its owner's."""
    own = [(f"{at}/", folder) for folder in folders for at in {str(folder.path), os.path.realpath(folder.path)}]
    linked = [(f"{os.path.realpath(folder.path / name)}/", folder) for folder in folders for name in subfolders]
    outside = [each for each in linked if not each[0].startswith(tuple(prefix for prefix, _ in own))]
    return sorted([*own, *outside], key=lambda each: -len(each[0]))


def _find(record: FolderRecord, path: Path) -> RecordedFolder | None:
    exact = next((each for each in record.folders if each.location == path), None)
    return exact or next((each for each in record.folders if is_same_folder(each.location, path)), None)


def is_same_folder(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def is_young(stamp: tuple[int, ...] | None, now_nanoseconds: int) -> bool:
    """Whether the file may change again and keep this stamp."""
    return stamp is not None and abs(now_nanoseconds - stamp[3]) < STAMP_STEP_NANOSECONDS


def _stamps(paths: Iterable[Path]) -> dict[str, tuple[int, ...] | None]:
    return {str(path): file_stamp(path) for path in paths}
