"""Who we are on the LAN. Both peer services must agree on it.

A launch lasts for as long as either of them runs. That needs no help from whatever started them, so it holds under
`up`, systemd, supervisord and compose alike.
"""

import fcntl
import hashlib
import shutil
import uuid
from pathlib import Path
from typing import BinaryIO

from agentloft.core.errors import UnavailableError
from agentloft.core.files import read_or_create, take_lock
from agentloft.core.identity import machine_id
from agentloft.core.paths import Paths
from agentloft.core.settings import Settings
from agentloft.lan.protocol import LONGEST_INTERVAL
from agentloft.lan.writing import Sender

JOIN_PATIENCE = 10


def launch_folder(paths: Paths) -> Path:
    return paths.runtime / "launch" / "lan"


def join_launch(paths: Paths) -> BinaryIO:
    """Take part until the returned file is closed. Whoever finds nobody else there begins a new launch."""
    turn = take_lock(paths.runtime / "lan-join.lock", JOIN_PATIENCE)
    if turn is None:
        raise UnavailableError("The other peer service is stuck while starting. Stop it, and start both again.")
    with turn:
        members = paths.runtime / "lan-members.lock"
        if alone := take_lock(members):
            shutil.rmtree(launch_folder(paths), ignore_errors=True)
        membership = alone or members.open("ab")
        fcntl.flock(membership, fcntl.LOCK_SH)
    return membership


def ourselves(paths: Paths, settings: Settings) -> Sender:
    peer_id = read_or_create(launch_folder(paths) / "peer-id", lambda: str(uuid.uuid4()))
    # Tells a relaunch from a second installation, without giving away the id that a team hub knows us by.
    install_id = hashlib.sha256(f"agentloft install {machine_id(paths)}".encode()).hexdigest()[:16]
    # Peers honour no longer interval, and would drop us between two heartbeats.
    interval = min(settings.heartbeat_interval, LONGEST_INTERVAL)
    return Sender(peer_id, settings.peer_name, interval, install_id, settings.team_key)
