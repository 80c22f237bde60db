"""Which sessions have just called our own MCP server. Such a call is over too soon to see, so it is kept a while."""

import time

from agentloft.core.service import Service
from agentloft.core.topics import MCP_CALLED, McpCalled
from agentloft.live.liveness import LiveSession
from agentloft.live.session_state import OpenTool
from agentloft.parser.callbacks import Callbacks
from agentloft.parser.session_tracker import SessionTracker
from agentloft.sources.actions import OWN_TOOLS, action
from agentloft.sources.events import ToolCall

SHOWN_SECONDS = 10


class CostQuestions:
    def __init__(self, service: Service, sessions: SessionTracker) -> None:
        self._service, self._sessions = service, sessions
        self.by_session: dict[str, OpenTool] = {}
        self.changed: Callbacks[[]] = Callbacks()
        service.on(MCP_CALLED, self._hear)

    def _hear(self, call: McpCalled) -> None:
        callers = [each.id for each in self._sessions.live or () if _is_caller(each, call)]
        # A host that does not say who calls leaves no doubt only if a single session of its own is working.
        if len(callers) == 1 and call.tool in OWN_TOOLS:
            question = OpenTool(ToolCall("", call.tool, action("cost", OWN_TOOLS[call.tool]), {}), time.time())
            self.by_session[callers[0]] = question
            self._service.later(SHOWN_SECONDS, lambda: self._forget(callers[0], question))
            self.changed.tell()

    def _forget(self, session_id: str, question: OpenTool) -> None:
        if self.by_session.get(session_id) is question:
            del self.by_session[session_id]
            self.changed.tell()


def _is_caller(session: LiveSession, call: McpCalled) -> bool:
    if call.source not in (None, session.source):
        return False
    if call.session_id is None:
        return session.result.status == "working"
    return call.session_id in (session.name, session.id, *(child.launch.child for child in session.children))
