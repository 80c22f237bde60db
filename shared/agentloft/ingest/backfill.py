"""A process that reads a long history into the ledger, and exits. Live agents never wait for it.

It prints one JSON line for each step of its progress.
"""

import os
import sys
import time

import msgspec

from agentloft.core.config import load_config
from agentloft.core.errors import AgentloftError
from agentloft.core.system.paths import Paths
from agentloft.core.system.spawning import end_with_parent
from agentloft.core.user_messages import Message, message_of
from agentloft.ingest.catch_up import catch_up, unread
from agentloft.ingest.listing import find_logs
from agentloft.ledger.ledger import open_ledger
from agentloft.sources.registry import load_sources

NICENESS = 10
REPORT_INTERVAL = 0.25


class BackfillProgress(msgspec.Struct):
    done_bytes: int = 0
    total_bytes: int = 0
    # By location, why a log could not be read.
    problems: dict[str, Message] = {}
    failure: Message | None = None


def _say(step: BackfillProgress) -> None:
    os.write(sys.stdout.fileno(), msgspec.json.encode(step) + b"\n")


def main() -> None:
    os.nice(NICENESS)
    end_with_parent()
    said_at = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal said_at
        if time.monotonic() - said_at > REPORT_INTERVAL:
            said_at = time.monotonic()
            _say(BackfillProgress(done, total))

    paths, sources = Paths.from_environment(), load_sources()
    try:
        with open_ledger(paths, load_config(paths).settings) as ledger:
            jobs = unread(ledger, sources, find_logs(sources.values())[0])
            _say(BackfillProgress(problems=catch_up(ledger, sources, jobs, progress)))
    except AgentloftError as error:
        _say(BackfillProgress(failure=message_of(error)))


if __name__ == "__main__":
    main()
