"""A report by day, week or month."""

from datetime import date, timedelta
from typing import Literal

from msgspec.structs import replace

from agentloft.cli.ccusage.fields import Json, row_fields, total_fields
from agentloft.cli.ccusage.options import PeriodOptions
from agentloft.cli.ccusage.parts import Part, gathered, summed, table_row
from agentloft.cli.ccusage.question import Question, asked, unpriced_tokens
from agentloft.cli.output.usage_report import print_report
from agentloft.core.errors import InputError
from agentloft.core.spending import Grouping
from agentloft.ledger.periods import Span, day_of, midnight
from agentloft.ledger.reports import grouped
from agentloft.ledger.typed_dates import add_months

Unit = Literal["day", "week", "month"]
# In JSON: the list of rows, and a row's period.
NAMES = {"day": ("daily", "date"), "week": ("weekly", "week"), "month": ("monthly", "month")}


def report_periods(options: PeriodOptions, unit: Unit, first_weekday: int = 0) -> None:
    if options.last and (options.since or options.until):
        raise InputError("Choose one of --last and the dates in --since and --until.")
    with asked(options) as question:
        if options.last:
            first = _first_day(day_of(question.now, question.zone), unit, first_weekday, back=options.last - 1)
            question.scope = replace(question.scope, span=Span(max(0.0, midnight(first, question.zone))))
        parts = _parts(question, unit, first_weekday, by_project=options.instances)
        models = summed(parts, "model")
        if options.as_json:
            question.print_json(_lists(options, parts, unit) | {"totals": total_fields(models)}, models)
        elif parts:
            wanted = {"project": options.instances, "source": options.by_agent, "model": options.breakdown}
            splits = [name for name in wanted if wanted[name]]
            report = question.report([table_row(*each, splits) for each in _periods(options, parts)], models)
            print_report(report, unit, " / ".join(splits), question.zone, unpriced_tokens(models), is_sorted=True)
        else:
            question.print_no_calls()


def _first_day(day: date, unit: Unit, first_weekday: int, back: int = 0) -> date:
    """Of the period that holds a day, or of an earlier one."""
    if unit == "month":
        return add_months(day.replace(day=1), -back)
    return day - timedelta((day.weekday() - first_weekday) % 7 + 7 * back if unit == "week" else back)


def _parts(question: Question, unit: Unit, first_weekday: int, *, by_project: bool) -> list[Part]:
    def period(day: str) -> str:
        return _first_day(date.fromisoformat(day), unit, first_weekday).isoformat()[: 7 if unit == "month" else None]

    groupings: list[Grouping] = ["day", "source", "model"]
    if by_project:
        groupings.append("project")
    days = grouped(question.ledger.database, question.scope, groupings, question.zone)
    return [Part(sums, period(day), *others) for (day, *others), sums in days.items()]


def _periods(options: PeriodOptions, parts: list[Part]) -> list[tuple[str, list[Part]]]:
    return sorted(gathered(parts, "key").items(), reverse=options.is_descending)


def _lists(options: PeriodOptions, parts: list[Part], unit: Unit) -> Json:
    list_name, period_name = NAMES[unit]

    def row(period: str, own: list[Part]) -> Json:
        sources = gathered(own, "source")
        fields = {period_name: period, "period": period, "agent": "all", **row_fields(summed(own, "model"))}
        if options.by_agent:
            fields["agents"] = [{"agent": name, **row_fields(summed(each, "model"))} for name, each in sources.items()]
        return fields | {"metadata": {"agents": [*sources]}}

    if not options.instances:
        return {list_name: [row(*each) for each in _periods(options, parts)]}
    projects = {
        project: [{"project": project} | row(*each) for each in _periods(options, own)]
        for project, own in gathered(parts, "project").items()
    }
    # With no data, ccusage gives the plain list in place of the projects.
    return {"projects": projects} | ({} if projects else {list_name: []})
