"""Amounts and periods as people type them."""

import pytest

from agentloft.core.errors import InputError
from agentloft.core.typed_amounts import parse_dollars
from agentloft.core.typed_budgets import parse_budget

SPELLINGS = {
    20: ["20", "$20", " $ 20 ", "20$", "20 USD", "usd 20", "US$20", "20 dollars", "20.", "20,00", "２０美元"],
    20.5: ["20.5", "20,50", "20,5 $"],
    0.5: [".5", "0,500", "0.500"],
    1000: ["1,000", "1 000", "1'000", "1k", "1,000.00", "1.000,00", "1\u202f000,00"],
    1_200_000: ["1,200,000", "1.200.000"],
    1.125: ["1.125"],
}


@pytest.mark.parametrize(("amount", "spellings"), SPELLINGS.items())
def test_an_amount_is_read(amount, spellings):
    assert {typed: parse_dollars(typed) for typed in spellings} == dict.fromkeys(spellings, amount)


@pytest.mark.parametrize(
    ("words", "spellings"),
    [
        ("not in US dollars", ["20 EUR", "€20", "20£", "20元", "CA$20", "20eur"]),
        ("may mean 1 or 1000", ["1.000"]),
        ("not an amount", ["", ".", "lots", "-5", "nan", "1e3", "1,2,3", "20 30", "1,000,00", "20%", "20 a day"]),
    ],
)
def test_a_refusal_names_its_cause(words, spellings):
    for typed in spellings:
        with pytest.raises(InputError, match=words):
            parse_dollars(typed)


def test_a_rate_can_have_three_decimals():
    assert parse_dollars("3.750", is_rate=True) == 3.75
    with pytest.raises(InputError, match=r"may mean 3\.75 or 3750"):
        parse_dollars("3,750", is_rate=True)


def test_a_period_is_read():
    typed = "Daily", "WEEKLY", "monthly", "per month", "Session"
    assert [parse_budget(each, 5, "", "").period for each in typed] == ["day", "week", "month", "month", "session"]
    with pytest.raises(InputError, match="Use day, week, month or session"):
        parse_budget("yearly", 5, None, None)
