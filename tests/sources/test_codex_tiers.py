"""Codex's speed tier goes to the price list as it was logged."""

import pytest

from tests.support.scratch_ledger import rollout, token_count


@pytest.mark.parametrize(("tier", "unpriced"), [("default", 0), (None, 0), ("fast", 0), ("from-the-future", 110)])
def test_an_unknown_one_is_not_priced_as_standard(scratch, tier, unpriced):
    settings = {"model": "gpt-5.5", "service_tier": tier}
    applied = rollout("event_msg", type="thread_settings_applied", thread_settings=settings)
    scratch.codex("one", applied, token_count((100, 10), (100, 10)))
    assert scratch.report().totals.unpriced_tokens == unpriced
