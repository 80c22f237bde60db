"""What was found of each source, for the page and for `up`'s greeting."""

from collections import Counter
from collections.abc import Mapping, Sequence

from agentloft.core.files import is_folder
from agentloft.core.model import Agent, SourceSummary
from agentloft.core.presence import Presence
from agentloft.core.text import encodable
from agentloft.live.log_index import LogIndex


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
        found = any(map(is_folder, roots))
        summaries.append(
            SourceSummary(
                source.name,
                source.title,
                folders=[encodable(str(root)) for root in roots],
                found=found,
                sessions=sessions[source.name],
                live=len(live),
                inferred=found and (not presence.complete or any(claim.inferred for claim in presence.claims)),
                note=encodable(presence.note) if found and presence.note else None,
                broken_lines=broken_lines.get(source.name, 0),
            )
        )
    return summaries
