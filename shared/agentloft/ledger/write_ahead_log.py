"""Whether a `-wal` file belongs to the database beside it. SQLite never asks, and replays it onto whatever is there.

So a ledger carries a mark in its header's `application_id`. It starts at random, also in a copy that is put to use,
and each transaction adds one. The header is on page 1, so every commit in the log holds its mark. The log belongs to
a file whose mark is one of those, or the one just before them. The formats: https://sqlite.org/fileformat2.html
"""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

# 0 is a ledger that has no mark yet.
HIGHEST_MARK = 2**31 - 1

# The page size, whether it is in WAL mode (2), and the mark.
_FILE_HEADER = struct.Struct(">16xHB49xI")
# The page size and the salt.
_LOG_HEADER = struct.Struct(">8xI4x8s8x")
# The page's number and the salt.
_FRAME_HEADER = struct.Struct(">I4x8s8x")


def new_mark() -> int:
    return int.from_bytes(os.urandom(4)) % HIGHEST_MARK + 1


def next_mark(mark: int) -> int:
    return mark % HIGHEST_MARK + 1


def log_of(database: Path) -> Path:
    # SQLite keeps it beside the real file, not beside a link.
    return Path(f"{database.resolve()}-wal")


def log_index_of(database: Path) -> Path:
    return Path(f"{database.resolve()}-shm")


def has_log(database: Path) -> bool:
    return (log := log_of(database)).exists() and log.stat().st_size > _LOG_HEADER.size


def has_own_log(database: Path) -> bool:
    """Not for a file that this process has open in SQLite: closing any descriptor of it would drop SQLite's locks."""
    if not (has_log(database) and database.exists()):
        return False
    with database.open("rb") as file:
        page_size, mode, mark = _FILE_HEADER.unpack(file.read(_FILE_HEADER.size).ljust(_FILE_HEADER.size))
    with log_of(database).open("rb", buffering=0) as log:
        logged_size, salt = _LOG_HEADER.unpack(log.read(_LOG_HEADER.size))
        # A backup is never in WAL mode.
        if mode != 2 or logged_size != page_size:
            return False
        marks = list(_marks(log, page_size, salt))
    # A log without marks was written by another program, and nothing speaks against it.
    return not marks or mark in marks or next_mark(mark) == marks[0]


def _marks(log: BinaryIO, page_size: int, salt: bytes) -> Iterator[int]:
    wanted = _FRAME_HEADER.size + _FILE_HEADER.size
    while len(frame := log.read(wanted)) == wanted:
        page, frame_salt = _FRAME_HEADER.unpack_from(frame)
        if frame_salt != salt:  # left over from before the log was last started again
            return
        if page == 1:
            yield _FILE_HEADER.unpack_from(frame, _FRAME_HEADER.size)[2]
        log.seek(page_size - _FILE_HEADER.size, os.SEEK_CUR)
