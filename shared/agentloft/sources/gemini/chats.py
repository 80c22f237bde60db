"""Which files are chats, and whose.

tmp/PROJECT/chats/session-MINUTE-ID8.jsonl    a session; `.json` in older versions
tmp/PROJECT/chats/PARENT/ID.jsonl             a subagent

As it starts, Gemini CLI deletes the project's chats that have no prompt, also one that another process has open. That
one goes on in a file without a header.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from agentloft.core.patterns import lazy_pattern
from agentloft.sources.copies import UUID, original_name
from agentloft.sources.logs import Log, UnreadableLogError, file_log, stat_of_file, walk_files

DOCUMENT = ".json"
CHATS = "chats"
SHORT_ID = 8
HEADER_BYTES = 2048
# What was typed in a project, each with its session's id. A prompt is there before it is in the chat.
TYPED = "logs.json"
TYPED_BYTES = 8 * 1024**2

_CHAT = lazy_pattern(rf"/(?:(?:Copy of )?session-\d[^/]*|{CHATS}/(?P<parent>[^/]+)/[^/]+)\.jsonl?\Z")
_IDS = lazy_pattern(UUID)
_SESSION_ID = lazy_pattern(rb'"sessionId"\s*:\s*"([\w.-]{1,200})"')
_MESSAGE = lazy_pattern(rb'\{\s*"(?:id|\$\w+)"')
_OF_SUBAGENT = lazy_pattern(rb'\A[^\n]*"kind"\s*:\s*"subagent"')


def is_chat(path: str) -> bool:
    return path.endswith((".jsonl", DOCUMENT)) and _CHAT.search(path) is not None


def project_directory(log: Log) -> Path:
    folder = Path(log.path).parent
    return folder.parent.parent if folder.parent.name == CHATS and folder.name != CHATS else folder.parent


def has_lost_header(log: Log) -> bool:
    """Gemini CLI cannot load such a chat."""
    with contextlib.suppress(UnreadableLogError):
        return _MESSAGE.match(_start_of(log)) is not None
    return False


def _start_of(log: Log) -> bytes:
    try:
        with Path(log.path).open("rb") as file:
            return file.read(HEADER_BYTES)
    except OSError as error:
        raise UnreadableLogError(log.path, error) from None


def _typed_id(log: Log, short_id: str) -> str | None:
    path = project_directory(log) / TYPED
    with contextlib.suppress(OSError, UnreadableLogError):
        if stat := stat_of_file(str(path)):
            with path.open("rb") as file:
                file.seek(max(0, stat.st_size - TYPED_BYTES))
                names = map(bytes.decode, _SESSION_ID.findall(file.read(TYPED_BYTES)))
            return next((name for name in names if name[:SHORT_ID] == short_id), None)
    return None


class ChatFiles:
    """A file's name has only the start of its session's id, so each header is read, once. Safe in any thread."""

    def __init__(self, source: str) -> None:
        self._source = source
        # By path: the inode, and the names of the log and of its parent.
        self._headers: dict[str, tuple[int, str, str | None]] = {}

    def logs_at(self, path: str) -> list[Log]:
        logs = file_log(self._source, "", path)
        if not logs or not logs[0].size:
            self._headers.pop(path, None)
            return []
        inode, name, parent = self._headers.get(path) or (None, "", None)
        if inode != logs[0].inode:
            name, parent = self._names(logs[0])
        return [replace(logs[0], name=name, parent=parent, root=parent)]

    def in_folder(self, folder: Path, short_id: str = "") -> Iterator[Log]:
        """The readable ones, and none from the folders below."""
        for path in walk_files(str(folder), depth=0):
            if short_id in path.rpartition("/")[2] and is_chat(path):
                with contextlib.suppress(UnreadableLogError):
                    yield from self.logs_at(path)

    def _names(self, log: Log) -> tuple[str, str | None]:
        header = _start_of(log)
        path = Path(os.fsencode(log.path).decode(errors="replace"))
        stem, found = original_name(path.stem, _IDS), _SESSION_ID.search(header)
        if is_lost := _MESSAGE.match(header) is not None:
            name = _typed_id(log, stem[-SHORT_ID:]) or stem
        else:
            name = found[1].decode() if found else stem
        parent = original_name(path.parent.name, _IDS) if path.parent.parent.name == CHATS != path.parent.name else None
        if parent is None and _OF_SUBAGENT.match(header):
            # Before subagents had a folder, they went by their session's id.
            name, parent = stem, name
        if found or is_lost:
            self._headers[log.path] = log.inode, name, parent
        return name, parent
