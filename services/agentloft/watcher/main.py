"""watcher: the agents' folders and processes in, `log.changed` and `presence` out."""

from agentloft.core.service import Service
from agentloft.sources.registry import load_sources
from agentloft.watcher.logs import LogWatch
from agentloft.watcher.lookout import Lookout


def wire(service: Service) -> None:
    sources = load_sources()
    lookout = Lookout(service, sources)
    service.on_settings(lookout.nudge)
    service.in_background(lookout.run)
    service.in_background(LogWatch(service, sources, lookout.nudge).run)
