"""`agentloft session`: what each session cost, with ccusage's flags and JSON."""

from dataclasses import dataclass
from typing import Annotated

import typer
from msgspec.structs import replace

from agentloft.cli.ccusage.fields import (
    Json,
    cost_fields,
    missing_pricing,
    row_fields,
    timestamp,
    token_fields,
    total_fields,
)
from agentloft.cli.ccusage.options import Options, takes
from agentloft.cli.ccusage.parts import Part, gathered, summed, table_row
from agentloft.cli.ccusage.question import Question, asked, unpriced_tokens
from agentloft.cli.output.terminal import warn
from agentloft.cli.output.usage_report import print_report
from agentloft.core.errors import InputError
from agentloft.core.spending import ReportRow
from agentloft.core.text import one_line
from agentloft.ledger.reports import Sums, grouped, milliseconds
from agentloft.ledger.session_rows import describe_sessions
from agentloft.ledger.single_calls import single_calls


@dataclass
class SessionOptions(Options):
    order: Annotated[str, typer.Option("--order", "-o", metavar="asc|desc", help="By cost.")] = "desc"
    ids: Annotated[
        list[str] | None,
        typer.Option("--id", "-i", metavar="ID", help="Only this session: its models or, in JSON, each of its calls."),
    ] = None
    # Each row has its project.
    instances: Annotated[bool, typer.Option("--instances", hidden=True)] = False
    # Each row is of one source.
    by_agent: Annotated[bool, typer.Option("--by-agent", hidden=True)] = False


@takes(SessionOptions)
def command(options: SessionOptions) -> None:
    """Show tokens and cost by session, most expensive first. To find a recent one, use `sessions`."""
    ids = options.ids or []
    if not all(map(str.strip, ids)) or (options.as_json and len(ids) > 1):
        raise InputError("Give --id a session's id, and with --json only one. `agentloft sessions` lists them.")
    with asked(options, ids) as question:
        database, scope = question.ledger.database, question.scope
        parts = [Part(sums, *keys) for keys, sums in grouped(database, scope, ["session", "source", "model"]).items()]
        sessions, models = gathered(parts, "key"), summed(parts, "model")
        for unknown in (each for each in scope.sessions if each not in sessions):
            warn(f"No call of the session {one_line(unknown, 80)!r} matches. `agentloft sessions` lists their ids.")
        splits = ["model"] if (options.breakdown or ids) and not options.as_json else []
        rows = [table_row(key, own, splits) for key, own in sessions.items()]
        rows.sort(key=lambda row: row.total_cost, reverse=options.is_descending)
        describe_sessions(database, scope, rows, *milliseconds(scope.span))
        if options.as_json and ids:
            question.print_json(_calls(question) if rows else None, models)
        elif options.as_json:
            listed = [_session(row, sessions[row.key]) for row in rows]
            question.print_json({"sessions": listed, "session": listed, "totals": total_fields(models)}, models)
        elif rows:
            report, unpriced = question.report(list(map(_narrowed, rows)), models), unpriced_tokens(models)
            print_report(report, "session", "".join(splits), question.zone, unpriced, is_sorted=True)
        else:
            question.print_no_calls()


def _narrowed(row: ReportRow) -> ReportRow:
    """Titles and branches would leave no room for the tokens, and beside the names of models, nor would dates."""
    return replace(row, label=None, branch=None, last_at=None if row.rows else row.last_at)


def _session(row: ReportRow, parts: list[Part]) -> Json:
    first, last = (each and timestamp(each.timestamp()) for each in (row.started_at, row.last_at))
    return {
        "sessionId": row.key,
        "period": row.key,
        "agent": parts[0].source,
        "projectPath": row.project,
        **row_fields(summed(parts, "model")),
        "firstActivity": first,
        "lastActivity": last,
        "metadata": {"lastActivity": last},
    }


def _calls(question: Question) -> Json:
    calls = single_calls(question.ledger.database, question.scope)
    entries = [
        {"timestamp": timestamp(at), "model": model, **token_fields(sums), **cost_fields(sums), **missing_pricing(sums)}
        for at, model, sums in calls
    ]
    whole = Sums.of(call.sums for call in calls)
    return {"sessionId": question.scope.sessions[0], **cost_fields(whole), "entries": entries}
