"""The names of Codex's rollouts. When a thread is rewound, it goes on in a new one, and the old ones stay."""

import contextlib
import time
from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from agentloft.core.patterns import lazy_pattern
from agentloft.sources.copies import UUID, original_name
from agentloft.sources.logs import Log, UnreadableLogError, file_log, walk_files

FOLDERS = "sessions", "archived_sessions"
# The mark of a copy goes before the last suffix.
ROLLOUT = lazy_pattern(
    r"(?:Copy of )?rollout-(?:\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-)?(.+)\.jsonl(?:[^.]*\.zst|\.sync-.+\.zst)?"
)
# The thread's, and a later rollout's own. Both begin with the time.
IDS = lazy_pattern(rf"({UUID})(?:_({UUID}))?")
# Codex packs old rollouts, to about an eighth of their size.
PACKED, PACKED_RATIO = ".zst", 8
LISTING_SECONDS = 30


def thread_of(path: str) -> str | None:
    names = _names_in(path)
    return names[0] if names else None


def rollout_logs(source: str, path: str) -> list[Log]:
    thread, part = _names_in(path) or ("", "")
    logs = file_log(source, thread, path)
    if part or path.endswith(PACKED):
        return [replace(log, part=part, bytes_per_unit=PACKED_RATIO if path.endswith(PACKED) else 1) for log in logs]
    return logs


def _names_in(path: str) -> tuple[str, str] | None:
    if not (rollout := ROLLOUT.fullmatch(path.rpartition("/")[2])):
        return None
    ids = IDS.match(rollout[1])
    return (ids[1], ids[2] or "") if ids else (original_name(rollout[1]), "")


class EarlierRollouts:
    """Only a search of all days finds them, so one serves many threads."""

    def __init__(self) -> None:
        # Of each of Codex's folders: until when its listing holds, and the rollouts by their thread's id and their own.
        self._listings: dict[Path, tuple[float, dict[str, list[str]]]] = {}

    def before(self, log: Log) -> list[Log]:
        """Those of its own thread, with their copies."""
        return [each for each in self._beside(log, log.name) if each.part < log.part]

    def copies_of(self, rollout: str, heir: Log) -> list[Log]:
        """A thread's first rollout has the thread's id."""
        return [each for each in self._beside(heir, rollout) if (each.part or each.name) == rollout]

    def _beside(self, log: Log, name: str) -> list[Log]:
        holder = next((each for each in Path(log.path).parents if each.name in FOLDERS), None)
        root = holder.parent if holder else Path(log.path).parent
        expires_at, paths = self._listings.get(root, (0, {}))
        is_current = time.monotonic() <= expires_at and log.path in paths.get(log.name, [])
        if not is_current or not all(Path(path).exists() for path in paths.get(name, [])):
            paths = defaultdict(list)
            for folder in [root / each for each in FOLDERS] if holder else [root]:
                for path in walk_files(str(folder)):
                    for each in filter(None, _names_in(path) or ()):
                        paths[each].append(path)
            self._listings[root] = time.monotonic() + LISTING_SECONDS, paths
        logs = []
        for path in paths.get(name, []):
            with contextlib.suppress(UnreadableLogError):
                logs += rollout_logs(log.source, path)
        return logs
