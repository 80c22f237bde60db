"""What is live, for a command: as the parser says if it runs, and otherwise worked out here."""

import time
from collections.abc import Callable, Generator
from typing import TypeVar

from agentloft.cli.clients.services import is_started
from agentloft.core.bus import Bus
from agentloft.core.system.paths import Paths
from agentloft.core.topics import Topic

M = TypeVar("M")

REFRESH_SECONDS = 0.25
PARSER_PATIENCE = 5.0
# Working it out looks at every log and process, so it is done less often.
SECONDS_BETWEEN_LOOKS = 2.0


def live_view(paths: Paths, topic: Topic[M], work_out: Callable[[], M]) -> Generator[M, None, None]:
    """The topic's latest value, on each change and at least every `REFRESH_SECONDS`. The parser may come and go."""
    with Bus(paths) as bus:
        bus.subscribe(topic)
        latest: M | None = None
        heard_at = looked_at = -float("inf")
        while True:
            is_served = is_started(paths, "parser") and is_started(paths, "broker")
            first_wait = PARSER_PATIENCE if is_served else 0
            for _, message in bus.receive(first_wait if latest is None else REFRESH_SECONDS):
                latest, heard_at = message, time.monotonic()
            now = time.monotonic()
            is_heard = is_served and now - heard_at < 3 * PARSER_PATIENCE
            if latest is None or (not is_heard and now - looked_at > SECONDS_BETWEEN_LOOKS):
                latest, looked_at = work_out(), time.monotonic()
            yield latest
