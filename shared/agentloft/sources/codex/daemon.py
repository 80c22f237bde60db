"""Asking Codex's shared daemon what its threads wait on. No rollout records a permission prompt."""

import json
import logging
import time
from pathlib import Path

from agentloft.sources.records import Record, child, parse_record

PATIENCE = 1.0

_quiet = logging.getLogger("codex-daemon")
_quiet.disabled = True


def thread_statuses(socket: Path, threads: list[str]) -> dict[str, Record] | None:
    """Each thread's status, by read-only JSON-RPC calls; None if the daemon does not answer."""
    if not socket.exists():
        return None
    from websockets.exceptions import WebSocketException
    from websockets.sync.client import unix_connect

    deadline = time.monotonic() + PATIENCE
    try:
        with unix_connect(
            str(socket.resolve()),
            "ws://localhost/",
            compression=None,
            open_timeout=PATIENCE,
            close_timeout=0.1,
            ping_interval=None,
            logger=_quiet,
        ) as connection:

            def call(number: int, method: str, parameters: Record) -> Record:
                connection.send(json.dumps({"id": number, "method": method, "params": parameters}))
                while time.monotonic() < deadline:
                    reply = parse_record(connection.recv(PATIENCE)) or {}
                    if reply.get("id") == number and "method" not in reply:
                        return child(reply, "result")
                raise TimeoutError

            call(0, "initialize", {"clientInfo": {"name": "agentloft", "version": "1"}})
            return {
                thread: child(call(number, "thread/read", {"threadId": thread}), "thread", "status")
                for number, thread in enumerate(threads, 1)
            }
    except (OSError, WebSocketException):
        return None
