"""Blocks as a table for a terminal, and the active one's pace in words."""

from collections.abc import Iterator, Mapping
from datetime import datetime, tzinfo

from agentloft.cli.ccusage.question import Question, unpriced_tokens
from agentloft.cli.output.usage_report import abbreviated, print_notes, print_report
from agentloft.core.cost_text import cost_text
from agentloft.core.spending import ReportRow
from agentloft.ledger.blocks import Block, pace_of
from agentloft.ledger.periods import Span, covered, span_text
from agentloft.ledger.reports import Sums


def print_blocks(
    question: Question,
    blocks: list[Block],
    models: Mapping[str, Sums],
    length: int,
    limit: int | None,
    *,
    only_active: bool,
) -> None:
    zone, whose = question.zone, " and ".join(question.scope.sources)
    active = next((block for block in blocks if block.window.is_active(question.now)), None)
    if not blocks:
        span = span_text(question.scope.span, zone)
        print_notes(
            f"No {'active ' * only_active}block of {whose} matches. This covers {span}. --source picks the agent."
        )
        return
    rows = [_row(question, block, limit) for block in blocks]
    report = question.report(rows[::-1] if question.options.is_descending else rows, models)
    if only_active and active:
        report.span = covered(Span(active.window.start, active.window.end), zone)
    split = "model" if question.options.breakdown else ""
    print_report(report, "block", split, zone, unpriced_tokens(models), is_sorted=True)
    shares = f" Percentages are of {abbreviated(limit)} tokens." if limit else ""
    print_notes(f"A block is {length / 3600:g} h of calls by {whose}, and counts where it starts.{shares}")
    if active:
        print()
        print_notes(*_pace_lines(active, question.now, zone, limit))


def _row(question: Question, block: Block, limit: int | None) -> ReportRow:
    start = f"{datetime.fromtimestamp(block.window.start, question.zone):%Y-%m-%d %H:%M}"
    share = f" ({_share(block.sums.tokens, limit, block.sums)})" if limit else ""
    row = block.sums.row(start + share + " active" * block.window.is_active(question.now))
    if question.options.breakdown:
        row.rows = sorted((sums.row(model) for model, sums in block.models.items()), key=lambda part: -part.total_cost)
    return row


def _pace_lines(block: Block, now: float, zone: tzinfo | None, limit: int | None) -> Iterator[str]:
    sums, end = block.sums, f"{datetime.fromtimestamp(block.window.end, zone):%H:%M}"

    def figures(tokens: float, dollars: float, per_tokens: str = "", per_dollars: str = "") -> str:
        cost = cost_text(dollars, sums.unpriced, sums.floors > 0)
        cost = f"{cost}{per_dollars}" if dollars or not sums.unpriced else "an unknown cost"
        return f"{abbreviated(round(tokens), sums.floors > 0)} tokens{per_tokens} and {cost}"

    yield f"The active block ends at {end}, in {_duration((block.window.end - now) / 60)}."
    if not (pace := pace_of(block, now)):
        yield "It has no pace until its calls are a minute apart."
        return
    rates = figures(pace.tokens_per_minute, pace.dollars_per_hour, " a minute", " an hour")
    yield f"Pace over {_duration(pace.minutes)}: {rates}."
    share = f", {_share(pace.tokens_at_end, limit, sums)} of the limit" if limit else ""
    yield f"At that pace, by {end}: {figures(pace.tokens_at_end, pace.dollars_at_end)}{share}."


def _share(tokens: int, limit: int, sums: Sums) -> str:
    return f"{'≥' * (sums.floors > 0)}{tokens * 100 // limit:,}%"


def _duration(minutes: float) -> str:
    hours, rest = divmod(round(minutes), 60)
    return f"{hours} h {rest} min" if hours else f"{rest} min"
