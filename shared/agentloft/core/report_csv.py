"""A report as CSV for a spreadsheet. The command and the page's download are the same bytes."""

import csv
import io
from collections.abc import Iterator
from datetime import datetime, tzinfo

from msgspec.structs import fields

from agentloft.core.cost_text import cost_text
from agentloft.core.spending import Grouping, Report, ReportRow
from agentloft.core.text import one_line

FIGURES = (
    *("requestCount", "inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"),
    *("totalCost", "unpricedTokens", "subagentCost", "outputIsFloor"),
)
SESSION_FACTS = "project", "branch", "startedAt", "lastAt"
FORMULA_STARTS = "=", "+", "-", "@"


def report_csv(report: Report, by: Grouping, split: Grouping | None, zone: tzinfo | None) -> bytes:
    """With no totals or subtotals, which a spreadsheet would add to the other rows."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(_lines(report, [by, split] if split else [by], zone))
    # Excel takes a file for UTF-8 only by its byte-order mark, and many a script trips over one.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def _lines(report: Report, groupings: list[Grouping], zone: tzinfo | None) -> Iterator[list[str]]:
    names = {field.encode_name: field.name for field in fields(ReportRow)}
    label = ["label"] if "session" in groupings else []
    facts = [name for name in SESSION_FACTS if label and name not in groupings]
    yield [*groupings, *label, *FIGURES, *facts, "costText"]
    for row in report.rows:
        for part in row.rows or [row]:
            session = row if groupings[0] == "session" else part
            cells = [
                *(row.key, part.key)[: len(groupings)],
                *(getattr(part if name in FIGURES else session, names[name]) for name in (*label, *FIGURES, *facts)),
            ]
            yield [
                *(_cell(each, zone) for each in cells),
                cost_text(part.total_cost, part.unpriced_tokens, part.output_is_floor),
            ]


def _cell(value: str | float | datetime | None, zone: tzinfo | None) -> str:
    match value:
        case None:
            return ""
        case str():
            text = one_line(value, 1000)
            return f"'{text}" if text.startswith(FORMULA_STARTS) else text
        case datetime():
            return f"{value.astimezone(zone):%Y-%m-%d %H:%M:%S}"
        case float():
            return f"{value:.9f}".rstrip("0").removesuffix(".")
    return str(value).lower()
