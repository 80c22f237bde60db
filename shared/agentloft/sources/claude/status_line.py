"""What Claude Code hands to its status line command. Its plan limits are reported nowhere else."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from agentloft.core.clock import moment, moment_or_none, parse_time
from agentloft.core.spending import LimitWindow, PlanLimits
from agentloft.core.text import encodable, one_line
from agentloft.sources.records import Record, child, parse_record, text
from agentloft.sources.status_line import StatusLineInput

if TYPE_CHECKING:
    from agentloft.config_edit.config_file import FileChange
    from agentloft.sources.registration import ServerCommand
    from agentloft.sources.source import Source

WINDOW_MINUTES = {"five_hour": 5 * 60, "seven_day": 7 * 24 * 60}


class ClaudeStatusLine:
    def __init__(self, source: "Source") -> None:
        self._source = source

    def read(self, payload: bytes, now: float) -> StatusLineInput:
        record = parse_record(payload) or {}
        folder = text(child(record, "workspace"), "project_dir") or text(record, "cwd")
        windows = []
        for name, minutes in WINDOW_MINUTES.items():
            window = child(record, "rate_limits", name)
            used = window.get("used_percentage")
            if isinstance(used, int | float) and 0 <= used <= 1000:
                windows.append(LimitWindow(minutes, float(used), moment_or_none(parse_time(window.get("resets_at")))))
        read_at, account = moment(min(now, _last_heard(record) or now)), self._account(record)
        limits = PlanLimits("claude", read_at, windows, account) if windows else None
        return StatusLineInput(one_line(text(record, "session_id")), encodable(folder), limits)

    def _account(self, record: Record) -> str | None:
        # We run with the agent's own variables.
        finder, root = self._source.finder, self._source.main_root()
        finder.remember([root])
        listing = finder.listing()
        holder = listing.holder(text(record, "transcript_path")) or listing.holder(f"{os.path.realpath(root)}/")
        return holder.limits_account if holder else None

    def install(self, server: "ServerCommand") -> "FileChange":
        from agentloft.sources.claude.registration import install_status_line

        return install_status_line(server)

    def uninstall(self) -> "FileChange":
        from agentloft.sources.claude.registration import uninstall_status_line

        return uninstall_status_line()


def _last_heard(record: Record) -> float | None:
    """An idle session repeats the limits of its last response, which must not overrule a busy one's."""
    try:
        return Path(path).stat().st_mtime if (path := text(record, "transcript_path")) else None
    except (OSError, ValueError):
        return None
