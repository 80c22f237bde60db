"""An agent's status line: a command of the user's choice, which the agent runs after each response."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from agentloft.config_edit.config_file import FileChange
    from agentloft.core.spending import PlanLimits
    from agentloft.sources.registration import ServerCommand


class StatusLineInput(NamedTuple):
    session: str
    # Where the session began.
    folder: str
    limits: PlanLimits | None


class StatusLine(Protocol):
    def read(self, payload: bytes, now: float) -> StatusLineInput:
        """What the agent hands to the command. It must be quick to import."""

    def install(self, server: ServerCommand) -> FileChange: ...

    def uninstall(self) -> FileChange: ...
