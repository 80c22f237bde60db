"""The broker: an XSUB/XPUB proxy that keeps nothing."""

import time

import zmq

from agentloft.core.bus import PUBLISH_SOCKET, SUBSCRIBE_SOCKET, open_socket
from agentloft.core.config import CONFIG_INTERVAL
from agentloft.core.files import file_stamp
from agentloft.core.pacing import until_next
from agentloft.core.service import Service


def wire(service: Service) -> None:
    # Binding would succeed beside another broker and split the bus; the service's lock rules that out.
    publishers, subscribers = open_socket(zmq.XSUB), open_socket(zmq.XPUB)
    # Pass on repeated subscriptions too, so that each new subscriber is sent the snapshots.
    subscribers.setsockopt(zmq.XPUB_VERBOSE, 1)
    publishers.bind(service.paths.socket(PUBLISH_SOCKET))
    subscribers.bind(service.paths.socket(SUBSCRIBE_SOCKET))
    service.in_background(lambda: zmq.proxy(publishers, subscribers))
    service.in_background(lambda: _watch_settings(service))


def _watch_settings(service: Service) -> None:
    """Whoever finds the file changed tells the others, so only one service looks often, without waking its run loop."""
    path, seen = str(service.paths.config), None
    while True:
        if seen != (seen := file_stamp(path)):
            service.soon(service.reload_settings)
        time.sleep(until_next(CONFIG_INTERVAL))
