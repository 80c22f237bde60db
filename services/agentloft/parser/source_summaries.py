"""Publishes what was found of each source, and how far the history has been read."""

from collections import Counter
from collections.abc import Mapping, Sequence

from agentloft.core.model import Agent, SourceSummary
from agentloft.core.presence import Presence
from agentloft.core.service import Service
from agentloft.core.text import encodable
from agentloft.core.topics import INGEST, Ingest
from agentloft.live.log_index import LogIndex
from agentloft.parser.agent_publisher import AgentPublisher
from agentloft.parser.backfill_process import BackfillProcess
from agentloft.parser.ledger_reader import LedgerReader
from agentloft.parser.log_tracker import LogTracker
from agentloft.parser.session_tracker import SessionTracker

DELAY = 0.05


class SourceSummaries:
    def __init__(
        self,
        service: Service,
        logs: LogTracker,
        sessions: SessionTracker,
        agents: AgentPublisher,
        ledger: LedgerReader,
        backfill: BackfillProcess,
    ) -> None:
        self._service, self._logs, self._sessions = service, logs, sessions
        self._agents, self._ledger, self._backfill = agents, ledger, backfill
        self._summarised: object = None
        self._publish_soon = service.coalesced(self._publish, DELAY)
        for upstream in logs.subagents_found, ledger.broken_lines_changed, backfill.progressed:
            upstream.add(self._publish_soon)
        agents.changed.add(self._hear_agents)

    def _hear_agents(self) -> None:
        """A summary counts every log, so a mere change of status does not make a new one."""
        shape = len(self._logs.index.logs), [each.id for each in self._agents.agents or ()], self._sessions.signals
        if shape != self._summarised:
            self._summarised = shape
            self._publish_soon()

    def _publish(self) -> None:
        agents, subagents, step = self._agents.agents, self._logs.subagents, self._backfill.progress
        if agents is not None and subagents is not None:
            sources = summarise_sources(
                self._logs.index, self._sessions.signals, agents, subagents, self._ledger.broken_lines
            )
            done, total = (step.done_bytes, step.total_bytes) if step else (0, 0)
            self._service.publish(INGEST, Ingest(step is not None, done, total, sources))


def summarise_sources(
    index: LogIndex,
    signals: Sequence[Presence],
    agents: Sequence[Agent],
    subagents: set[str],
    broken_lines: Mapping[str, int],
) -> list[SourceSummary]:
    known = subagents | {subagent.id for agent in agents for subagent in agent.subagents}
    sessions = Counter(log.source for each, log in index.logs.items() if not (log.parent or each in known))
    sessions.update(agent.source or "" for agent in agents if agent.id not in index.logs)
    summaries = []
    for presence in signals:
        source = index.sources[presence.source]
        roots, live = source.roots(), [agent for agent in agents if agent.source == source.name]
        found = source.is_installed()
        note = presence.note if found else None
        summaries.append(
            SourceSummary(
                source.name,
                source.title,
                source.badge,
                source.limits_from,
                folders=[encodable(str(root)) for root in roots],
                found=found,
                sessions=sessions[source.name],
                live=len(live),
                inferred=found and (not presence.complete or any(claim.inferred for claim in presence.claims)),
                note=note.text if note else None,
                note_message=note,
                broken_lines=broken_lines.get(source.name, 0),
            )
        )
    return summaries
