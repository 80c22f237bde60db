"""Which ways a heartbeat leaves this machine."""

import re
import socket
from dataclasses import dataclass

import psutil

from agentloft.core.settings import Settings
from agentloft.core.system.psutil_errors import as_os_errors
from agentloft.core.system.sockets import send_from
from agentloft.core.user_messages import Message, message

EVERYONE = "255.255.255.255"
# VPNs, and the bridges of containers and virtual machines. The host's end of a veth pair has no address anyway.
NOT_THE_LAN = re.compile(
    r"tun|tap|utun|wg|tailscale|zt|ppp|ipsec|nebula|feth|awdl|llw|dummy|kube-"
    r"|docker|br-[0-9a-f]{12}|podman|cni|flannel|cali|cilium|lxcbr|lxdbr|incusbr"
    r"|virbr|mpqemubr|vmnet|vboxnet|bridge1\d\d"
)


@dataclass(frozen=True)
class Interface:
    name: str
    address: str
    physical: bool


def ways_out(settings: Settings) -> list[Interface]:
    """The interfaces to send from. Empty while there is no network."""
    interfaces = _running_interfaces()
    if settings.broadcast_interfaces:
        return _one_address_each([each for each in interfaces if each.name in settings.broadcast_interfaces])
    source = _routed_source(settings.broadcast_address, settings.udp_port)
    routed = [each for each in interfaces if each.address == source][:1]
    if settings.broadcast_address != EVERYONE:
        # An address that someone chose is meant, even if it lies behind a VPN.
        return routed
    if routed and routed[0].physical:
        return routed
    return _one_address_each([each for each in interfaces if each.physical])


def have_changed(ways: list[Interface], settings: Settings) -> bool:
    """Whether `ways_out` would now give others. Usually the route alone tells, which is far quicker to look up."""
    is_routed = [way.address for way in ways] == [_routed_source(settings.broadcast_address, settings.udp_port)]
    return (bool(settings.broadcast_interfaces) or not is_routed) and ways_out(settings) != ways


def send(datagram: bytes, interface: Interface, settings: Settings) -> None:
    with _broadcasting_socket() as sender:
        send_from(sender, interface.name, interface.address)
        sender.sendto(datagram, (settings.broadcast_address, settings.udp_port))


def listed(ways: list[Interface]) -> str:
    return ", ".join(f"{way.name} ({way.address})" for way in ways)


def no_network(settings: Settings) -> Message:
    if settings.broadcast_interfaces:
        names = ", ".join(settings.broadcast_interfaces)
        return message(
            "lan.noInterface",
            "No network: none of {names} is up with an IPv4 address. Connect one, or change broadcast_interfaces.",
            names=names,
        )
    return message(
        "lan.noNetwork",
        "No network reaches {address}, so peers cannot see this machine. Connect to one, or name a VPN or "
        "bridge in the setting broadcast_interfaces.",
        address=settings.broadcast_address,
    )


def _running_interfaces() -> list[Interface]:
    try:
        with as_os_errors():
            states, named_addresses = psutil.net_if_stats(), psutil.net_if_addrs()
    except OSError:  # as when one goes away while they are listed; the next look finds the others
        return []
    return [
        Interface(name, address.address, "broadcast" in state.flags.split(",") and not NOT_THE_LAN.match(name))
        for name, addresses in named_addresses.items()
        if (state := states.get(name)) and state.isup
        for address in addresses
        if address.family == socket.AF_INET
    ]


def _one_address_each(interfaces: list[Interface]) -> list[Interface]:
    first: dict[str, Interface] = {}
    for interface in interfaces:
        first.setdefault(interface.name, interface)
    return list(first.values())


def _routed_source(address: str, port: int) -> str | None:
    """Our address on the route to another. Connecting a UDP socket sends nothing."""
    with _broadcasting_socket() as probe:
        try:
            probe.connect((address, port))
        except OSError:
            return None
        return str(probe.getsockname()[0])


def _broadcasting_socket() -> socket.socket:
    sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
    sender.setblocking(False)
    return sender
