"""OpenClaw's calls: one assistant event per response, which forks and imports copy with its ids."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from agentloft.core.calls import COPIED, OWN, Call, short_hash
from agentloft.sources.openclaw.events import LOCAL_MODELS
from agentloft.sources.records import Count, Decoder
from agentloft.sources.usage import UNKNOWN, Memory, UsageReader

LARGEST_LOGGED_COST = 10_000


class Cost(Struct, gc=False):
    total: Annotated[float, Meta(le=LARGEST_LOGGED_COST)] | None = None


class Tokens(Struct, gc=False, rename="camel"):
    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0
    cache_write_1h: Count = field(default=0, name="cacheWrite1h")
    cost: Cost | None = None


class Message(Struct, gc=False, rename="camel"):
    role: str | None = None
    model: str | None = None
    response_id: str | None = None
    timestamp: Any = None
    usage: Tokens | None = None


class Entry(Struct, gc=False, rename="camel"):
    type: str | None = None
    id: str | None = None
    timestamp: Any = None
    parent_session: str | None = None
    message: Message | None = None


class OpenClawMemory(Memory):
    forked_at: int = 0


decode_entry = Decoder(Entry)


class OpenClawUsage(UsageReader[OpenClawMemory]):
    memory_type = OpenClawMemory

    def count(self, line: bytes) -> None:
        entry = decode_entry(line)
        if entry is None:
            self.note_broken(line)
        elif entry.type == "session" and entry.parent_session:
            self.memory.forked_at = self.note_time(entry.timestamp)
        elif (message := entry.message) and message.role == "assistant" and message.model not in LOCAL_MODELS:
            self._count_message(entry, message)

    def _count_message(self, entry: Entry, message: Message) -> None:
        tokens = message.usage or Tokens()
        counts = tokens.input or 0, tokens.output or 0, tokens.cache_read or 0, tokens.cache_write or 0
        if not any(counts):
            return
        at = self.note_time(entry.timestamp or message.timestamp)
        # An entry's id has only eight digits, and a relay may repeat a response's.
        name = message.response_id or f"{entry.id} {at}"
        call = Call(short_hash(f"openclaw {name} {counts[0]} {counts[2:]}"), at, message.model or UNKNOWN, "", *counts)
        call.cache_write_1h = min(tokens.cache_write_1h or 0, call.cache_write)
        call.logged_cost = max(0.0, (tokens.cost and tokens.cost.total) or 0.0)
        call.standing = COPIED if at < self.memory.forked_at else OWN
        self.add(call)
