"""The names that the user gives to agents."""

from agentloft.core.errors import NotFoundError
from agentloft.core.queries import Rename
from agentloft.core.service import Service
from agentloft.core.session_names import SessionNames
from agentloft.core.text import one_line
from agentloft.core.user_messages import message
from agentloft.parser.callbacks import Callbacks
from agentloft.parser.session_tracker import SessionTracker


class AgentNames:
    def __init__(self, service: Service, sessions: SessionTracker) -> None:
        self._sessions = sessions
        self._saved = SessionNames(service.paths)
        self.get = self._saved.get
        self.changed: Callbacks[[]] = Callbacks()

    def rename(self, query: Rename) -> object:
        if query.id not in self._sessions.index.logs and all(each.id != query.id for each in self._sessions.live or ()):
            raise NotFoundError(
                message("agent.unknown", "There is no agent {id!r} on this machine.", id=one_line(query.id, 100))
            )
        name = self._saved.give(query.id, query.name)
        self.changed.tell()
        return {"id": query.id, "name": name}
