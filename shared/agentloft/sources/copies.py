"""Copies of a log, as sync tools and file managers make them. A copy is the same log at another location."""

import functools
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from agentloft.core.patterns import lazy_pattern
from agentloft.sources.logs import Log
from agentloft.sources.record_times import last_record_time

if TYPE_CHECKING:
    from agentloft.sources.source import Source

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# Syncthing's, ownCloud's, anything in brackets (Dropbox, Nextcloud, browsers), then Finder's, Explorer's and iCloud's.
COPY_MARK = r"(?:\.sync-conflict-[\w-]+|_conflict-[\d-]+| ?\([^/]*\)|(?: -)? [Cc]opy| \d+)"
_MARKED = lazy_pattern(rf"(?:Copy of )?(.+?){COPY_MARK}{{0,4}}", re.DOTALL)


def original_name(name: str, ids: re.Pattern[str] | None = None) -> str:
    """A folder's name, or a file's without its suffix, as it was before it was copied.

    OneDrive adds only the machine's name, and other marks are translated. So whatever follows an id is taken for one.
    """
    if ids and (match := ids.match(name.removeprefix("Copy of "))):
        return match[0]
    match = _MARKED.fullmatch(name)
    return match[1] if match else name


def fullest(source: "Source", copies: Sequence[Log]) -> Log:
    """Of the files that hold one log, the one that goes furthest."""
    if len(copies) == 1:
        return copies[0]
    # A file whose records were imported into a database is a leftover.
    latest = max((log.shared, log.part) for log in copies)
    rivals = [log for log in copies if (log.shared, log.part) == latest]
    largest = max(rivals, key=lambda log: (log.size * log.bytes_per_unit, log.modified))
    # A smaller one that was written later is an old copy, unless the session has gone on in it.
    later = [log for log in rivals if log.modified > largest.modified]
    return max(largest, *later, key=lambda log: _ends_at(source, log)) if later else largest


@functools.lru_cache(maxsize=4096)
def _ends_at(source: "Source", log: Log) -> float:
    return last_record_time(source, log) or 0
