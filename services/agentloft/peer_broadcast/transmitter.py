"""Puts datagrams on the network, and says in the service's health when it cannot."""

from agentloft.core.service import Service
from agentloft.core.settings import Settings
from agentloft.peer_broadcast.network import Interface, send, ways_out


class Transmitter:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._ways: list[Interface] | None = None
        self._failed = False

    def needs_resend(self) -> bool:
        """True if the network has changed since the last datagram, or that one could not be sent."""
        return self._ways is not None and (self._failed or ways_out(self._service.settings) != self._ways)

    def transmit(self, datagram: bytes, settings: Settings) -> None:
        ways = ways_out(settings)
        if self._ways is not None and ways != self._ways:
            self._count("networkChanges")
            self._service.log.info("The network changed; sending from %s", _listed(ways) or "nowhere")
        self._ways = ways
        problem = None if ways else _no_network(settings)
        self._failed = False
        for way in ways:
            try:
                send(datagram, way, settings)
            except OSError as error:
                self._failed = True
                problem = (
                    f"Cannot send heartbeats from {_listed([way])} to {settings.broadcast_address}"
                    f" ({error.strerror}). Check the firewall and the setting broadcast_address."
                )
            else:
                self._count("sent")
        self._service.report("network", problem)

    def rest(self) -> None:
        """With sharing off, the network is of no concern."""
        self._ways = None
        self._service.report("network", None)

    def _count(self, name: str) -> None:
        self._service.counters[name] = self._service.counters.get(name, 0) + 1


def _listed(ways: list[Interface]) -> str:
    return ", ".join(f"{way.name} ({way.address})" for way in ways)


def _no_network(settings: Settings) -> str:
    if settings.broadcast_interfaces:
        names = ", ".join(settings.broadcast_interfaces)
        return f"No network: none of {names} is up with an IPv4 address. Connect one, or change broadcast_interfaces."
    return (
        f"No network reaches {settings.broadcast_address}, so peers cannot see this machine. Connect to one, or name"
        " a VPN or bridge in the setting broadcast_interfaces."
    )
