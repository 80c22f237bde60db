"""Writing our own small files so that no reader ever sees half of one."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

import msgspec

T = TypeVar("T")


def write_atomically(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Replace a file in one step. A symlink stays one, an old file keeps its mode, and a new one is private."""
    target = path.resolve()
    draft = _write_draft(target, content, durable)
    try:
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def file_url(path: Path) -> str:
    """From Python 3.14, `Path.as_uri` imports an HTTP client, which a status line has no time for."""
    return f"file://{quote(os.fsencode(path.absolute()))}"


def read_or_create(path: Path, make: Callable[[], str]) -> str:
    """The one line in a private file, made on first use. Processes that race all get the same line."""
    if not path.exists():
        draft = _write_draft(path, f"{make()}\n".encode(), durable=True)
        try:
            os.link(draft, path)
        except FileExistsError:
            pass
        finally:
            draft.unlink()
    return path.read_text(encoding="utf-8-sig").strip()


def read_json(path: Path, shape: type[T]) -> T | None:
    """A JSON file that we can do without: None if it is missing or unreadable."""
    try:
        # Opening a named pipe would wait for ever.
        return msgspec.json.decode(path.read_bytes(), type=shape) if path.is_file() else None
    except (OSError, ValueError, RecursionError):
        return None


def write_json(path: Path, value: object) -> None:
    """Does not wait for the disk: for files that we can do without after a power cut."""
    write_atomically(path, msgspec.json.encode(value), durable=False)


def file_stamp(path: Path | str) -> tuple[int, ...] | None:
    """Differs whenever the file has changed; None if there is no file."""
    try:
        stat = os.stat(path)  # noqa: PTH116 - called for every log, and a Path costs more than the call
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def content_stamp(path: Path | str) -> tuple[int, ...] | None:
    """Without its ctime: under root, SQLite sets the owner of a `-wal` file whenever it opens it, even to read."""
    return (stamp := file_stamp(path)) and stamp[:3]


def file_name(text: str) -> str:
    """A path from a UTF-8 file, as the system takes it in any locale."""
    return os.fsdecode(text.encode(errors="surrogateescape"))


def is_folder(path: Path) -> bool:
    """Unlike `Path.is_dir`, it does not raise where we may not look."""
    return os.path.isdir(path)  # noqa: PTH112


def _write_draft(target: Path, content: bytes, durable: bool) -> Path:
    import tempfile

    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            if durable:
                os.fsync(descriptor)
    except OSError as error:
        Path(name).unlink()
        error.filename = str(target)
        raise
    return Path(name)
