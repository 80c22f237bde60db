"""The last datagram of each peer, on disk, so that a restart need not wait for their next heartbeats."""

from contextlib import suppress
from pathlib import Path

import msgspec

from agentloft.peer_discovery.peer_table import Arrival


class SavedHeartbeats:
    """A file for each peer, neither synced nor atomic: it is rewritten often, and a torn one is merely skipped."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._saved: dict[str, Arrival] = {}

    def recall(self) -> list[Arrival]:
        for file in self._folder.glob("*.heard"):
            with suppress(OSError, ValueError):
                self._saved[file.name.removesuffix(".heard")] = msgspec.msgpack.decode(file.read_bytes(), type=Arrival)
        return list(self._saved.values())

    def keep(self, arrivals: dict[str, Arrival]) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for peer_id in self._saved.keys() - arrivals.keys():
            (self._folder / f"{peer_id}.heard").unlink(missing_ok=True)
        for peer_id, arrival in arrivals.items():
            if self._saved.get(peer_id) != arrival:
                (self._folder / f"{peer_id}.heard").write_bytes(msgspec.msgpack.encode(arrival))
        self._saved = arrivals
