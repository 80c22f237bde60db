"""A usage report as a table for a terminal, or as CSV for a spreadsheet."""

import csv
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from msgspec.structs import astuple

from agentloft.cli.output.spending import FLOOR_NOTE, cost_of
from agentloft.cli.output.tables import table_lines, table_width
from agentloft.core.cost_text import at_least, dollars
from agentloft.core.spending import LIST_PRICE_NOTE, Grouping, Report, ReportRow
from agentloft.core.text import counted, one_line
from agentloft.ledger.prices.gaps import pricing_advice
from agentloft.ledger.sessions import short_id

CSV_FIELDS = (
    *("requestCount", "inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"),
    *("totalCost", "unpricedTokens", "subagentCost", "outputIsFloor"),
)
FORMULA_STARTS = ("=", "+", "-", "@")
UNITS = ("T", 10**12), ("B", 10**9), ("M", 10**6), ("k", 10**3)
NARROWEST_NAME = 12
# The first that leaves room for the names is used.
LAYOUTS = ("Input", "Output", "Cache read", "Cache write"), ("Input", "Output", "Cache"), ("Tokens",)
FIGURES: dict[str, Callable[[ReportRow], str]] = {
    "Calls": lambda row: f"{row.request_count:,}",
    "Input": lambda row: _abbreviated(row.input_tokens),
    "Output": lambda row: _abbreviated(row.output_tokens, row.output_is_floor),
    "Cache read": lambda row: _abbreviated(row.cache_read_tokens),
    "Cache write": lambda row: _abbreviated(row.cache_write_tokens),
    "Cache": lambda row: _abbreviated(row.cache_read_tokens + row.cache_write_tokens),
    "Tokens": lambda row: _abbreviated(
        row.input_tokens + row.output_tokens + row.cache_read_tokens + row.cache_write_tokens, row.output_is_floor
    ),
    "Subagents": lambda row: _subagent_cost(row) if row.subagent_cost else "",
    "Cost": cost_of,
}


def print_csv(report: Report, by: Grouping) -> None:
    """With no row of totals, which a spreadsheet would add to the others."""
    texts = ["key", "label"] if by == "session" else ["key"]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([by, *texts[1:], *CSV_FIELDS, "costText"])
    for row in report.rows:
        cells = msgspec.to_builtins(row)
        names, figures = (
            (_as_text(cells[name] or "") for name in texts),
            (_as_value(cells[name]) for name in CSV_FIELDS),
        )
        writer.writerow([*names, *figures, cost_of(row)])


def print_report(report: Report, by: Grouping, unpriced: dict[str, int], hub: str = "") -> None:
    shares = sum(row.subagent_cost for row in report.rows)
    total = ReportRow(*astuple(report.totals), key="", subagent_cost=shares)
    rows = report.rows if by in ("day", "week", "month") else sorted(report.rows, key=lambda row: -row.total_cost)
    first, names = by.capitalize(), [*(_name(row, by) for row in rows), "Total"]
    width = shutil.get_terminal_size().columns
    for layout in LAYOUTS:
        figures = ["Calls", *layout, *(["Subagents"] if by == "session" and shares else []), "Cost"]
        cells = [
            [name, *(FIGURES[each](row) for each in figures)] for name, row in zip(names, (*rows, total), strict=True)
        ]
        if table_width([first, *figures], cells) <= width:
            break
    heading, *lines, last = table_lines(
        [first, *figures], cells, numbers=figures, cut={first}, width=width, narrowest=NARROWEST_NAME
    )
    rule = "─" * len(heading)
    notes = (textwrap.fill(note, width, break_on_hyphens=False) for note in _notes(report, total, unpriced))
    print(heading, rule, *lines, rule, last, "", *notes, sep="\n")
    # Not wrapped, so that a command can be copied.
    for advice in pricing_advice(unpriced, report.missing_rates, hub):
        print(advice)


def _name(row: ReportRow, by: Grouping) -> str:
    return one_line(f"{short_id(row.key)} {row.label or ''}" if by == "session" else row.key)


def _subagent_cost(row: ReportRow) -> str:
    """What is missing from the whole may be theirs."""
    return at_least(row.subagent_cost, row.output_is_floor or row.unpriced_tokens > 0)


def _abbreviated(tokens: int, is_floor: bool = False) -> str:
    units = (f"{tokens / size:.1f}{unit}" for unit, size in UNITS if tokens >= size * 0.99995)
    return ("≥" if is_floor else "") + next(units, str(tokens))


def _notes(report: Report, total: ReportRow, unpriced: dict[str, int]) -> Iterator[str]:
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


def _as_text(text: str) -> str:
    text = one_line(text, 1000)
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def _as_value(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").removesuffix(".")
    return str(value).lower()
