"""Publishes which session the page shows unasked, and lets the user pause that."""

import contextlib

from agentloft.core.files import read_json, write_json
from agentloft.core.model import Follow
from agentloft.core.queries import SetFollowing
from agentloft.core.service import Service
from agentloft.core.topics import FOLLOW
from agentloft.live.following import PAUSED, session_to_follow
from agentloft.parser.session_tracker import SessionTracker


class Following:
    def __init__(self, service: Service, sessions: SessionTracker) -> None:
        self._service, self._sessions = service, sessions
        # So that a pause outlasts a restart of the parser.
        self._file = service.paths.runtime / "following.json"
        self._is_on = read_json(self._file, bool) is not False
        self._follow = Follow("idle", "The parser is starting.", "no_agent")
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
            self._follow = (
                session_to_follow(sessions.index, sessions.signals, sessions.live, settings) if self._is_on else PAUSED
            )
            self._service.publish(FOLLOW, self._follow)
