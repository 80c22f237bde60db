"""watcher: the agents' folders and processes in, `log.changed` and `presence` out."""

from agentloft.core.service import Service
from agentloft.sources.registry import load_sources
from agentloft.watcher.logs import LogWatcher
from agentloft.watcher.presence import PresenceWatcher


def wire(service: Service) -> None:
    sources = load_sources()
    presence = PresenceWatcher(service, sources)
    service.on_settings(presence.nudge)
    service.in_background(presence.run)
    service.in_background(LogWatcher(service, sources, presence.nudge).run)
