"""Which logs are subagents'. Finding out may open a log, so it is done once for each."""

import contextlib
from collections.abc import Mapping

from agentloft.sources.logs import Log, UnreadableLogError, faults_named
from agentloft.sources.source import Source


class SubagentLogs:
    def __init__(self, sources: Mapping[str, Source]) -> None:
        self._sources = sources
        # By source and name. A log's id would be one more string for each.
        self._is_subagent: dict[str, dict[str, bool]] = {name: {} for name in sources}

    def among(self, every_log: list[Log]) -> set[str]:
        """Their ids. A log that is no longer listed is forgotten."""
        known, found = self._is_subagent, {name: dict[str, bool]() for name in self._sources}
        for log in every_log:
            if log.name in known[log.source]:
                found[log.source][log.name] = known[log.source][log.name]
            elif log.size:
                with contextlib.suppress(UnreadableLogError), faults_named(log.path):
                    found[log.source][log.name] = self._sources[log.source].is_subagent(log)
        self._is_subagent = found
        return {log.id for log in every_log if found[log.source].get(log.name)}
