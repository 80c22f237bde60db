"""peer-discovery: heartbeats in, the list of peers out."""

from agentloft.core.service import Service
from agentloft.core.topics import REMOTES
from agentloft.lan.own_peer import join_launch
from agentloft.peer_discovery.listener import Listener


def wire(service: Service) -> None:
    service.on_stop(join_launch(service.paths).close)
    listener = Listener(service)
    service.soon(listener.check)
    service.on(REMOTES, listener.hear_remotes)
    service.on_settings(listener.apply_settings)
