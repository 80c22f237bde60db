"""Saving rates, and the advice that leads there."""

import re
import shlex

import pytest

from agentloft.core.config import load_config
from agentloft.core.errors import SettingError
from agentloft.ledger.prices.editing import remove_rates, save_rates
from tests.support.scratch_ledger import response


def test_following_the_advice_once_prices_every_call(scratch, loft):
    calls = [
        ("house model's", {}),
        ("-new", {"speed": "fast", "server_tool_use": {"web_search_requests": 1000}}),
        ("claude-haiku-4-5", {"speed": "fast"}),
        ("claude-haiku-4-5", {"speed": "ultrafast"}),
        ("anthropic/claude-sonnet-4.5-fast", {"speed": "fast"}),
    ]
    scratch.claude(
        "one", *(response(n, model=model, output_tokens=10**6, **more) for n, (model, more) in enumerate(calls))
    )
    commands = re.findall(r"`agentloft (prices set .*?)`", loft.cli("usage").stdout)
    for command in commands:
        told = loft.cli(*shlex.split(re.sub(r"\bN\b", "2", command))).stdout
        assert "The cost of your history went from" in told
    assert "unpriced" not in told
    assert scratch.rows("model") == {
        "house model's": 2,
        "-new": 2 * 2 + 2,
        "claude-haiku-4-5": 5 * 2 + 5 * 2,
        "anthropic/claude-sonnet-4.5-fast": 2,
    }
    loft.cli("prices", "unset", "house model's")
    assert scratch.report().unpriced_models == ["house model's"]


def test_rates_join_the_table_that_applies_and_saving_twice_changes_nothing(scratch):
    before = '# mine\n[prices."openai/gpt-5.5"]  # our deal\ninput = 1  # until May\noutput = 2\n'
    scratch.configure(before.strip())
    for _ in range(2):
        assert save_rates(scratch.paths, "gpt-5.5", {"input": "$1,50", "fast_multiplier": "3x"}) == "openai/gpt-5.5"
        assert scratch.paths.config.read_text() == before.replace("= 1 ", "= 1.5 ") + "fast_multiplier = 3\n"


@pytest.mark.parametrize(
    "text",
    [
        "port = 1\n[prices.own]\ninput = 1\noutput = 2\n[folders]\n[prices.own.tier_multipliers]\nflex = 0.5",
        "port = 1\n[prices.own]\ninput = 1\ntier_multipliers.flex = 0.5\noutput = 2",
        "prices = { own = { input = 1, output = 2, tier_multipliers = { flex = 0.5 } } }\nport = 1",
        "prices.own.input = 1\nprices.own.output = 2\nprices.own.tier_multipliers.flex = 0.5\nport = 1",
        "port = 1\n[Prices]\nown = { Input = 1, output = 2, tier-multipliers.flex = 0.5 }",
    ],
)
def test_every_form_of_the_table_can_be_edited(scratch, text):
    scratch.configure(text)
    save_rates(scratch.paths, "own", {"input": 3, "cache_read": 1, "tier_multipliers": {"ultra": 4}})
    save_rates(scratch.paths, 'new "1.5"', {"input": 5, "output": 6})
    settings = load_config(scratch.paths).settings
    own = settings.prices["own"]
    assert (own.input, own.output, own.cache_read, own.tier_multipliers) == (3, 2, 1, {"flex": 0.5, "ultra": 4})
    remove_rates(scratch.paths, "own")
    settings = load_config(scratch.paths).settings
    assert (settings.port, list(settings.prices)) == (1, ['new "1.5"'])


@pytest.mark.parametrize("rates", [{"input": 1}, {"fast_multiplier": 2}, {"input": "-1", "output": 1}])
def test_rates_that_would_price_nothing_are_not_saved(scratch, rates):
    with pytest.raises(SettingError):
        save_rates(scratch.paths, "own", rates)
    assert not scratch.paths.config.exists()
