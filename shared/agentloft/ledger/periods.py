"""Dates and periods as people type them. A zone of None is this machine's."""

import re
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from agentloft.core.errors import InputError
from agentloft.core.text import one_line
from agentloft.core.user_messages import message

KNOWN_PERIODS = "today, yesterday, week, month, all, or a number of days or hours such as 7d or 12h"
_ROLLING = re.compile(r"([1-9][0-9]{0,4})([dh])")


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
        for known in zoneinfo.available_timezones():
            if known.lower() == name.lower():
                return zoneinfo.ZoneInfo(known)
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
    return datetime.combine(day, time(), zone).timestamp()


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def parse_date(text: str, today: date) -> date:
    word = text.strip().lower()
    if word in ("today", "yesterday"):
        return today - timedelta(word == "yesterday")
    if match := re.fullmatch(r"([0-9]{1,4})([dw])", word):
        return today - timedelta(int(match[1]) * (7 if match[2] == "w" else 1))
    match = re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", word) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", word)
    try:
        if match and 1970 < int(match[1]) < 3000:
            return date(*map(int, match.groups()))
    except ValueError:
        pass
    raise InputError(f"{one_line(text, 60)!r} is not a date. Write it as 2026-06-10, 20260610, today, yesterday or 7d.")


def span_of_dates(since: str | None, until: str | None, now: float, zone: tzinfo | None) -> Span:
    """Both dates are inclusive."""
    first, last = (parse_date(text, day_of(now, zone)) if text else None for text in (since, until))
    if first and last and first > last:
        raise InputError(f"The period would start on {first}, after its end on {last}. Swap the two dates.")
    return Span(midnight(first, zone) if first else None, midnight(last + timedelta(1), zone) if last else None)


def span_of_period(period: str, now: float, zone: tzinfo | None) -> Span:
    if period == "all":
        return Span()
    if match := _ROLLING.fullmatch(period):
        return Span(max(0.0, now - int(match[1]) * (86400 if match[2] == "d" else 3600)), None)
    today = day_of(now, zone)
    first_of_month = today.replace(day=1)
    calendar = {
        "today": (today, today + timedelta(1)),
        "yesterday": (today - timedelta(1), today),
        "week": (monday_of(today), monday_of(today) + timedelta(7)),
        "month": (first_of_month, (first_of_month + timedelta(31)).replace(day=1)),
    }
    if period not in calendar:
        raise InputError(f"{one_line(period, 60)!r} is not a period. Use {KNOWN_PERIODS}.")
    return Span(*(midnight(day, zone) for day in calendar[period]))


def period_before(period: str, now: float, zone: tzinfo | None) -> tuple[str, Span] | None:
    """The name and span of the period to compare with; None for all time."""
    start = span_of_period(period, now, zone).start
    if start is None:
        return None
    if _ROLLING.fullmatch(period):
        return f"previous_{period}", Span(max(0.0, start - (now - start)), start)
    name = "yesterday" if period == "today" else f"previous_{period}"
    return name, span_of_period("today" if period == "yesterday" else period, start - 1, zone)
