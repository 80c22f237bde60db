"""What two agents' formats have in common, since one descends from the other's: the `message` of an entry."""

import re
from collections.abc import Callable, Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from agentloft.core.calls import LARGEST_LOGGED_COST, Call
from agentloft.sources.diffs import hunks_of
from agentloft.sources.events import Action, Change, Edited, Event, Facts, Reply, Thought, ToolResult, TurnEnded
from agentloft.sources.records import Count, Record, child, children, content_text, count, text

RATE_LIMIT = re.compile(r"\b429\b|rate.?limit|usage limit", re.IGNORECASE)
EDIT_MARKS = b'edit"', b'write"', b"apply_patch"
_PATCH_HEADER = re.compile(r"--- .+\n\+\+\+ (.+)")


class Cost(Struct, gc=False):
    total: Annotated[float, Meta(le=LARGEST_LOGGED_COST)] | None = None


class Tokens(Struct, gc=False, rename="camel"):
    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0
    cache_write_1h: Count = field(default=0, name="cacheWrite1h")
    cost: Cost | None = None

    def counts(self) -> tuple[int, int, int, int]:
        return self.input or 0, self.output or 0, self.cache_read or 0, self.cache_write or 0

    def call(self, key: int, at: int, model: str) -> Call:
        call = Call(key, at, model, "", *self.counts())
        call.cache_write_1h = min(self.cache_write_1h or 0, call.cache_write)
        call.logged_cost = max(0.0, (self.cost and self.cost.total) or 0.0)
        return call


def response_facts(message: Record) -> Facts:
    context = sum(count(child(message, "usage"), part) for part in ("input", "cacheRead", "cacheWrite"))
    return Facts(model=text(message, "model") or None, context_tokens=context or None)


def response_content(message: Record, call_events: Callable[[Record], Iterator[Event]]) -> Iterator[Event]:
    for block in children(message, "content"):
        match block.get("type"):
            case "text":
                yield Reply(text(block, "text"))
            case "thinking":
                yield Thought(text(block, "thinking"))
            case "toolCall":
                yield from call_events(block)


def changes_of(action: Action, arguments: Record) -> list[Change]:
    path = action.subject or ""
    return [
        Change.writing(path, text(edit, "content"))
        if "content" in edit
        else Change(path, text(edit, "oldText", "old_string"), text(edit, "newText", "new_string"))
        for edit in (children(arguments, "edits") or [arguments] if action.kind == "edit" else [])
    ]


def edits_of(result: ToolResult, details: Record) -> Iterator[Edited]:
    patch = text(details, "patch")
    if not result.failed and (header := _PATCH_HEADER.match(patch)):
        kind: Literal["create", "edit"] = "create" if details.get("created") is True else "edit"
        yield Edited(result.id, [Change(header[1], patch=hunks_of(patch), kind=kind)])
    elif details.get("changed") is False:
        yield Edited(result.id, [])


def tool_result(message: Record) -> ToolResult:
    return ToolResult(text(message, "toolCallId"), content_text(message), failed=message.get("isError") is True)


def failure(message: str, code: object = None, *, only_if_open: bool = False) -> TurnEnded:
    limited = RATE_LIMIT.search(f"{code} {message[:500]}")
    return TurnEnded("rate_limited" if limited else "error", message, only_if_open=only_if_open)
