"""`agentloft usage`, as a user runs it."""

import contextlib
import csv
import io
import json
import os
import pty
import subprocess

import pytest
from rich.cells import cell_len

from agentloft.ingest.catch_up import BULK_BYTES
from tests.support.loft import AGENTLOFT
from tests.support.scratch_ledger import DATA, NOON, response, rollout, token_count

DAY = 86400


@pytest.fixture
def history(scratch):
    scratch.spend(1, NOON - 20 * DAY)
    scratch.spend(2, NOON + 11 * 3600)
    scratch.spend(4, NOON + DAY, "two", "blog")
    header = rollout("session_meta", id="t", cwd="/home/dev/shop"), rollout("turn_context", model="gpt-5.5")
    scratch.codex("t", *header, token_count((100_000, 0), (100_000, 0)))


@pytest.mark.parametrize(
    ("flags", "rows"),
    [
        ("", {"2026-05-21": 1, "2026-06-10": 2.5, "2026-06-11": 4}),
        ("--by week", {"2026-05-18": 1, "2026-06-08": 6.5}),
        ("--by month --source claude", {"2026-05": 1, "2026-06": 6}),
        ("--by project --since 20260610", {"blog": 4, "shop": 2.5}),
        ("--by source --project shop", {"claude": 3, "codex": 0.5}),
        ("--by machine --model gpt-5.5", {"test-machine": 0.5}),
        ("--by session --since 2026-06-11 --until 2026-06-11 --timezone Europe/Berlin", {"one": 2, "two": 4}),
    ],
)
def test_groupings_and_filters(history, loft, flags, rows):
    report = loft.usage(*flags.split())
    assert [(row["key"], row["totalCost"]) for row in report["rows"]] == list(rows.items())
    assert report["totals"]["totalCost"] == sum(rows.values())


def test_an_empty_home_is_explained(scratch, loft):
    fields = "requestCount inputTokens outputTokens cacheReadTokens cacheWriteTokens totalCost unpricedTokens"
    report = loft.usage()
    assert (report["totals"].pop("outputIsFloor"), {*report["totals"].pop("unlogged").values()}) == (False, {0})
    assert (report["totals"], report["rows"], report["unpricedModels"]) == (dict.fromkeys(fields.split(), 0), [], [])
    assert str(scratch.home / ".claude" / "projects") in loft.cli("usage").stdout


@pytest.mark.parametrize("by", ["day", "model", "session"])
def test_the_table_fits_80_columns_and_says_what_it_lacks(scratch, loft, by):
    for name in "openclaw-model-names", "claude-output-never-final":
        scratch.copy_in(DATA / "cases" / name)
    title = {"type": "custom-title", "customTitle": "\x1b[31m[bold]" + "购物车" * 40}
    scratch.claude(
        "big", title, *(response(n, cache_read_input_tokens=2 * 10**7, output_tokens=10**7) for n in range(101, 10_001))
    )
    scratch.claude("new", response(100, NOON + DAY, "next-model", output_tokens=1234))
    shown = loft.cli("usage", "--by", by).stdout
    assert max(map(cell_len, shown.splitlines())) <= 80
    assert "\x1b" not in shown
    assert shown.count("list prices of logged calls") == 1
    for words in (
        "unpriced\n",
        "next-model (1,234 tokens)",
        "agentloft prices update",
        "≥ marks a lower bound",
        "$1,544,400.",
    ):
        assert words in shown


def test_csv_keeps_text_as_text(scratch, loft):
    scratch.spend(0.00001, session="=1+1")
    scratch.claude("=1+1", {"type": "custom-title", "customTitle": ' @SUM(A1), "é"'})
    (row,) = csv.DictReader(io.StringIO(loft.cli("usage", "--csv", "--by", "session").stdout[1:]))
    assert (row["session"], row["label"], row["totalCost"]) == ("'=1+1", '\'@SUM(A1), "é"', "0.00001")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--since 10/06/2026", "could mean 2026-10-06 or 2026-06-10"),
        ("--since today --until yesterday", "Swap the two dates"),
        ("--timezone Mars", "'Mars' is not a time zone"),
        ("--source cursor", "claude, codex, openclaw"),
        ("--json --csv", "Choose one"),
    ],
)
def test_bad_input_is_named(scratch, loft, flags, words):
    done = loft.cli("usage", *flags.split(), check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_a_misspelt_filter_and_an_unreadable_log_are_mentioned(history, scratch, loft):
    broken = scratch.append(".codex/sessions/rollout-broken.jsonl.zst", {})
    warnings = loft.cli("usage", "--project", "shpo").stderr
    assert "Known ones: blog, shop" in warnings
    assert f"Cannot read {broken}" in warnings


def test_a_broken_line_is_mentioned_once(scratch, loft):
    with scratch.spend(1).open("a") as log:
        log.write('{"type": "assis\n')
    assert f"Skipped 1 broken line in {log.name}" in loft.cli("usage").stderr
    scratch.spend(1)
    assert loft.cli("usage").stderr == ""


def test_several_first_runs_at_once_agree_and_a_terminal_sees_progress(scratch, loft):
    for number in range(BULK_BYTES // 100_000 + 10):
        scratch.claude(f"s{number % 7}", response(number, output_tokens=1) | {"padding": "x" * 100_000})
    screen, terminal = pty.openpty()
    loft.env["TERM"] = "xterm"
    command = AGENTLOFT, "usage", "--json"
    runs = [loft.spawn(*command, stdout=subprocess.PIPE, stderr=terminal) for _ in range(3)]
    os.close(terminal)
    seen = b""
    with os.fdopen(screen, "rb", buffering=0) as reader, contextlib.suppress(OSError):  # Linux ends a terminal with EIO
        while chunk := reader.read(4096):
            seen += chunk
    assert [json.loads(run.communicate()[0])["totals"]["outputTokens"] for run in runs] == [170] * 3
    assert b"Reading logs" in seen
