"""The UDP port that heartbeats arrive on."""

import socket
import time
from contextlib import suppress

from agentloft.core.errors import UnavailableError
from agentloft.core.system.sockets import share_port
from agentloft.core.user_messages import message
from agentloft.lan.protocol import LARGEST_RECEIVED
from agentloft.peer_discovery.peer_table import Arrival

# Every peer answers a newcomer at about the same moment.
RECEIVE_BUFFER = 2 * 1024 * 1024


def open_port(port: int) -> socket.socket:
    """Shared with agent-viewer and other installations on this host: each of them gets every broadcast."""
    listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    share_port(listener)
    with suppress(OSError):  # the system may allow less
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER)
    try:
        listener.bind(("", port))
    except OSError as error:
        listener.close()
        raise UnavailableError(
            message(
                "lan.portTaken",
                "Cannot listen for peers on UDP port {port} ({cause}). Stop the program that holds it, or choose "
                "another on every machine with `agentloft config set udp_port PORT`.",
                port=port,
                cause=error.strerror,
            )
        ) from None
    return listener


def receive(listener: socket.socket) -> Arrival:
    datagram, (address, _) = listener.recvfrom(LARGEST_RECEIVED)
    return Arrival(datagram, address, time.time())
