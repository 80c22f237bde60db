from datetime import UTC, date

import pytest

from agentloft.core.errors import InputError
from agentloft.ledger.periods import day_of, parse_date, parse_zone, period_before
from tests.support.scratch_ledger import NOON

TODAY = date(2026, 6, 17)


@pytest.mark.parametrize("text", ["2026-06-10", "20260610", "2026/6/10", " 2026.06.10 ", "7d", "1W"])
def test_dates_as_people_type_them(text):
    assert parse_date(text, TODAY) == date(2026, 6, 10)


@pytest.mark.parametrize("text", ["06/10/2026", "2026-02-30", "soon", "-7d", "0000-01-01", "2026"])
def test_a_bad_or_ambiguous_date_is_named(text):
    with pytest.raises(InputError, match=f"'{text}' is not a date"):
        parse_date(text, TODAY)


def test_zones():
    assert parse_zone("europe/berlin").key == "Europe/Berlin"
    for name in "Mars/Olympus", "Europe", "../UTC", "a\0b", "x" * 5000:
        with pytest.raises(InputError, match="is not a time zone"):
            parse_zone(name)


@pytest.mark.parametrize(
    ("period", "before"),
    [
        ("today", ("yesterday", "2026-06-09", "2026-06-10")),
        ("yesterday", ("previous_yesterday", "2026-06-08", "2026-06-09")),
        ("week", ("previous_week", "2026-06-01", "2026-06-08")),
        ("month", ("previous_month", "2026-05-01", "2026-06-01")),
        ("2d", ("previous_2d", "2026-06-06", "2026-06-08")),
    ],
)
def test_the_period_before(period, before):
    name, span = period_before(period, NOON, UTC)
    assert (name, *(str(day_of(edge, UTC)) for edge in span)) == before
