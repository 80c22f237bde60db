"""Rates by name, date, size and tier; the user's own; and fetching newer ones."""

import json
import threading
from datetime import UTC, datetime
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from agentloft.core.calls import Call
from agentloft.ledger.prices.book import PriceBook
from tests.support.scratch_ledger import NOON, response


def price(scratch, model, tier="", at=NOON, **tokens):
    with scratch.open() as ledger:
        counts = dict.fromkeys(("input", "output", "cache_read", "cache_write"), 0) | tokens
        nanos = ledger.prices.cost(Call(0, round(at * 1000), model, tier, **counts))
    return nanos and nanos / 1e9


@pytest.mark.parametrize(
    ("model", "dollars"),
    [
        ("claude-sonnet-4-5", 0.3),
        ("Claude-Sonnet-4.5", 0.3),
        ("claude-sonnet-4-5[1m]", 0.3),
        ("openrouter/anthropic/claude-sonnet-4.5", 0.3),
        ("claude-sonnet-4-5@20250929", 0.3),
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", 0.3),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", 0.33),
        ("anthropic/claude-opus-5-6", 0.4),
        ("codex-mini-latest", 0.15),
        ("gemini-3.1-pro-preview-customtools", 0.2),
        ("models/gemini-2.5-pro", 0.125),
        ("publishers/google/models/gemini-2.5-flash", 0.03),
        ("gemini-3.2-pro-preview-customtools", None),
        *((name, None) for name in ("claude-opus-4-10", "claude-opus-5-99", "gpt-5.3-codex-spark", "gpt-5-codex-mini")),
        *((name, None) for name in ("codex-auto-review", "my-claude-sonnet-4-5-tuned", "", "/")),
    ],
)
def test_a_name_is_priced_by_rule_and_never_by_likeness(scratch, model, dollars):
    assert price(scratch, model, input=100_000) == dollars


def test_tiers_and_bands(scratch):
    # What Claude Code 2.1.358 reports for the same two calls.
    assert (
        price(scratch, "claude-opus-5-6", "fast", input=10_000, output=100, cache_read=1000, cache_write=10) == 0.0845
    )
    assert price(scratch, "claude-opus-5-6", input=300_000, searches=1) == 1.21
    assert price(scratch, "gemini-3.1-pro-preview-customtools", input=100_000, cache_read=200_000) == 0.48
    assert price(scratch, "claude-opus-4-6", "fast", output=1000) == 0.15
    assert price(scratch, "gpt-5.5", "priority", output=1000) == 0.075
    assert price(scratch, "claude-haiku-4-5", "fast", output=1000) is None
    assert price(scratch, "claude-sonnet-4-5", input=100_000, cache_read=100_000) == 0.33
    assert price(scratch, "claude-sonnet-4-5", input=100_000, cache_read=100_001) == 0.6600006


def test_our_copy_of_the_list_prices_as_the_library_does(scratch):
    from genai_prices import Usage, calc_price
    from genai_prices.data import providers

    book, compared = PriceBook(scratch.paths, {}), 0
    for provider in (each for each in providers if each.id in ("anthropic", "openai")):
        for model in (each.id for each in provider.models if book.find(each.id) and each.is_match(each.id)):
            for month, size in (1, 1000), (9, 1000), (12, 150_000):
                when = datetime(2026, month, 15, tzinfo=UTC)
                usage = Usage(input_tokens=3 * size, cache_read_tokens=size, cache_write_tokens=size, output_tokens=500)
                theirs = calc_price(usage, model, provider_id=provider.id, genai_request_timestamp=when)
                ours = book.cost(Call(0, round(when.timestamp() * 1000), model, "", size, 500, size, size))
                assert ours / 1e9 == pytest.approx(float(theirs.input_price + theirs.output_price)), (model, month)
                compared += 1
    assert compared > 100


def test_the_users_rates_cover_every_spelling_and_imply_the_cache_rates(scratch):
    scratch.configure(
        '[prices."claude-opus-4-6"]\ninput = 10\noutput = 20\n[prices.own]\ninput = 1\noutput = 2\nfast_multiplier = 3'
    )
    assert price(scratch, "anthropic/claude-opus-4.6", cache_read=10**6, cache_write=10**6) == 1 + 12.5
    assert price(scratch, "claude-opus-4-6", "fast", output=10**6) == 120
    assert price(scratch, "own", "priority", output=10**6) == 6


def test_the_command_shows_rates_origins_and_gaps(scratch, loft):
    scratch.claude(
        "one", *(response(n, model=name, output_tokens=9) for n, name in enumerate(["claude-opus-5-6", "x"]))
    )
    scratch.configure("[prices.mine]\ninput = 1.5\noutput = 2")
    shown = " ".join(loft.cli("prices").stdout.split())
    assert (
        "Claude Code 2.1.358 applies: Model Input Output Read Write Write 1h claude-opus-5-6 4.00 20.00 0.20" in shown
    )
    assert "From config.toml: Model Input Output Read Write Write 1h mine 1.50 2.00 0.15 1.875 3.00" in shown
    assert "x: unpriced (9 tokens). x has no rates. Run `agentloft prices update`" in shown
    assert "priority 12.50 75.00" in " ".join(loft.cli("prices", "--model", "gpt-5.5").stdout.split())
    (model,) = json.loads(loft.cli("prices", "--json", "--model", "gpt-5.6-luna").stdout)["models"]
    assert [each["input"] for each in model["rates"] if (each["tier"], each["aboveTokens"]) == ("standard", 0)] == [
        1,
        0.2,
    ]
    assert "no price for the model 'x'" in loft.cli("prices", "--model", "x", check=False).stderr


@pytest.fixture
def mirror(tmp_path):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_an_update_prices_the_history_and_a_failed_one_changes_nothing(scratch, loft, mirror, tmp_path):
    model = {"id": "claude-next", "match": {"equals": "claude-next"}, "prices": {"input_mtok": 1, "output_mtok": 10}}
    provider = {"id": "anthropic", "name": "Anthropic", "api_pattern": "none", "models": [model]}
    (tmp_path / "new.json").write_text(json.dumps([provider]))
    (tmp_path / "empty.json").write_text("[]")
    scratch.spend(5)
    scratch.spend(5, model="claude-next")
    assert scratch.report().unpriced_models == ["claude-next"]

    assert "went from ≥$5.00 to $15.00" in loft.cli("prices", "update", "--url", f"{mirror}/new.json").stdout
    for name in "empty.json", "missing.json":
        failed = loft.cli("prices", "update", "--url", f"{mirror}/{name}", check=False)
        assert (failed.returncode, "The old ones stay in use" in failed.stderr) == (1, True)
    assert scratch.rows("model") == {"claude-haiku-4-5": 5, "claude-next": 10}
