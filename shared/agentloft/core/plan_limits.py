"""The newest plan limits that each vendor reported, one small file per source."""

from agentloft.core.files import read_json, write_json
from agentloft.core.spending import PlanLimits
from agentloft.core.system.paths import Paths


def remember_limits(paths: Paths, limits: PlanLimits) -> None:
    path = paths.data / "limits" / f"{limits.source}.json"
    known = read_json(path, PlanLimits)
    if known is None or known.read_at <= limits.read_at:
        write_json(path, limits)


def known_limits(paths: Paths) -> list[PlanLimits]:
    readings = (read_json(path, PlanLimits) for path in sorted((paths.data / "limits").glob("*.json")))
    return [reading for reading in readings if reading]
