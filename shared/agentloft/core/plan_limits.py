"""The newest plan limits that each vendor reported: one small file for each source, account and pool.

The default folder's are stored with no account, so they keep their file when a second account appears.
A reading from the future would stay the newest for good, so it is kept apart, only to be named.
"""

import contextlib
import hashlib
import time
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path

from msgspec.structs import replace

from agentloft.core.files import read_json, write_json
from agentloft.core.folder_record import read_record
from agentloft.core.spending import PlanLimits
from agentloft.core.system.paths import Paths

# An account or pool that has said nothing for this long, while another has, is no longer in use.
SILENCE = timedelta(days=7)
# Two machines that share a folder have clocks that differ a little.
CLOCK_SLACK_SECONDS = 300
FUTURE_FOLDER = "future"


def remember_limits(paths: Paths, limits: PlanLimits) -> None:
    path = _file(paths, limits)
    known = read_json(path, PlanLimits)
    for each in limits, known:
        if each and is_future(each):
            write_json(path.parent / FUTURE_FOLDER / path.name, each)
    if not is_future(limits) and (known is None or is_future(known) or known.read_at <= limits.read_at):
        write_json(path, limits)


def known_limits(paths: Paths) -> list[PlanLimits]:
    """By source. The default folder's come first, and each account's main pool before its others."""
    readings = [each for each in _read((paths.data / "limits").glob("*.json")) if not is_future(each)]
    in_use = [each for each in readings if not any(_outlived(each, other) for other in readings)]
    return [_with_account(paths, each) for each in in_use]


def future_limits(paths: Paths) -> list[PlanLimits]:
    """The readings that are left out for their date, for a week after they came."""
    recent = []
    for path in (paths.data / "limits").rglob("*.json"):
        with contextlib.suppress(OSError):
            if time.time() - path.stat().st_mtime < SILENCE.total_seconds():
                recent.append(path)
    return [_with_account(paths, each) for each in newest_limits(filter(is_future, _read(recent)))]


def newest_limits(readings: Iterable[PlanLimits]) -> list[PlanLimits]:
    """For each source, account and pool, the newest true one and any one from the future."""
    by_age = sorted(readings, key=lambda each: each.read_at)
    return list({(_key(each), is_future(each)): each for each in by_age}.values())


def is_future(limits: PlanLimits) -> bool:
    return limits.read_at.timestamp() > time.time() + CLOCK_SLACK_SECONDS


def _read(files: Iterable[Path]) -> list[PlanLimits]:
    return sorted(filter(None, (read_json(path, PlanLimits) for path in files)), key=_key)


def _key(limits: PlanLimits) -> tuple[str, str, str]:
    return limits.source, limits.account or "", limits.limit_id or ""


def _file(paths: Paths, limits: PlanLimits) -> Path:
    # An account's name may hold a slash, and a pool's comes from a log.
    digest = hashlib.sha256(repr(_key(limits)).encode()).hexdigest()[:16]
    name = f"{limits.source}-{digest}" if limits.account or limits.limit_id else limits.source
    return paths.data / "limits" / f"{name}.json"


def _outlived(limits: PlanLimits, other: PlanLimits) -> bool:
    still_holds = any(each.resets_at and each.resets_at > other.read_at for each in limits.windows)
    return other.source == limits.source and other.read_at - limits.read_at > SILENCE and not still_holds


def _with_account(paths: Paths, limits: PlanLimits) -> PlanLimits:
    record = None if limits.account else read_record(paths, limits.source)
    return replace(limits, account=record.default_name) if record else limits
