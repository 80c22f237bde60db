"""Every case and every recording gives its totals, models, days and costs."""

import json

import pytest

from agentloft.core.plan_limits import known_limits
from tests.support.scratch_ledger import DATA, tokens_of

CASES = sorted((DATA / "cases").iterdir())
RECORDINGS = sorted((DATA / "recordings").glob("*/*"))
CLAUDE_RECORDINGS = [folder for folder in RECORDINGS if folder.parent.name.startswith("claude")]


def named(folder):
    return f"{folder.parent.name}/{folder.name}"


@pytest.mark.parametrize("folder", CASES, ids=named)
def test_case(scratch, folder):
    expected = scratch.copy_in(folder)
    report = scratch.report()
    if "limits" in expected:
        main_pools = [each for each in known_limits(scratch.paths) if each.limit_id is None]
        assert [window.used_percent for each in main_pools for window in each.windows] == expected["limits"]
    if "totals" in expected:
        assert tokens_of(report.totals) == expected["totals"]
        assert report.unpriced_models == []
    if "cost_usd" in expected:
        assert report.totals.total_cost == pytest.approx(expected["cost_usd"], abs=1e-9)
    if "output_is_lower_bound" in expected:
        assert report.output_is_floor
    for by in "day", "model":
        if wanted := expected.get(f"by_{by}"):
            assert {row.key: tokens_of(row) for row in scratch.report(by).rows} == wanted
    if later := expected.get("after_append"):
        with (scratch.home / later["file"]).open("ab") as log:
            log.write((folder / later["bytes"]).read_bytes())
        assert tokens_of(scratch.report().totals) == later["totals"]


def test_dollars_agree_with_claude_codes_own(scratch):
    """Wherever the CLI's closing record covers just the calls that were logged."""
    compared = set()
    for folder in CLAUDE_RECORDINGS:
        scratch.copy_in(folder)
    scratch.catch_up()
    for log in scratch.home.glob(".claude/projects/*/*.jsonl"):
        states = [record for record in map(json.loads, log.read_bytes().splitlines()) if record["type"] == "cost-state"]
        for row in scratch.report("model", session=log.stem).rows if states else ():
            theirs = states[-1]["modelUsage"].get(row.key, {})
            if (theirs.get("inputTokens"), theirs.get("outputTokens")) == (row.input_tokens, row.output_tokens):
                assert row.total_cost == pytest.approx(theirs["costUSD"], abs=1e-9)
                compared.add((log.stem, row.key))
    assert len(compared) >= 10
    assert {model for _, model in compared} >= {"claude-opus-5-6", "claude-sonnet-5-6"}


@pytest.mark.parametrize(
    ("name", "outputs"),
    [
        ("claude-fork-copy", {"2026-06-10": 200, "2026-06-11": 90}),
        ("codex-fork-replay", {"2026-05-20": 700, "2026-05-21": 150}),
    ],
)
@pytest.mark.parametrize("origin_first", [True, False])
def test_a_copied_call_belongs_to_the_session_that_made_it(scratch, name, outputs, origin_first):
    scratch.copy_in(DATA / "cases" / name)
    origin, fork = sorted(scratch.home.rglob("*.jsonl"), key=lambda log: log.stat().st_size)
    for log in (origin, fork) if origin_first else (fork, origin):
        scratch.catch_up(lambda jobs, log=log: [job for job in jobs if job.log.path == str(log)])
    assert scratch.rows("day", "output_tokens") == outputs
    assert scratch.rows("session", "output_tokens") == dict(
        zip((origin.stem[-36:], fork.stem[-36:]), outputs.values(), strict=True)
    )
    assert scratch.report().uncertain_calls == 0


def test_a_replay_whose_origin_is_gone_is_counted_and_flagged(scratch):
    scratch.copy_in(DATA / "cases" / "codex-fork-replay")
    next(scratch.home.rglob("rollout-2026-05-20*")).unlink()
    report = scratch.report()
    assert (report.totals.output_tokens, report.uncertain_calls) == (850, 2)
