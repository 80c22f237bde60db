"""Options of UDP sockets."""

import socket
import sys

from agentloft.core.system.platform import IS_LINUX

MACOS_IP_BOUND_IF = 25


def send_from(sender: socket.socket, interface: str, address: str) -> None:
    """Make broadcasts leave through one interface. On Linux, the source address alone chooses it."""
    sender.bind((address, 0))
    if sys.platform == "darwin":
        sender.setsockopt(socket.IPPROTO_IP, MACOS_IP_BOUND_IF, socket.if_nametoindex(interface))


def share_port(listener: socket.socket) -> None:
    """Let other programs listen on the same port. Each of them gets every broadcast."""
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    if not IS_LINUX:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
