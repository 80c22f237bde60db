"""A side question or a compaction first replays its parent's responses, and not always with their numbers."""

import contextlib
import re
from collections import defaultdict

from agentloft.sources.logs import Log, UnreadableLogError
from agentloft.sources.stores import FileStore

SIDE_FILES = ("agent-aside_question", "agent-acompact")
_MESSAGE_ID = re.compile(rb'"id": ?"(msg_[\w-]+)"')
_REQUEST_ID = re.compile(rb'"requestId": ?"([^"]+)"')


def replayed_ids(log: Log) -> set[str]:
    """The message ids that a side file can only be repeating. A relay's id for many requests is not one."""
    requests: dict[bytes, set[bytes]] = defaultdict(set)
    if log.parent and log.name.startswith(SIDE_FILES):
        parent = f"{log.path.rpartition('/subagents')[0].rpartition('/')[0]}/{log.parent}.jsonl"
        with contextlib.suppress(UnreadableLogError), FileStore(parent) as store:
            for _, line in store.forward(0):
                if (message := _MESSAGE_ID.search(line, 0, 1000)) and (request := _REQUEST_ID.search(line)):
                    requests[message[1]].add(request[1])
    return {message.decode() for message, each in requests.items() if len(each) == 1}
