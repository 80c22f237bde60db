"""`agentloft blocks`: five-hour windows and the active one's pace, with ccusage's flags and JSON."""

import re
from dataclasses import dataclass, replace
from typing import Annotated

import typer
from msgspec import structs

from agentloft.cli.ccusage.block_json import blocks_json
from agentloft.cli.ccusage.block_table import print_blocks
from agentloft.cli.ccusage.options import Options, refused, takes
from agentloft.cli.ccusage.parts import Part, summed
from agentloft.cli.ccusage.question import asked
from agentloft.core.errors import InputError
from agentloft.core.text import one_line
from agentloft.core.typed_amounts import count_meant
from agentloft.ledger.blocks import BUCKET_SECONDS, Window, blocks_in, windows
from agentloft.ledger.periods import Span
from agentloft.ledger.reports import total
from agentloft.sources.registry import SOURCE_TYPES

RECENT_SECONDS = 3 * 86400
LONGEST_HOURS = 31 * 24
DEFAULT_SOURCES = [each.name for each in SOURCE_TYPES if each.is_default_for_blocks]
_WATCH = "Run `watch agentloft blocks --active`."


@dataclass
class BlockOptions(Options):
    source: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Whose calls count. Repeatable.", show_default=", ".join(DEFAULT_SOURCES)),
    ] = None
    active: Annotated[bool, typer.Option("--active", "-a", help="Only the block that is open now.")] = False
    recent: Annotated[bool, typer.Option("--recent", "-r", help="Only the last three days.")] = False
    token_limit: Annotated[
        str, typer.Option("--token-limit", "-t", metavar="N|max", help="Compare with N tokens, or your largest block.")
    ] = ""
    session_length: Annotated[str, typer.Option("--session-length", "-n", metavar="HOURS", help="Of a block.")] = "5"
    project: Annotated[
        list[str] | None,
        refused(
            "--project", "-p", instead="A block spans all projects. Run `agentloft usage --by hour --project NAME`."
        ),
    ] = None
    instances: Annotated[
        bool, refused("--instances", "-i", instead="Run `agentloft usage --by hour --split project`.")
    ] = False
    live: Annotated[bool, refused("--live", instead=_WATCH)] = False
    refresh_interval: Annotated[str | None, refused("--refresh-interval", instead=_WATCH)] = None


@takes(BlockOptions)
def command(options: BlockOptions) -> None:
    """Show tokens and cost by five-hour block, with the active one's pace."""
    length, wants_largest = _seconds_meant(options.session_length), options.token_limit.strip().lower() == "max"
    limit = _tokens_meant(options.token_limit) if options.token_limit and not wants_largest else None
    with asked(replace(options, source=[*filter(None, options.source or [])] or DEFAULT_SOURCES)) as question:
        database, scope, now = question.ledger.database, question.scope, question.now
        every = list(windows(database, scope, length))
        if wants_largest:
            past = (structs.replace(scope, span=Span(each.opened, each.end)) for each in every if each.end <= now)
            limit = max((total(database, each).tokens for each in past), default=0) or None
        shown = [each for each in every if _starts_in(each, scope.span)]
        if options.active:
            shown = [each for each in shown if each.is_active(now)]
        elif options.recent:
            since = min([now - RECENT_SECONDS, *(each.start for each in shown if each.is_active(now))])
            question.scope = structs.replace(scope, span=scope.span.within(Span(since)))
            shown = [each for each in shown if each.start >= since]
        blocks = list(blocks_in(database, scope, shown))
        models = summed((Part(sums, "", "", model) for each in blocks for model, sums in each.models.items()), "model")
        if options.as_json:
            listed = blocks_json(blocks, now, limit)
            question.print_json({"blocks": listed[::-1] if options.is_descending else listed}, models)
        else:
            print_blocks(question, blocks, models, length, limit, only_active=options.active)


def _starts_in(window: Window, span: Span) -> bool:
    return (span.start or 0) <= window.start and (span.end is None or window.start < span.end)


def _seconds_meant(typed: str) -> int:
    if match := re.fullmatch(r"([0-9]{1,4}(?:[.,][0-9]{1,2})?) ?(?:h|hrs?|hours?)?", typed.strip().lower()):
        hours = float(match[1].replace(",", "."))
        if 1 <= hours <= LONGEST_HOURS and hours * 3600 % BUCKET_SECONDS == 0:
            return round(hours * 3600)
    raise InputError(
        f"--session-length takes 1 to {LONGEST_HOURS} hours in steps of 0.25, such as 5 or 2.5,"
        f" not {one_line(typed, 60)!r}."
    )


def _tokens_meant(typed: str) -> int:
    if not (tokens := count_meant(typed)):
        raise InputError(f"--token-limit takes a number such as 500000 or 1.5M, or max, not {one_line(typed, 60)!r}.")
    return tokens
