"""Feeds the table from the UDP port, and publishes it no faster than the page can take."""

import socket
import time

from msgspec.structs import replace

from agentloft.core.errors import UnavailableError
from agentloft.core.files import read_json, write_json
from agentloft.core.model import Peer, Remote
from agentloft.core.pacing import until_next
from agentloft.core.service import Service
from agentloft.core.topics import PEERS
from agentloft.core.user_messages import message, message_of
from agentloft.lan.own_peer import ourselves
from agentloft.lan.reading import Drop, DroppedError
from agentloft.peer_discovery.peer_table import Arrival, PeerTable, figures
from agentloft.peer_discovery.port import open_port, receive
from agentloft.peer_discovery.remote_peers import RemotePeers
from agentloft.peer_discovery.saved_heartbeats import SavedHeartbeats

# A flood must not keep the run loop from its timers.
LARGEST_BURST = 200
# Between checks: while a peer may expire or the port is not ours, and otherwise.
CHECK_SECONDS, CALM_SECONDS = 2.5, 5.0
# The whole list travels on each change, so the longer it is, the longer the pause after it.
SHORTEST_PAUSE = 0.1
PAUSE_PER_FIGURE = 0.0004
CLOCK_PROBLEM_LASTS = 100


class Listener:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._saved = SavedHeartbeats(service.paths.runtime / "launch" / "peers")
        self._table = PeerTable(ourselves(service.paths, service.settings), self._saved.recall())
        self._remotes_file = service.paths.runtime / "remote-peers.json"
        self._saved_remotes = read_json(self._remotes_file, dict[str, str]) or {}
        self._remote_peers = RemotePeers(self._saved_remotes)
        self._port = service.settings.udp_port
        self._socket: socket.socket | None = None
        self._published: list[Peer] | None = None
        self._publish_due = False
        self._paused_until = 0.0
        self._clock_problem_until = 0.0
        self._next_check = service.alarm(self.check)

    def check(self) -> None:
        if self._socket is None:
            self._open()
        if self._table.expire(time.time()) or self._published is None:
            self._publish_soon()
        if time.monotonic() > self._clock_problem_until:
            self._service.report("clock", None)
        self._plan_check()

    def hear_remotes(self, remotes: list[Remote]) -> None:
        if self._remote_peers.hear(remotes, time.time()):
            self._publish_soon()

    def apply_settings(self) -> None:
        settings = self._service.settings
        # Read again, what was heard is judged by the new team key.
        heard = list(self._table.arrivals().values())
        if settings.udp_port != self._port:
            self._port, heard = settings.udp_port, []
            self._close()
        self._table = PeerTable(ourselves(self._service.paths, settings), heard)
        self.check()
        self._publish_soon()

    def _plan_check(self) -> None:
        wait = until_next(CHECK_SECONDS if self._published or not self._socket else CALM_SECONDS)
        self._next_check.set(min(wait, self._next_check.seconds_left()))

    def _open(self) -> None:
        try:
            self._socket = open_port(self._port)
        except UnavailableError as error:
            self._service.report("port", message_of(error))
        else:
            self._socket.setblocking(False)
            self._service.watch(self._socket, self._read)
            self._service.report("port", None)

    def _close(self) -> None:
        if self._socket:
            self._service.unwatch(self._socket)
            self._socket.close()
            self._socket = None

    def _read(self) -> None:
        assert self._socket
        for _ in range(LARGEST_BURST):
            try:
                arrival = receive(self._socket)
            except BlockingIOError:
                return
            try:
                heartbeat = self._table.hear(arrival)
            except DroppedError as error:
                self._service.log.debug("Dropped a datagram from %s, because %s", arrival.address, error)
                self._note_drop(error.reason, arrival)
            else:
                if not self._table.is_ours(heartbeat):
                    self._service.log.debug("Heard %s at %s", heartbeat.name, arrival.address)
                    self._publish_soon()

    def _note_drop(self, reason: Drop, arrival: Arrival) -> None:
        counters, name = self._service.counters, f"dropped{reason[0].upper()}{reason[1:]}"
        counters[name] = counters.get(name, 0) + 1
        if reason == "stale":
            if time.monotonic() > self._clock_problem_until:
                self._service.report(
                    "clock",
                    message(
                        "lan.clocks",
                        "Signed heartbeats from {address} are ignored, because their time is over two minutes from"
                        " ours. Set both machines' clocks.",
                        address=arrival.address,
                    ),
                )
            self._clock_problem_until = time.monotonic() + CLOCK_PROBLEM_LASTS

    def _publish_soon(self) -> None:
        if not self._publish_due:
            self._publish_due = True
            self._service.later(max(0, self._paused_until - time.monotonic()), self._publish)

    def _publish(self) -> None:
        self._publish_due = False
        arrivals, configured = self._table.arrivals(), self._service.settings.remotes
        remote_ids = self._remote_peers.recognize(self._table.team_installations(), configured)
        self._remember()
        peers = [
            replace(peer, is_remote=peer.peer_id in remote_ids)
            for peer in self._table.peers()
            if not self._remote_peers.hides(peer.peer_id, arrivals[peer.peer_id].at, configured)
        ]
        if peers != self._published:
            self._published = peers
            self._service.publish(PEERS, peers)
            self._plan_check()
        self._paused_until = time.monotonic() + SHORTEST_PAUSE + PAUSE_PER_FIGURE * sum(map(figures, peers))

    def _remember(self) -> None:
        try:
            self._saved.keep(self._table.arrivals())
            if (installations := self._remote_peers.installations) != self._saved_remotes:
                write_json(self._remotes_file, installations)
                self._saved_remotes = installations
        except OSError as error:
            problem = message(
                "lan.peersUnsaved",
                "Cannot keep the list of peers in {folder} ({cause}). Check its permissions and free space.",
                folder=self._service.paths.runtime,
                cause=error.strerror,
            )
            self._service.report("memory", problem)
        else:
            self._service.report("memory", None)
