"""The newest snapshots from the bus: all that the gateway knows."""

import threading
import time
from functools import partial
from typing import Any

from agentloft.core.installation import is_demo, version
from agentloft.core.model import Agent, Follow, Peer, Remote, Shape, SourceSummary
from agentloft.core.service import SNAPSHOT_INTERVAL, Service
from agentloft.core.service_status import ServiceStatus, services_in_use
from agentloft.core.service_table import SERVICES
from agentloft.core.topics import Health, Ingest
from agentloft.gateway.event_stream import LINK_AGENTS, EventStream
from agentloft.gateway.link_agents import link_agents

# With the time to notice, another machine hears of a hung parser within 10 seconds.
SILENT_SECONDS = SNAPSHOT_INTERVAL + 3.5
LISTS = "agents", "peers", "remotes"


class Status(Shape):
    services: list[ServiceStatus]
    follow: Follow
    sources: list[SourceSummary]
    version: str
    demo: bool


class Snapshots:
    def __init__(self, service: Service, stream: EventStream) -> None:
        self.follow = Follow("idle", "The parser has not reported yet.", "no_agent")
        # Just after a start, an empty list would be a lie.
        self.is_whole = threading.Event()
        self._service, self._stream = service, stream
        # Those that have been heard.
        self._lists: dict[str, list[Any]] = {}
        self._silence = service.alarm(self._notice_silence)
        self._sources: list[SourceSummary] = []
        self._health: dict[str, tuple[Health, float]] = {}
        self._version = version()

    @property
    def agents(self) -> list[Agent]:
        return self._lists.get("agents", [])

    @property
    def peers(self) -> list[Peer]:
        return self._lists.get("peers", [])

    @property
    def remotes(self) -> list[Remote]:
        return self._lists.get("remotes", [])

    def status(self) -> Status:
        lately = time.monotonic() - SILENT_SECONDS
        heard = {name: health for name, (health, at) in self._health.copy().items() if at > lately}
        services = services_in_use(SERVICES, heard, self._service.settings)
        return Status(services, self.follow, self._sources, self._version, is_demo())

    def hear_agents(self, agents: list[Agent]) -> None:
        if self._show_list("agents", agents):
            self.show_link_agents()

    def show_link_agents(self) -> None:
        if "agents" in self._lists:
            self._stream.show_list(LINK_AGENTS, partial(link_agents, self._service.paths, self.agents))

    def hear_peers(self, peers: list[Peer]) -> None:
        self._show_list("peers", peers)

    def hear_remotes(self, remotes: list[Remote]) -> None:
        self._show_list("remotes", remotes)

    def stop_waiting(self) -> None:
        """A list whose service is not running is empty."""
        for name in LISTS:
            self._show_list(name, self._lists.get(name, []))
        self.show_link_agents()

    def hear_follow(self, follow: Follow) -> None:
        if follow != self.follow:
            self.follow = follow
            self.show_status()

    def hear_ingest(self, ingest: Ingest) -> None:
        self._stream.show("ingest", ingest)
        if ingest.sources != self._sources:
            self._sources = ingest.sources
            self.show_status()

    def hear_health(self, health: Health) -> None:
        known, heard_at = self._health.get(health.service, (None, 0))
        self._health[health.service] = health, (now := time.monotonic())
        is_news = health != known or now - heard_at >= SILENT_SECONDS
        # An alarm that is about to ring is not moved, or a silence that has just begun could be passed over.
        if self._silence.seconds_left() > 1:
            self._await_silence()
        if is_news:
            self.show_status()

    def show_status(self) -> None:
        self._stream.show("status", self.status())

    def _notice_silence(self) -> None:
        self._await_silence()
        self.show_status()

    def _await_silence(self) -> None:
        """Until the first service that is now heard could have fallen silent."""
        lately = time.monotonic() - SILENT_SECONDS
        if ends := [at - lately for _, at in self._health.values() if at > lately]:
            self._silence.set(min(ends))

    def _show_list(self, name: str, items: list[Any]) -> bool:
        """False if it was only repeated."""
        if items == self._lists.get(name):
            return False
        self._lists[name] = items
        self._stream.show_list(name, lambda: items)
        if len(self._lists) == len(LISTS):
            self.is_whole.set()
        return True
