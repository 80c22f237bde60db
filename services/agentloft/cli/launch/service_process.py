"""Runs one service in this process, with its log on standard error."""

import contextlib
import importlib
import logging
import os
import signal

from agentloft.core.commands import as_typed
from agentloft.core.service_table import ServiceEntry
from agentloft.core.system.paths import Paths
from agentloft.core.text import one_line

LONGEST_LOG_LINE = 1000
TIDYING_SECONDS = 30


class _OneLine(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802 - the name is logging's
        return one_line(as_typed(super().formatMessage(record)), LONGEST_LOG_LINE)


def _wake_parent() -> None:
    """So that `up` need not look at the settings often."""
    with contextlib.suppress(OSError):  # it has just ended
        os.kill(os.getppid(), signal.SIGCHLD)


def run_service(entry: ServiceEntry, paths: Paths, level: int, *, supervised: bool) -> None:
    from agentloft.core.service import Service
    from agentloft.core.system.memory import release_free_memory, use_one_heap
    from agentloft.core.system.spawning import end_with_parent

    use_one_heap()
    if supervised:
        end_with_parent()
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine(f"%(asctime)s {entry.name}: %(message)s", "%H:%M:%S"))
    # Libraries stay at warnings, since their debug lines quote what they handle.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for name in entry.name, "agentloft":
        logging.getLogger(name).setLevel(level)
    service = Service(entry.name, paths)
    importlib.import_module(entry.module).wire(service)
    if supervised:
        service.on_settings(_wake_parent)
    service.every(TIDYING_SECONDS, release_free_memory)
    service.log.info("Started")
    service.run()
    service.log.info("Stopped")
