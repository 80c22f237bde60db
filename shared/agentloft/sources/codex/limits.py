"""The plan limits that Codex copies from each response's headers."""

from agentloft.core.clock import moment, moment_or_none, parse_time
from agentloft.core.spending import LimitWindow, PlanLimits
from agentloft.sources.records import Record, child, count


def plan_limits(reported: Record, at: float) -> PlanLimits | None:
    windows = []
    for window in child(reported, "primary"), child(reported, "secondary"):
        used = window.get("used_percent")
        if isinstance(used, int | float) and 0 <= used <= 1000:
            wait = count(window, "resets_in_seconds")
            resets_at = parse_time(window.get("resets_at")) or (at + wait if wait else None)
            windows.append(LimitWindow(count(window, "window_minutes"), float(used), moment_or_none(resets_at)))
    return PlanLimits("codex", moment(at), windows) if windows else None
