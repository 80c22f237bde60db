"""Dates as people type them. What could mean two things is refused, with both meanings."""

import calendar
import contextlib
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from agentloft.core.errors import InputError
from agentloft.core.patterns import lazy_pattern
from agentloft.core.text import one_line
from agentloft.core.user_messages import message

EXAMPLES = "2026-06-10, 2026-06, yesterday, 'last month', 7d, 24h"
YEARS = range(1971, 2200)

_CLOCK_TIME = lazy_pattern(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d.*")
_TIME_OF_DAY = lazy_pattern(r"(?:(?P<day>.+?),? )??(?:at )?(?P<hour>\d\d?):(?P<minute>\d\d)")
_PERIOD = lazy_pattern(r"(?:this |(last |previous ))?(day|week|month|quarter|year)")
_AMOUNT = lazy_pattern(r"(last |past )?([0-9]{1,5}) ?([a-z]+?)s?( ago)?")
_SECONDS = {"min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
_DAYS = {"d": 1, "day": 1, "w": 7, "wk": 7, "week": 7}
_MONTHS = {"mo": 1, "month": 1, "quarter": 3, "y": 12, "yr": 12, "year": 12}
_SYNONYMS = {"today": "this day", "yesterday": "last day"}


class Days(NamedTuple):
    first: date
    # The day after the last.
    after: date


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def time_named(text: str, now: datetime) -> Days | datetime:
    """Whole days, or a moment. A time of day that names no zone comes without one."""
    with contextlib.suppress(ValueError, OverflowError):
        if (plain := _plain(text)) == "now":
            return now
        if _CLOCK_TIME.fullmatch(plain):
            if (moment := datetime.fromisoformat(plain.upper())).year in YEARS:
                return moment
        elif match := _TIME_OF_DAY.fullmatch(plain):
            days = days_named(match["day"] or "today", now.date())
            if days and days.after - days.first == timedelta(1):
                return datetime.combine(days.first, time(int(match["hour"]), int(match["minute"])))
        elif named := days_named(text, now.date()) or _time_ago(text, now):
            return named
    raise InputError(
        message(
            "period.badDate",
            "{text!r} is not a date. Write it as one of: {examples}.",
            text=one_line(text, 60),
            examples=EXAMPLES,
        )
    )


def days_named(text: str, today: date) -> Days | None:
    """A day, week, month or year of the calendar. One that names no year is the latest that has begun."""
    phrase = _phrase(text)
    with contextlib.suppress(ValueError):
        if match := _PERIOD.fullmatch(_SYNONYMS.get(phrase, phrase)):
            current = _period_around(today, match[2])
            return _period_around(current.first - timedelta(1), match[2]) if match[1] else current
        if (weekday := _number_of(phrase.removeprefix("last "), calendar.day_name[:])) is not None:
            latest = today - timedelta(phrase.startswith("last "))
            return _period_around(latest - timedelta((latest.weekday() - weekday) % 7), "day")
        if (days := _written_date(text, today)) and days.first.year in YEARS:
            return days
    return None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower()


def _phrase(text: str) -> str:
    return re.sub(r"(?<=\w)[\s_-]+", " ", _plain(text))


def _number_of(word: str, names: Iterable[str]) -> int | None:
    """Of a weekday or month, whole or shortened."""
    return next((at for at, name in enumerate(names) if len(word) > 2 and name.lower().startswith(word)), None)


def _period_around(day: date, unit: str) -> Days:
    if unit in _DAYS:
        first = monday_of(day) if unit == "week" else day
        return Days(first, first + timedelta(_DAYS[unit]))
    first = date(day.year, day.month - (day.month - 1) % _MONTHS[unit], 1)
    return Days(first, add_months(first, _MONTHS[unit]))


def _time_ago(text: str, now: datetime) -> Days | datetime | None:
    if not (match := _AMOUNT.fullmatch(_phrase(text))):
        return None
    count, unit, today = int(match[2]), match[3], now.date()
    if unit == "m":
        raise _ambiguity(text, f"{count}min", f"{count}mo")
    if unit in _SECONDS:
        return now.astimezone(UTC) - timedelta(seconds=count * _SECONDS[unit])
    if unit not in _DAYS | _MONTHS:
        return None
    day = today - timedelta(count * _DAYS[unit]) if unit in _DAYS else add_months(today, -count * _MONTHS[unit])
    # "The last 7 days" are seven with today.
    return Days(day + timedelta(1), today + timedelta(1)) if match[1] else _period_around(day, "day")


def _written_date(text: str, today: date) -> Days | None:
    plain = re.sub(r"\A(\d{4})(\d\d)(\d\d)?\Z", r"\1 \2 \3", _plain(text))
    parts = re.findall(r"[0-9]+|[^\s0-9,./年月日-]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", plain))
    numbers, words = [int(part) for part in parts if part.isdigit()], [part for part in parts if not part.isdigit()]
    years, rest = [each for each in numbers if each > 999], [each for each in numbers if each <= 999]
    if plain.startswith("-") or len(words) > 1 or len(years) > 1:
        return None
    if words:
        rest.insert(0, _number_of(words[0], calendar.month_name[:]) or 0)
    elif not years:
        return None
    elif len(rest) == 2 and numbers[0] != years[0]:
        rest = _month_and_day(text, years[0], *rest)
    if len(rest) > 2:
        return None
    month, day = [*rest, 1, 1][:2]
    year = years[0] if years else today.year - ((month, day) > (today.month, today.day))
    return _period_around(date(year, month, day), ("year", "month", "day")[len(rest)])


def _month_and_day(text: str, year: int, one: int, other: int) -> list[int]:
    """Of a date that ends with its year. Wherever it is written with dots, the day comes first."""
    if "." in text or one > 12 or one == other:
        return [other, one]
    if other > 12:
        return [one, other]
    raise _ambiguity(text, str(date(year, one, other)), str(date(year, other, one)))


def _ambiguity(text: str, one: str, other: str) -> InputError:
    return InputError(
        message(
            "period.ambiguous",
            "{text!r} could mean {one} or {other}. Write one of those.",
            text=one_line(text, 60),
            one=one,
            other=other,
        )
    )
