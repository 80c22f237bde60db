"""One look at every source's signal of who is alive."""

import time
from collections.abc import Mapping

from agentloft.core.presence import Presence
from agentloft.core.settings import Settings
from agentloft.sources.processes import ProcessTable
from agentloft.sources.source import Source


def read_signals(
    sources: Mapping[str, Source], settings: Settings, processes: ProcessTable, *, thorough: bool = False
) -> list[Presence]:
    if not settings.process_signals:
        return [Presence(name, complete=False, note="The setting process_signals is off.") for name in sources]
    try:
        processes.refresh(thorough=thorough)
    except OSError as error:
        note = f"The process table cannot be read: {error.strerror}."
        return [Presence(name, complete=False, note=note) for name in sources]
    return [_read_signal(source, processes) for source in sources.values()]


def _read_signal(source: Source, processes: ProcessTable) -> Presence:
    try:
        return source.presence(processes, time.time())
    except OSError as error:
        return Presence(source.name, complete=False, note=f"Its files cannot be read: {error.strerror}.")
