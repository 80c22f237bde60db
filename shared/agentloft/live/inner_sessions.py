"""When one agent runs another, the two are one piece of work. Only the outer, which the user talks to, is listed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from agentloft.core.presence import Presence
from agentloft.sources.source import Source

if TYPE_CHECKING:
    from agentloft.live.liveness import LiveSession


def without_inner(
    sessions: list[LiveSession], signals: Sequence[Presence], sources: Mapping[str, Source]
) -> list[LiveSession]:
    pids = {pid for presence in signals for pid in presence.inner_pids}
    states = [*(each.state for each in sessions), *(child.state for each in sessions for child in each.children)]
    named = {each for state in states for each in state.facts.inner_sessions or ()}
    # Those that show whatever work they have.
    hosts = {presence.source for presence in signals if presence.complete} | {each.source for each in sessions}

    def is_inner(session: LiveSession) -> bool:
        # The user may have resumed it in a terminal, and then it is work of its own.
        if session.claim:
            return session.claim.pid in pids
        path = session.log.path if session.log else ""
        return session.id in named or any(sources[host].keeps(path) for host in hosts - {session.source})

    return [session for session in sessions if not is_inner(session)]
