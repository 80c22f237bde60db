"""The newest plan limits that each vendor reported: one small file for each source, account and pool.

The default folder's are stored with no account, so they keep their file when a second account appears.
"""

import hashlib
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


def remember_limits(paths: Paths, limits: PlanLimits) -> None:
    path = _file(paths, limits)
    known = read_json(path, PlanLimits)
    if known is None or known.read_at <= limits.read_at:
        write_json(path, limits)


def known_limits(paths: Paths) -> list[PlanLimits]:
    """By source. The default folder's come first, and each account's main pool before its others."""
    stored = filter(None, (read_json(path, PlanLimits) for path in (paths.data / "limits").glob("*.json")))
    readings = sorted(stored, key=_key)
    in_use = [each for each in readings if not any(_outlived(each, other) for other in readings)]
    return [_with_account(paths, each) for each in in_use]


def newest_limits(readings: Iterable[PlanLimits]) -> list[PlanLimits]:
    """One for each source, account and pool."""
    return list({_key(each): each for each in sorted(readings, key=lambda each: each.read_at)}.values())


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
