"""Puts datagrams on the network, and says in the service's health when it cannot."""

from agentloft.core.service import Service
from agentloft.core.settings import Settings
from agentloft.core.user_messages import message
from agentloft.peer_broadcast.network import Interface, have_changed, listed, no_network, send, ways_out


class Transmitter:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._ways: list[Interface] | None = None
        self._failed = False

    def needs_resend(self) -> bool:
        """True if the network has changed since the last datagram, or that one could not be sent."""
        return self._ways is not None and (self._failed or have_changed(self._ways, self._service.settings))

    def transmit(self, datagram: bytes, settings: Settings) -> None:
        ways = ways_out(settings)
        if self._ways is not None and ways != self._ways:
            self._count("networkChanges")
            self._service.log.info("The network changed; sending from %s", listed(ways) or "nowhere")
        self._ways = ways
        problem = None if ways else no_network(settings)
        self._failed = False
        for way in ways:
            try:
                send(datagram, way, settings)
            except OSError as error:
                self._failed = True
                problem = message(
                    "lan.cannotSend",
                    "Cannot send heartbeats from {interface} to {address} ({cause}). Check the firewall and the setting"
                    " broadcast_address.",
                    interface=listed([way]),
                    address=settings.broadcast_address,
                    cause=error.strerror,
                )
            else:
                self._count("sent")
                self._service.log.debug("Sent %d bytes from %s", len(datagram), listed([way]))
        self._service.report("network", problem)

    def rest(self) -> None:
        """With sharing off, the network is of no concern."""
        self._ways = None
        self._service.report("network", None)

    def _count(self, name: str) -> None:
        self._service.counters[name] = self._service.counters.get(name, 0) + 1
