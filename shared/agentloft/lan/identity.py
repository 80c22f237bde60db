"""Who we are on the LAN. Both peer services must agree on it."""

import hashlib
import uuid

from agentloft.core.settings import Settings
from agentloft.lan.writing import Sender

# In the runtime folder. Whichever service starts first writes it.
PEER_ID_FILE = "launch/peer-id"


def new_peer_id() -> str:
    return str(uuid.uuid4())


def ourselves(peer_id: str, machine_id: str, settings: Settings) -> Sender:
    # Tells a relaunch from a second installation, without giving away the id that a team hub knows us by.
    install_id = hashlib.sha256(f"agentloft install {machine_id}".encode()).hexdigest()[:16]
    return Sender(peer_id, settings.peer_name, settings.heartbeat_interval, install_id, settings.team_key)
