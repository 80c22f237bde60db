"""Spans of time, and the calendar that cuts them. A zone of None is this machine's."""

import time
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from agentloft.core.errors import InputError
from agentloft.core.patterns import lazy_pattern
from agentloft.core.spending import Covered
from agentloft.core.text import counted, one_line
from agentloft.core.user_messages import message
from agentloft.ledger.typed_dates import Days, add_months, days_named, time_named

KNOWN_PERIODS = "today, yesterday, week, month, all, last month, 2026-06, or a length of time such as 7d or 12h"
_ROLLING = lazy_pattern(r"([1-9][0-9]{0,4})([hdw])")
_HOURS = {"h": 1, "d": 24, "w": 168}


class Span(NamedTuple):
    """From `start` up to, but not including, `end`, in seconds. None is open."""

    start: float | None = None
    end: float | None = None

    def within(self, other: "Span") -> "Span":
        start = max((each.start for each in (self, other) if each.start is not None), default=None)
        end = min((each.end for each in (self, other) if each.end is not None), default=None)
        return Span(start, end)


def parse_zone(name: str | None) -> tzinfo | None:
    if not name or name == "local":
        return None
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(name)
    except (ValueError, KeyError, OSError):
        plain, zones = "_".join(name.lower().split()), zoneinfo.available_timezones()
        cities = [each for each in zones if each.lower().endswith(f"/{plain}") and not each.startswith("Etc/")]
        if len(meant := [each for each in zones if each.lower() == plain] or cities) == 1:
            return zoneinfo.ZoneInfo(meant[0])
    raise InputError(
        message(
            "period.badZone",
            "{name!r} is not a time zone. Use an IANA name such as Europe/Berlin or UTC.",
            name=one_line(name, 60),
        )
    )


def day_of(seconds: float, zone: tzinfo | None) -> date:
    return datetime.fromtimestamp(seconds, zone).date()


def midnight(day: date, zone: tzinfo | None) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=zone).timestamp()


def span_of_days(days: Days, zone: tzinfo | None) -> Span:
    return Span(max(0.0, midnight(days.first, zone)), max(0.0, midnight(days.after, zone)))


def span_of_dates(since: str | None, until: str | None, now: float, zone: tzinfo | None) -> Span:
    """From the start of what `since` names to the end of what `until` names."""
    start, end = _span_named(since, now, zone).start, _span_named(until, now, zone).end
    if start is not None and end is not None and start >= end:
        raise InputError(
            message(
                "period.backward",
                "The period would start on {first}, after its end on {last}. Swap the two dates.",
                first=_edge_text(_local(start, zone)),
                last=_edge_text(_local(end, zone), is_end=True),
            )
        )
    return Span(start, end)


def span_of_period(period: str, now: float, zone: tzinfo | None) -> Span:
    word = period.strip().lower()
    if word == "all":
        return Span()
    if match := _ROLLING.fullmatch(word):
        return Span(max(0.0, now - int(match[1]) * _HOURS[match[2]] * 3600), None)
    if days := days_named(period, day_of(now, zone)):
        return span_of_days(days, zone)
    raise InputError(f"{one_line(period, 60)!r} is not a period. Use {KNOWN_PERIODS}.")


def period_before(period: str, now: float, zone: tzinfo | None) -> tuple[str, Span] | None:
    """The name and span of the period to compare with; None for all time."""
    start, end = span_of_period(period, now, zone)
    if start is None:
        return None
    return "yesterday" if period == "today" else f"previous_{period}", span_before(start, end or now, zone)


def span_before(start: float, end: float, zone: tzinfo | None) -> Span:
    """As many months, days or seconds as a span has, up to its start."""
    first, after = day_of(start, zone), day_of(end, zone)
    if (start, end) != span_of_days(Days(first, after), zone):
        return Span(max(0.0, start - (end - start)), start)
    months = (after.year - first.year) * 12 + after.month - first.month
    earlier = add_months(first, -months) if first.day == after.day == 1 else first - (after - first)
    return span_of_days(Days(earlier, first), zone)


def covered(span: Span, zone: tzinfo | None) -> Covered:
    start, end = (None if edge is None else _local(edge, zone) for edge in span)
    return Covered(start, end, str(zone or (start or end or _local(time.time(), None)).tzname()))


def span_text(span: Span, zone: tzinfo | None) -> str:
    return covered_text(covered(span, zone))


def covered_text(span: Covered) -> str:
    """Such as `2026-06-03 to now (8 calendar days, Europe/Berlin)`."""
    start, end, zone = span.start, span.end, one_line(span.timezone, 60)
    if start is None:
        return f"{f'all time up to {_edge_text(end, is_end=True)}' if end else 'all time'} ({zone})"
    last = end or datetime.now(start.tzinfo)
    if last <= start:
        return f"no time yet: {_edge_text(start)} is still to come ({zone})" if end is None else f"no time ({zone})"
    if _is_midnight(start) and (end is None or _is_midnight(end)):
        length = counted((last.date() - start.date()).days + (end is None), "calendar day")
    else:
        length = f"{round((last - start) / timedelta(hours=1), 1):g} h"
    return f"{_edge_text(start)} to {_edge_text(end, is_end=True) if end else 'now'} ({length}, {zone})"


def _span_named(text: str | None, now: float, zone: tzinfo | None) -> Span:
    if not text or not text.strip():
        return Span()
    named = time_named(text, _local(now, zone))
    if isinstance(named, Days):
        return span_of_days(named, zone)
    seconds = max(0.0, (named if named.tzinfo else named.replace(tzinfo=zone)).timestamp())
    return Span(seconds, seconds)


def _local(seconds: float, zone: tzinfo | None) -> datetime:
    moment = datetime.fromtimestamp(round(seconds, 3), zone)
    return moment if zone else moment.astimezone()


def _is_midnight(moment: datetime) -> bool:
    return not (moment.hour or moment.minute or moment.second)


def _edge_text(moment: datetime, *, is_end: bool = False) -> str:
    return str(moment.date() - timedelta(is_end)) if _is_midnight(moment) else f"{moment:%Y-%m-%d %H:%M}"
