"""The plan limits that Codex copies from each response's headers."""

from agentloft.core.clock import moment, moment_or_none, parse_time
from agentloft.core.spending import LimitWindow, PlanLimits
from agentloft.core.text import one_line
from agentloft.sources.records import Record, child, count, text

# The plan's own pool, which older versions leave unnamed.
MAIN_POOL = "codex"
LONGEST_POOL = 80


def plan_limits(reported: Record, at: float) -> PlanLimits | None:
    windows = []
    for window in child(reported, "primary"), child(reported, "secondary"):
        used = window.get("used_percent")
        if isinstance(used, int | float) and 0 <= used <= 1000:
            wait = count(window, "resets_in_seconds")
            resets_at = parse_time(window.get("resets_at")) or (at + wait if wait else None)
            windows.append(LimitWindow(count(window, "window_minutes"), float(used), moment_or_none(resets_at)))
    pool = one_line(text(reported, "limit_id"), LONGEST_POOL) or MAIN_POOL
    return PlanLimits("codex", moment(at), windows, limit_id=None if pool == MAIN_POOL else pool) if windows else None
