"""A usage report as a table for a terminal, or as CSV for a spreadsheet."""

import csv
import sys
from collections.abc import Iterator
from typing import Any

import msgspec

from agentloft.cli.output import dollars
from agentloft.core.model import Usage
from agentloft.core.spending import LIST_PRICE_NOTE, Grouping, Report, ReportRow
from agentloft.core.text import counted, one_line
from agentloft.ledger.prices.book import HOW_TO_PRICE
from agentloft.ledger.sessions import short_id

CSV_FIELDS = (*Usage.__struct_encode_fields__, "subagentCost", "outputIsFloor")
FORMULA_STARTS = ("=", "+", "-", "@")


def print_csv(report: Report, by: Grouping) -> None:
    """With no row of totals, which a spreadsheet would add to the others."""
    texts = ["key", "label"] if by == "session" else ["key"]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([by, *texts[1:], *CSV_FIELDS])
    for row in msgspec.to_builtins(report.rows):
        writer.writerow(
            [*(_as_text(row[name] or "") for name in texts), *(_as_value(row[name]) for name in CSV_FIELDS)]
        )


def print_report(report: Report, by: Grouping, unpriced: dict[str, int]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False, markup=False, emoji=False)
    shares = sum(row.subagent_cost for row in report.rows)
    total = ReportRow(
        *msgspec.structs.astuple(report.totals), key="", subagent_cost=shares, output_is_floor=report.output_is_floor
    )
    table = Table(box=box.SIMPLE, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1), show_footer=True)
    table.add_column(by.capitalize(), "Total", overflow="fold")
    for heading, figure in _figures(total, by).items():
        table.add_column(heading, figure, justify="right", no_wrap=True)
    for row in report.rows:
        table.add_row(Text(_name(row, by)), *_figures(row, by).values())
    console.print(table)
    console.print("", *_notes(report, total, unpriced), sep="\n", style="dim")


def abbreviated(tokens: int) -> str:
    for unit, size in ("T", 10**12), ("B", 10**9), ("M", 10**6), ("k", 10**3):
        if tokens >= size * 0.99995:
            return f"{tokens / size:.1f}{unit}"
    return str(tokens)


def _name(row: ReportRow, by: Grouping) -> str:
    return one_line(f"{short_id(row.key)} {one_line(row.label or '', 60)}" if by == "session" else row.key)


def _figures(row: ReportRow, by: Grouping) -> dict[str, str]:
    floor = "≥" if row.output_is_floor else ""
    figures = {
        "Calls": f"{row.request_count:,}",
        "Input": abbreviated(row.input_tokens),
        "Output": floor + abbreviated(row.output_tokens),
    }
    if by == "session":  # titles need the room
        figures["Cache"] = abbreviated(row.cache_read_tokens + row.cache_write_tokens)
        figures["Subagents"] = dollars(row.subagent_cost) if row.subagent_cost else ""
    else:
        figures["Cache read"] = abbreviated(row.cache_read_tokens)
        figures["Cache write"] = abbreviated(row.cache_write_tokens)
    return figures | {"Cost": _cost(row)}


def _cost(row: ReportRow) -> str:
    if row.unpriced_tokens and not row.total_cost:
        return "unpriced"
    return f"≥${row.total_cost:,.2f}" if row.output_is_floor or row.unpriced_tokens else dollars(row.total_cost)


def _notes(report: Report, total: ReportRow, unpriced: dict[str, int]) -> Iterator[str]:
    yield LIST_PRICE_NOTE + (f" Subagents spent {dollars(total.subagent_cost)}." if total.subagent_cost else "")
    if report.output_is_floor:
        yield "≥ marks a floor: some responses never logged their final output count."
    if report.uncertain_calls:
        yield f"Known only from a fork's replay, and dated by the fork: {counted(report.uncertain_calls, 'call')}."
    if unpriced:
        models = ", ".join(f"{one_line(model, 80)} ({counted(tokens, 'token')})" for model, tokens in unpriced.items())
        yield f"Unpriced, so not in the cost: {models}."
        yield HOW_TO_PRICE


def _as_text(text: str) -> str:
    text = one_line(text, 1000)
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def _as_value(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").removesuffix(".")
    return str(value).lower()
