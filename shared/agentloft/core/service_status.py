"""Each service's status, as `agentloft status` and the page show it."""

from collections.abc import Iterable, Mapping
from typing import Literal

from agentloft.core.model import Shape
from agentloft.core.service_table import ServiceEntry
from agentloft.core.settings import Settings
from agentloft.core.topics import Health
from agentloft.core.user_messages import Message


class ServiceStatus(Shape):
    name: str
    # An optional service that is not wanted, and does not run, is off.
    state: Literal["running", "degraded", "stopped", "off"]
    pid: int | None
    problems: list[str]
    counters: dict[str, int]
    # The same problems, with their codes.
    messages: list[Message]


def service_status(entry: ServiceEntry, health: Health | None, settings: Settings) -> ServiceStatus:
    if health is None or health.state == "stopped":
        return ServiceStatus(entry.name, "stopped" if entry.is_wanted(settings) else "off", None, [], {}, [])
    texts = [problem.text for problem in health.problems]
    return ServiceStatus(entry.name, health.state, health.pid, texts, health.counters, health.problems)


def services_in_use(
    entries: Iterable[ServiceEntry], heard: Mapping[str, Health], settings: Settings
) -> list[ServiceStatus]:
    statuses = (service_status(entry, heard.get(entry.name), settings) for entry in entries)
    return [status for status in statuses if status.state != "off"]
