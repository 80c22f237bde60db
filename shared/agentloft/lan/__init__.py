"""The LAN heartbeat: how it is written, read and signed. Only `own_peer` does I/O, and the clock is an argument."""

from agentloft.lan.writing import heartbeat_datagram

__all__ = ["heartbeat_datagram"]
