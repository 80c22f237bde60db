"""Blocks, and the gaps between them, under ccusage's field names."""

from collections.abc import Mapping

from agentloft.cli.ccusage.fields import Json, cost_fields, model_breakdowns, timestamp
from agentloft.ledger.blocks import Block, pace_of
from agentloft.ledger.reports import Sums

WARNING_SHARE = 0.8


def blocks_json(blocks: list[Block], now: float, limit: int | None) -> list[Json]:
    """A gap begins a block's length after a call, and lasts until the next call."""
    listed = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        if before and (idle_from := before.last_at + before.window.end - before.window.start) < block.first_at:
            listed.append(
                _stretch(idle_from, block.first_at, {}) | {"id": f"gap-{timestamp(idle_from)}", "isGap": True}
            )
        fields = _stretch(block.window.start, block.window.end, block.models)
        fields["actualEndTime"] = timestamp(block.last_at)
        listed.append(fields | _active_fields(block, now, limit) if block.window.is_active(now) else fields)
    return listed


def _stretch(start: float, end: float, models: Mapping[str, Sums]) -> Json:
    sums = Sums.of(models.values())
    return {
        "id": timestamp(start),
        "startTime": timestamp(start),
        "endTime": timestamp(end),
        "actualEndTime": None,
        "isActive": False,
        "isGap": False,
        "entries": sums.requests,
        "tokenCounts": {
            "inputTokens": sums.input,
            "outputTokens": sums.output,
            "cacheCreationInputTokens": sums.cache_write,
            "cacheReadInputTokens": sums.cache_read,
        },
        **cost_fields(sums),
        "models": sorted(models),
        "modelBreakdowns": model_breakdowns(models),
        "burnRate": None,
        "projection": None,
    }


def _active_fields(block: Block, now: float, limit: int | None) -> Json:
    fields: Json = {"isActive": True}
    if pace := pace_of(block, now):
        fields["burnRate"] = {
            "tokensPerMinute": pace.tokens_per_minute,
            "tokensPerMinuteForIndicator": (block.sums.input + block.sums.output) / pace.minutes,
            "costPerHour": pace.dollars_per_hour,
        }
        fields["projection"] = {
            "totalTokens": pace.tokens_at_end,
            "totalCost": round(pace.dollars_at_end, 2),
            "remainingMinutes": pace.minutes_left,
        }
    if limit:
        tokens = pace.tokens_at_end if pace else block.sums.tokens
        fields["tokenLimitStatus"] = {
            "limit": limit,
            "projectedUsage": tokens,
            "percentUsed": tokens / limit * 100,
            "status": "exceeds" if tokens > limit else "warning" if tokens > limit * WARNING_SHARE else "ok",
        }
    return fields
