"""Decides what is news, and sends a heartbeat whenever one is due."""

import logging
import random
import time

from agentloft.core.model import Agent, Peer
from agentloft.core.pacing import Allowance
from agentloft.core.service import Service
from agentloft.core.settings import Settings
from agentloft.core.topics import SHARING, Sharing
from agentloft.core.user_messages import message
from agentloft.lan.own_peer import ourselves, sharing_in_words
from agentloft.lan.privacy import PrivacyFilter, SharedAgent
from agentloft.lan.team_key import REPLAY_WINDOW
from agentloft.lan.writing import write_goodbye, write_heartbeat
from agentloft.peer_broadcast.numbers import Numbers
from agentloft.peer_broadcast.pace import Pace
from agentloft.peer_broadcast.transmitter import Transmitter

# The first heartbeat waits this long for the parser, so that a restart does not blank our agents on every peer.
PARSER_PATIENCE = 0.5
# Spreads out the answers that a newcomer gets from everyone.
GREETING_SPREAD = 0.2
# For looking through the agents: the share of a core, and the longest wait in seconds.
ALLOWANCE = 0.005, 0.3


class Broadcaster:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._settings = service.settings
        self._sender = ourselves(service.paths, service.settings)
        self._numbers = Numbers(service.paths)
        self._transmitter = Transmitter(service)
        self._pace = Pace()
        self._filter = PrivacyFilter(service.settings.hidden_projects)
        self._agents: list[Agent] = []
        self._shared: list[SharedAgent] = []
        self._peer_ids: set[str] = set()
        self._not_before = time.monotonic() + PARSER_PATIENCE
        self._alarm = service.alarm(self._ring)
        self._last_stamp = 0.0
        self._weigh_soon = service.paced(self._weigh_agents, Allowance(*ALLOWANCE))
        self._log_sharing()
        self._report_doubt()

    def announce(self) -> None:
        self._pace.note_news(time.monotonic())
        self._set_alarm()

    def hear_agents(self, agents: list[Agent]) -> None:
        if agents != self._agents or self._not_before:
            self._agents = agents
            self._weigh_soon()

    def _weigh_agents(self) -> None:
        before, self._shared = self._shared, self._filter.shared(self._agents)
        self._not_before = 0
        if _statuses(self._shared) != _statuses(before):
            self._pace.note_news(time.monotonic())
        elif self._shared != before:
            self._pace.note_activity()
        self._set_alarm()

    def hear_peers(self, peers: list[Peer]) -> None:
        known, self._peer_ids = self._peer_ids, {peer.peer_id for peer in peers}
        if self._peer_ids - known:
            self._service.later(random.uniform(0, GREETING_SPREAD), self.announce)

    def check_network(self) -> None:
        if self._transmitter.needs_resend():
            self.announce()

    def apply_settings(self) -> None:
        settings = self._service.settings
        if _audience(settings) != _audience(self._settings):
            self.say_goodbye()
            self._transmitter.rest()
            self._log_sharing()
        self._report_doubt()
        self._settings, self._sender = settings, ourselves(self._service.paths, settings)
        self._filter = PrivacyFilter(settings.hidden_projects)
        self._shared = self._filter.shared(self._agents)
        self.announce()

    def say_goodbye(self) -> None:
        if self._settings.broadcast_enabled:
            self._transmitter.transmit(write_goodbye(self._sender, self._stamp()), self._settings)

    def _report_doubt(self) -> None:
        # `up` has said it in the terminal.
        self._service.report("privacy", self._service.privacy_doubt, logging.INFO)

    def _log_sharing(self) -> None:
        settings = self._service.settings
        if settings.broadcast_enabled:
            self._service.log.info("%s", sharing_in_words(self._service.paths, settings))
        else:
            self._service.log.info("Sharing is off")

    def _set_alarm(self) -> None:
        due = max(self._pace.due(self._sender.interval), self._not_before)
        self._alarm.set(due - time.monotonic())

    def _ring(self) -> None:
        # Not one more heartbeat goes out under a setting that was changed a moment ago.
        self._service.reload_settings()
        self._send_heartbeat()
        self._pace.note_sent(time.monotonic())
        self._set_alarm()

    def _send_heartbeat(self) -> None:
        datagram = write_heartbeat(self._sender, self._shared, self._numbers.of(self._shared), self._stamp())
        try:
            self._numbers.save()
        except OSError as error:
            problem = message(
                "lan.numbersUnsaved",
                "Cannot keep the agents' numbers in {folder} ({cause}). Check its permissions and free space.",
                folder=self._service.paths.runtime,
                cause=error.strerror,
            )
            self._service.report("numbers", problem)
        else:
            self._service.report("numbers", None)
        if self._settings.broadcast_enabled:
            self._transmitter.transmit(datagram, self._settings)
        self._service.publish(SHARING, Sharing(self._settings.broadcast_enabled, datagram.decode()))

    def _stamp(self) -> float:
        """The time, but later than in our last datagram: with a team key, peers take anything else for a replay."""
        now = round(time.time(), 3)
        # After the clock is set far back, it is the old stamps that were wrong, and that peers refused.
        overtaken = 0 <= self._last_stamp - now < REPLAY_WINDOW
        self._last_stamp = round(self._last_stamp + 0.001, 3) if overtaken else now
        return self._last_stamp


def _statuses(agents: list[SharedAgent]) -> dict[str, object]:
    return {agent.id: (agent.status, agent.reason, agent.failure, len(agent.subagents)) for agent in agents}


def _audience(settings: Settings) -> tuple[object, ...]:
    """When any of these changes, those who hear us now may not hear us again."""
    where = settings.broadcast_address, settings.broadcast_interfaces, settings.udp_port
    return settings.broadcast_enabled, settings.team_key, *where
