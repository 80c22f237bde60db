"""A usage report as a table for a terminal."""

import re
import shutil
import textwrap
from collections.abc import Callable, Iterator
from datetime import tzinfo

from msgspec.structs import astuple

from agentloft.cli.output.spending import FLOOR_NOTE
from agentloft.cli.output.tables import INDENT, table_lines, table_width
from agentloft.core.commands import as_typed
from agentloft.core.cost_text import at_least, cost_of, dollars
from agentloft.core.spending import LIST_PRICE_NOTE, Report, ReportRow
from agentloft.core.text import counted, one_line
from agentloft.ledger.groupings import TIME_KEYS
from agentloft.ledger.periods import covered_text
from agentloft.ledger.prices.gaps import pricing_advice
from agentloft.ledger.short_ids import short_id

UNITS = ("T", 10**12), ("B", 10**9), ("M", 10**6), ("k", 10**3)
NARROWEST_NAME = 10
# A session's id and title are cut to this before a column of figures goes.
ENOUGH_OF_A_TITLE = 20
WIDEST_NOTE = 120
# The first that leaves room for the names is used.
LAYOUTS = (
    ("Calls", "Input", "Output", "Cache read", "Cache write"),
    ("Calls", "Input", "Output", "Cache"),
    ("Calls", "Tokens"),
)
FIGURES: dict[str, Callable[[ReportRow], str]] = {
    "Calls": lambda row: f"{row.request_count:,}",
    "Input": lambda row: abbreviated(row.input_tokens),
    "Output": lambda row: abbreviated(row.output_tokens, row.output_is_floor),
    "Cache read": lambda row: abbreviated(row.cache_read_tokens),
    "Cache write": lambda row: abbreviated(row.cache_write_tokens),
    "Cache": lambda row: abbreviated(row.cache_read_tokens + row.cache_write_tokens),
    "Tokens": lambda row: abbreviated(
        row.input_tokens + row.output_tokens + row.cache_read_tokens + row.cache_write_tokens, row.output_is_floor
    ),
    "Subagents": lambda row: _subagent_cost(row) if row.subagent_cost else "",
    "Cost": cost_of,
}


def print_report(
    report: Report,
    by: str,
    split: str | None,
    zone: tzinfo | None,
    unpriced: dict[str, int],
    hub: str = "",
    *,
    is_sorted: bool = False,
) -> None:
    shares = sum(row.subagent_cost for row in report.rows)
    total = ReportRow(*astuple(report.totals), key="Total", subagent_cost=shares)
    rows = [*_nested(report.rows if is_sorted else _in_order(report.rows, by), split), (False, total)]
    first, has_sessions = f"{by} / {split}".capitalize() if split else by.capitalize(), "session" in (by, split)
    texts = {first: [_name(row) for _, row in rows]}
    if has_sessions:
        facts = {
            "Project": [row.project or "" for _, row in rows],
            "Branch": [row.branch or "" for _, row in rows],
            "Dates": [_dates(row, zone) for _, row in rows],
        }
        texts |= {name: cells for name, cells in facts.items() if any(cells) and name.lower() not in (by, split)}
    width, subagents = shutil.get_terminal_size().columns, ["Subagents"] * bool(has_sessions and shares)
    layouts = [[*layout, *subagents, "Cost"] for layout in LAYOUTS] + [[*subagents, "Cost"], ["Cost"]] * has_sessions
    for figures in layouts:
        cells = [
            [*words, *(FIGURES[each](row) for each in figures)]
            for (_, row), *words in zip(rows, *texts.values(), strict=True)
        ]
        needed = [[name[:ENOUGH_OF_A_TITLE], *rest] for name, *rest in cells] if has_sessions else cells
        if table_width([*texts, *figures], needed) + len(INDENT) * bool(split) <= width:
            break
    heading, *lines, last = table_lines(
        [*texts, *figures],
        cells,
        numbers=figures,
        cut={first, "Project", "Branch"},
        width=width,
        narrowest=NARROWEST_NAME,
        indented={number for number, (is_part, _) in enumerate(rows) if is_part},
    )
    rule = "─" * len(heading)
    print(heading, rule, *lines, rule, last, "", sep="\n")
    print_notes(*_notes(report, total, unpriced))
    for advice in pricing_advice(unpriced, report.missing_rates, hub):
        # A command stays on one line, so that it can be copied.
        joined = re.sub(r"`.*?`|“.*?”", lambda command: command[0].replace(" ", "\0"), as_typed(advice))
        lines = textwrap.wrap(joined, min(width, WIDEST_NOTE), break_on_hyphens=False, break_long_words=False)
        print("\n".join(lines).replace("\0", " "))


def print_notes(*notes: str) -> None:
    width = min(shutil.get_terminal_size().columns, WIDEST_NOTE)
    print(*(textwrap.fill(note, width, break_on_hyphens=False) for note in notes), sep="\n")


def abbreviated(tokens: int, is_floor: bool = False) -> str:
    units = (f"{tokens / size:.1f}{unit}" for unit, size in UNITS if tokens >= size * 0.99995)
    return ("≥" if is_floor else "") + next(units, str(tokens))


def _nested(rows: list[ReportRow], split: str | None) -> Iterator[tuple[bool, ReportRow]]:
    """Each row, and whether it is a part of the one above."""
    for row in rows:
        yield False, row
        yield from ((True, part) for part in _in_order(row.rows or [], split))


def _in_order(rows: list[ReportRow], grouping: str | None) -> list[ReportRow]:
    return rows if grouping in TIME_KEYS else sorted(rows, key=lambda row: -row.total_cost)


def _name(row: ReportRow) -> str:
    return one_line(f"{short_id(row.key)} {row.label or ''}" if row.id else row.key)


def _dates(row: ReportRow, zone: tzinfo | None) -> str:
    if not (row.started_at and row.last_at):
        return ""
    first, last = (each.astimezone(zone).date() for each in (row.started_at, row.last_at))
    return str(first) if first == last else f"{first} to {str(last).removeprefix(f'{first.year}-')}"


def _subagent_cost(row: ReportRow) -> str:
    """What is missing from the whole may be theirs."""
    return at_least(row.subagent_cost, row.output_is_floor or row.unpriced_tokens > 0)


def _notes(report: Report, total: ReportRow, unpriced: dict[str, int]) -> Iterator[str]:
    if report.span:
        yield f"Covers {covered_text(report.span)}."
    yield LIST_PRICE_NOTE + (f" Subagents spent {_subagent_cost(total)}." if total.subagent_cost else "")
    if unlogged := total.unlogged.total_cost:
        yield f"Titles and compaction cost {dollars(unlogged)} of the total, known from the agent's closing total."
    if report.output_is_floor:
        yield FLOOR_NOTE
    if report.uncertain_calls:
        yield f"Known only from a fork's replay, and dated by the fork: {counted(report.uncertain_calls, 'call')}."
    if unpriced:
        models = ", ".join(f"{one_line(model, 80)} ({counted(tokens, 'token')})" for model, tokens in unpriced.items())
        yield f"Unpriced, so not in the cost: {models}."
