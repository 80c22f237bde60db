"""Claude Code's calls: one per response, however many rows, files and forks repeat it."""

from functools import cached_property, lru_cache
from typing import Any

from msgspec import Struct, field

from agentloft.core.calls import COPIED, MIRRORED, OWN, Call, short_hash
from agentloft.core.text import one_line
from agentloft.sources.claude.closings import Runs
from agentloft.sources.claude.events import CHILD_PREFIX, SYNTHETIC_MODEL
from agentloft.sources.claude.responses import Responses
from agentloft.sources.claude.side_files import replayed_ids
from agentloft.sources.records import Count, child, count, decoder_of, parse_record, text
from agentloft.sources.usage import LONGEST_TITLE, UNKNOWN, Memory, UsageReader, speed_tier


class CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: Count = 0
    ephemeral_5m_input_tokens: Count = 0


class ServerTools(Struct, gc=False):
    web_search_requests: Count = 0


class Tokens(Struct, gc=False):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cache_creation: CacheWrites | None = None
    server_tool_use: ServerTools | None = None
    speed: str | None = None
    service_tier: str | None = None
    inference_geo: str | None = None
    iterations: "list[Tokens] | None" = None
    # These two are an iteration's.
    type: str | None = None
    model: str | None = None


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    usage: Tokens | None = None


class Progress(Struct, gc=False, rename="camel"):
    message: "Row | str | None" = None
    agent_id: str | None = None


class Row(Struct, gc=False, rename="camel"):
    type: str | None = None
    subtype: str | None = None
    git_branch: str | None = None
    message: Message | str | None = None
    timestamp: Any = None
    uuid: str | None = None
    request_id: str | None = None
    request_session_id: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_aborted_mid_stream: bool | None = None
    agent_id: str | None = None
    data: Progress | None = None
    ai_title: str | None = None
    custom_title: str | None = None


class ClaudeMemory(Memory):
    responses: Responses = field(default_factory=Responses)
    runs: Runs = field(default_factory=Runs)
    # True while responses have no request id, so that only the rows between them may tell them apart.
    is_gateway: bool = False
    model: str = UNKNOWN
    named_by_user: bool = False


decode_row = decoder_of(Row)


class ClaudeUsage(UsageReader[ClaudeMemory]):
    memory_type = ClaudeMemory
    # Of the latest response: its first row, its fullest message and usage, and the subagent that it belongs to.
    _held: tuple[Row, Message, Tokens, str | None] | None = None

    def count(self, line: bytes) -> None:
        # Tool results are most of the bytes. A search fee shows at either end, and what follows a torn row last.
        is_user = line.find(b'"message":{"role":"user"', 0, 300) >= 0 and line.endswith(b"}\n")
        if is_user and line.find(b'okens"', -1200) < 0 and not self.memory.is_gateway:
            if line.find(b'"searchCount"', -1000) >= 0 or line.find(b"Web search results", 0, 600) >= 0:
                self._count_searches(line)
            return
        row = decode_row(line)
        if row is None:
            self.note_broken(line)
        elif row.type == "assistant":
            self._hold(row, row.agent_id or "inline" if row.is_sidechain else None)
        elif row.data and isinstance(row.data.message, Row):
            self._hold(row.data.message, row.data.agent_id or "inline")
        elif row.custom_title or (row.ai_title and not self.memory.named_by_user):
            self.memory.title = one_line(row.custom_title or row.ai_title or "", LONGEST_TITLE)
            self.memory.named_by_user = bool(row.custom_title)
        elif row.type == "user":
            self._read_user_row(row, line)
        elif row.subtype == "compact_boundary":
            self._count_compaction(row)
        elif row.type == "cost-state":
            self._count_total(line)

    @cached_property
    def _replayed(self) -> set[str]:
        return replayed_ids(self.log)

    def settle(self) -> None:
        if held := self._held:
            self._held = None
            self._count_response(*held)

    def _hold(self, row: Row, agent: str | None) -> None:
        """A response has a row for each block. Counting only the fullest halves the work."""
        message = row.message
        if type(message) is not Message or (usage := message.usage) is None or message.model == SYNTHETIC_MODEL:
            return
        if held := self._held:
            first, earlier, so_far, owner = held
            if (
                row.request_id == first.request_id
                and message.id == earlier.id
                and agent == owner
                and (growth := (usage.output_tokens or 0) - (so_far.output_tokens or 0)) >= 0
                and not (growth and earlier.stop_reason)
            ):
                message.stop_reason = message.stop_reason or earlier.stop_reason
                usage.iterations = usage.iterations or so_far.iterations
                first.is_aborted_mid_stream = row.is_aborted_mid_stream
                self._held = first, message, usage, agent
                return
            self._count_response(first, earlier, so_far, owner)
        self._held = row, message, usage, agent
        if not row.request_id:
            self.settle()

    def _count_response(self, row: Row, message: Message, usage: Tokens, agent: str | None) -> None:
        memory, request, origin = self.memory, row.request_id, row.request_session_id
        memory.model = model = message.model or UNKNOWN
        memory.branch, memory.is_gateway = row.git_branch or memory.branch, not request
        if agent and message.id in self._replayed:
            return
        standing, subagent = COPIED if origin else MIRRORED if agent else OWN, agent and CHILD_PREFIX + agent
        call = _call(usage, model, self.note_time(row.timestamp), not message.stop_reason, standing)
        if guess := memory.responses.identify(call, message.id or request or row.uuid or "", request, agent or ""):
            self.withdraw(guess)
        if closing := memory.runs.note_call(call.at, origin):
            self.closings.append(closing)
        if row.is_aborted_mid_stream and not origin:
            memory.runs.has_cut_stream = True
        if call.input or call.output or call.cache_read or call.cache_write:
            self.add(call, origin, subagent)
        if usage.iterations:
            # Ordinary iterations are already in the top-level numbers.
            for number, tokens in enumerate(each for each in usage.iterations if each.type == "advisor_message"):
                advice = _call(tokens, tokens.model or UNKNOWN, call.at, False, standing)
                advice.key = short_hash(f"{call.key} advisor {number}")
                self.add(advice, origin, subagent)

    def _read_user_row(self, row: Row, line: bytes) -> None:
        if self.memory.is_gateway:
            is_prompt = not (b'"tool_result"' in line or row.is_meta)
            self.memory.responses.note_user_row(is_sidechain=bool(row.is_sidechain), is_prompt=is_prompt)
        if b'"searchCount"' in line:
            self._count_searches(line)

    def _count_compaction(self, row: Row) -> None:
        self.settle()
        at = self.note_time(row.timestamp)
        if closing := self.memory.runs.note_call(at, is_compaction=True):
            self.closings.append(closing)
        self.note_unlogged(f"claude compaction {row.uuid} {at}", at, self.memory.model)

    def _count_total(self, line: bytes) -> None:
        self.settle()
        if closing := self.memory.runs.close(parse_record(line) or {}, self.note_time(None)):
            self.closings.append(closing)

    def _count_searches(self, line: bytes) -> None:
        self.settle()
        record = parse_record(line) or {}
        if searches := count(child(record, "toolUseResult"), "searchCount"):
            at = self.note_time(record.get("timestamp"))
            key = short_hash(f"claude search {text(record, 'uuid')} {at}")
            call = Call(key, at, self.memory.model, "", 0, 0, 0, 0, searches=searches)
            call.standing = COPIED if record.get("requestSessionId") else MIRRORED if record.get("isSidechain") else OWN
            self.add(call)


@lru_cache(maxsize=64)
def _tier(speed: str | None, service: str | None, region: str | None) -> str:
    # Anthropic's priority tier is capacity that was bought beforehand, and has no list price of its own.
    tier = speed_tier(speed) or ("" if service == "priority" else speed_tier(service))
    return tier + ("+us" if (region or "").lower() == "us" else "")


def _call(tokens: Tokens, model: str, at: int, is_floor: bool, standing: int) -> Call:
    written, for_an_hour = tokens.cache_creation_input_tokens or 0, 0
    if split := tokens.cache_creation:
        for_an_hour = split.ephemeral_1h_input_tokens or 0
        written = max(written or for_an_hour + (split.ephemeral_5m_input_tokens or 0), for_an_hour)
    return Call(
        0,
        at,
        model,
        _tier(tokens.speed, tokens.service_tier, tokens.inference_geo),
        tokens.input_tokens or 0,
        tokens.output_tokens or 0,
        tokens.cache_read_input_tokens or 0,
        written,
        for_an_hour,
        (tokens.server_tool_use and tokens.server_tool_use.web_search_requests) or 0,
        0.0,
        1 if is_floor else 0,
        standing,
    )
