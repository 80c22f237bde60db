"""Publishes which session the page shows unasked, and lets the user pause that."""

import contextlib
import time

from agentloft.core.files import read_json, write_json
from agentloft.core.model import Follow
from agentloft.core.queries import SetFollowing
from agentloft.core.service import Service
from agentloft.core.topics import FOLLOW
from agentloft.live.following import PAUSED, session_to_follow
from agentloft.parser.session_tracker import SessionTracker

# Beyond the time until the watcher's next look at the processes.
EXIT_PATIENCE = 1.0


class Following:
    def __init__(self, service: Service, sessions: SessionTracker) -> None:
        self._service, self._sessions = service, sessions
        # So that a pause outlasts a restart of the parser.
        self._file = service.paths.runtime / "following.json"
        self._is_on = read_json(self._file, bool) is not False
        self._follow = Follow("idle", "The parser is starting.", "no_agent")
        self._released_at: float | None = None
        sessions.changed.add(self._publish)
        service.on_settings(self._publish)

    def switch(self, query: SetFollowing) -> Follow:
        self._is_on = query.following
        with contextlib.suppress(OSError):
            write_json(self._file, self._is_on)
        self._publish()
        return self._follow

    def _publish(self) -> None:
        sessions, settings = self._sessions, self._service.settings
        if sessions.live is not None:
            follow = (
                session_to_follow(sessions.index, sessions.signals, sessions.live, settings) if self._is_on else PAUSED
            )
            if not self._may_be_exiting(follow):
                self._follow, self._released_at = follow, None
            self._service.publish(FOLLOW, self._follow)

    def _may_be_exiting(self, follow: Follow) -> bool:
        """An agent lets go of its log a moment before it exits. The page must not move to another log meanwhile."""
        if self._follow.mode != "process" or follow.cause != "untied":
            return False
        self._released_at = self._released_at or time.monotonic()
        return time.monotonic() - self._released_at < self._service.settings.process_scan_interval + EXIT_PATIENCE
