"""What is remembered of the agents' folders: the name that each was given, and whether an agent was seen in it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from agentloft.core.files import file_name, is_folder, read_json, write_json
from agentloft.core.system.locks import take_lock
from agentloft.core.system.paths import Paths

# A script that gives each run a temporary folder would add one for ever.
MOST_FOLDERS = 50
LOCK_PATIENCE = 0.5


class RecordedFolder(Struct):
    path: str
    name: str
    was_used: bool = False

    @property
    def location(self) -> Path:
        return Path(file_name(self.path))


class FolderRecord(Struct):
    """A source has one only once it has had a folder other than its default."""

    default_name: str
    # Oldest first.
    folders: list[RecordedFolder] = []


def record_file(paths: Paths, source: str) -> Path:
    return paths.data / "folders" / f"{source}.json"


def read_record(paths: Paths, source: str) -> FolderRecord | None:
    return read_json(record_file(paths, source), FolderRecord)


@contextlib.contextmanager
def changing_record(paths: Paths, source: str, default_name: str) -> Iterator[FolderRecord]:
    """Under a lock, so that two processes cannot give one name to two folders. Saving it may fail silently."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            if lock := take_lock(paths.runtime / "folders.lock", LOCK_PATIENCE):
                stack.enter_context(lock)
        record = read_record(paths, source) or FolderRecord(default_name)
        yield record
        excess = max(0, len(record.folders) - MOST_FOLDERS)
        for each in [each for each in record.folders if not is_folder(each.location)][:excess]:
            record.folders.remove(each)
        # JSON cannot spell a path that is not UTF-8.
        with contextlib.suppress(OSError, UnicodeError):
            write_json(record_file(paths, source), record)
