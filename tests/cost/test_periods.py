import contextlib
import time
from datetime import UTC
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentloft.core.errors import InputError
from agentloft.ledger.periods import day_of, parse_zone, period_before, span_of_dates, span_of_period, span_text
from tests.support.scratch_ledger import NOON

# A Wednesday, at 14:00 in Berlin.
NOW = NOON + 7 * 86400
BERLIN = ZoneInfo("Europe/Berlin")
MEANINGS = {
    "2026-06-10 to 2026-06-10 (1 calendar day": (
        *("2026-06-10", "20260610", "2026/6/10", " 2026.06.10 ", "7d", "1W", "7 days ago", "10.6.2026", "last wed"),
        *("10 June 2026", "Jun 10, 2026", "June 10th", "10-Jun", "2026年6月10日", "２０２６-０６-１０"),
    ),
    "2026-05-25 to 2026-05-25 (1 calendar day": ("25/05/2026", "5/25/2026"),
    "2026-06-15 to 2026-06-15 (1 calendar day": ("Monday", "2 days"),
    "2026-05-01 to 2026-05-31 (31 calendar days": ("2026-05", "202605", "5/2026", "last month", "Last-Month", "may"),
    "2025-12-01 to 2025-12-31 (31 calendar days": ("December", "dec 2025", "2025年12月"),
    "2026-06-08 to 2026-06-14 (7 calendar days": ("last week",),
    "2026-06-11 to 2026-06-17 (7 calendar days": ("last 7 days", "past 1 week"),
    "2026-01-01 to 2026-03-31 (90 calendar days": ("last quarter",),
    "2026-01-01 to 2026-12-31 (365 calendar days": ("2026", "this year"),
}


@pytest.mark.parametrize(("meaning", "text"), [(meaning, text) for meaning in MEANINGS for text in MEANINGS[meaning]])
def test_dates_as_people_type_them(text, meaning):
    assert span_text(span_of_dates(text, text, NOW, BERLIN), BERLIN) == f"{meaning}, Europe/Berlin)"


@pytest.mark.parametrize(
    "text",
    [
        "24h",
        "24 hours ago",
        "1440min",
        "2026-06-16 14:00",
        "2026-06-16T12:00:00Z",
        "2026/6/16 14:00",
        "Yesterday at 14:00",
        "16 June, 14:00",
    ],
)
def test_a_moment_is_not_rounded_to_its_day(text):
    span = span_of_dates(text, "2026-06-17T14:00", NOW, BERLIN)
    assert span_text(span, BERLIN) == "2026-06-16 14:00 to 2026-06-17 14:00 (24 h, Europe/Berlin)"


@pytest.mark.parametrize("text", ["9:00", "2026-06-17 9:00"])
def test_from_a_time_of_day_until_now(text):
    assert span_of_dates(text, "Now", NOW, BERLIN) == (NOW - 5 * 3600, NOW)


def test_a_span_says_how_long_it_is():
    assert "to now (8 calendar days, UTC)" in span_text(span_of_dates("7d", "", time.time(), UTC), UTC)
    assert "to now (168 h, UTC)" in span_text(span_of_period("7d", time.time() - 0.5, UTC), UTC)
    assert span_text(span_of_dates("2199", "", NOW, UTC), UTC) == "no time yet: 2199-01-01 is still to come (UTC)"
    assert span_text(span_of_dates("", "2026-05", NOW, UTC), UTC) == "all time up to 2026-05-31 (UTC)"


@pytest.mark.parametrize(
    "text",
    [
        "2026-02-30",
        "soon",
        "-7d",
        "0000-01-01",
        "2026-13",
        "10/06/26",
        "12",
        "99999y",
        "²",
        "ju",
        "7 pears",
        "25:00",
        "june 9:00",
    ],
)
def test_a_bad_date_is_named(text):
    with pytest.raises(InputError, match=f"'{text}' is not a date"):
        span_of_dates(text, "", NOW, UTC)


@pytest.mark.parametrize(("text", "meanings"), [("06/10/2026", "2026-06-10 or 2026-10-06"), ("3m", "3min or 3mo")])
def test_an_ambiguous_date_gets_both_meanings(text, meanings):
    with pytest.raises(InputError, match=f"could mean {meanings}"):
        span_of_dates(text, "", NOW, UTC)


@given(st.text("0123456789 -/.:Tdhmyw年", max_size=16))
def test_any_text_is_a_date_or_is_refused(text):
    with contextlib.suppress(InputError):
        assert span_text(span_of_dates(text, "", NOW, BERLIN), BERLIN).endswith("Europe/Berlin)")


def test_zones():
    assert {parse_zone(name).key for name in ("america/new_york", " America/New York", "new york")} == {
        "America/New_York"
    }
    for name in "Mars/Olympus", "gmt+8", "Europe", "../UTC", "a\0b", "x" * 5000:
        with pytest.raises(InputError, match="is not a time zone"):
            parse_zone(name)


@pytest.mark.parametrize(
    ("period", "before"),
    [
        ("today", ("yesterday", "2026-06-09", "2026-06-10")),
        ("yesterday", ("previous_yesterday", "2026-06-08", "2026-06-09")),
        ("week", ("previous_week", "2026-06-01", "2026-06-08")),
        ("month", ("previous_month", "2026-05-01", "2026-06-01")),
        ("last month", ("previous_last month", "2026-04-01", "2026-05-01")),
        ("2d", ("previous_2d", "2026-06-06", "2026-06-08")),
    ],
)
def test_the_period_before(period, before):
    name, span = period_before(period, NOON, UTC)
    assert (name, *(str(day_of(edge, UTC)) for edge in span)) == before
