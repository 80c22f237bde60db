"""`agentloft status`: each service's health, as it tells the bus."""

import time
from collections.abc import Sequence
from typing import Annotated

import typer

from agentloft.cli.output.terminal import print_json, print_table, warn
from agentloft.core.model import Shape
from agentloft.core.service_table import SERVICES, find_service
from agentloft.core.system.locks import take_lock
from agentloft.core.system.paths import Paths

PATIENCE = 5.0


class ServiceState(Shape):
    name: str
    state: str
    pid: int | None
    problems: list[str]
    counters: dict[str, int]


def command(
    service: Annotated[
        str | None,
        typer.Argument(help="Only this one, as a health check.", autocompletion=lambda: [s.name for s in SERVICES]),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show each service. Exits with 1 if any is stopped."""
    entries = [find_service(service)] if service else SERVICES
    states = service_states(Paths.from_environment(), [entry.name for entry in entries])
    if as_json:
        print_json({"services": states})
    else:
        rows = [[each.name, each.state, str(each.pid or ""), _notes(each)] for each in states]
        print_table(["Service", "State", "PID", "Notes"], rows, numbers={"PID"})
    stopped = [each.name for each in states if each.state == "stopped"]
    if len(stopped) == len(SERVICES):
        warn("Nothing answers: agentloft is not running, or its broker is not. Start it with `agentloft up`.")
    elif stopped:
        warn(f"No answer from {', '.join(stopped)}. `agentloft run {stopped[0]} --verbose` shows why.")
    raise typer.Exit(1 if stopped else 0)


def service_states(paths: Paths, names: Sequence[str]) -> list[ServiceState]:
    """A service that does not answer in time counts as stopped."""
    from agentloft.core.bus import Bus
    from agentloft.core.topics import HEALTH

    heard: dict[str, ServiceState] = {}
    awaited = {name for name in names if is_started(paths, name)} if is_started(paths, "broker") else set()
    deadline = time.monotonic() + PATIENCE
    with Bus(paths) as bus:
        bus.subscribe(HEALTH)
        while not heard.keys() >= awaited and (left := deadline - time.monotonic()) > 0:
            for _, health in bus.receive(left):
                if health.state != "stopped":
                    heard[health.service] = ServiceState(
                        health.service, health.state, health.pid, health.problems, health.counters
                    )
    return [heard.get(name) or ServiceState(name, "stopped", None, [], {}) for name in names]


def is_started(paths: Paths, name: str) -> bool:
    """Whether a process holds the service's lock. One that is just starting waits for this look to end."""
    if lock := take_lock(paths.runtime / f"{name}.lock"):
        lock.close()
    return lock is None


def _notes(service: ServiceState) -> str:
    return " ".join([*service.problems, ", ".join(f"{name} {count:,}" for name, count in service.counters.items())])
