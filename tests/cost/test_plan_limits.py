"""Plan limits are kept for each account and each pool."""

import json
import shutil
import time

import pytest

from agentloft.core.clock import parse_time
from agentloft.core.plan_limits import future_limits, known_limits
from tests.support.scratch_ledger import NOON, rollout, token_count

FUTURE = parse_time("2099-01-01T00:00:00Z")


@pytest.fixture(autouse=True)
def same_data_folder(scratch, monkeypatch):
    monkeypatch.setenv("AGENTLOFT_HOME", str(scratch.paths.data))


def report(scratch, folder, thread, used, at=NOON, **pool):
    limits = {"primary": {"used_percent": used, "window_minutes": 300, "resets_at": at + 900}, **pool}
    rows = rollout("session_meta", id=thread), token_count((1, 1), (1, 1), at, rate_limits=limits)
    scratch.append(f"{folder}/sessions/2026/06/10/rollout-{thread}.jsonl", *rows)


def known(scratch):
    scratch.catch_up()
    return [(each.account, each.limit_id, each.windows[0].used_percent) for each in known_limits(scratch.paths)]


def test_neither_an_account_nor_a_pool_overwrites_another(scratch):
    report(scratch, ".codex", "one", 100, limit_id="codex")
    report(scratch, ".codex", "one", 1, NOON + 1, limit_id="../spark")
    assert known(scratch) == [(None, None, 100), (None, "../spark", 1)]
    report(scratch, ".codex-work", "two", 5, NOON + 2)
    report(scratch, ".codex", "one", 99, NOON + 3)
    assert known(scratch) == [(".codex", None, 99), (".codex", "../spark", 1), (".codex-work", None, 5)]


def test_a_copied_log_gives_its_folder_no_limits(scratch):
    report(scratch, ".codex", "one", 50)
    shutil.copytree(scratch.home / ".codex", scratch.home / ".codex-work")
    assert known(scratch) == [(".codex", None, 50)]


def test_an_account_that_is_no_longer_used_goes(scratch):
    report(scratch, ".codex-old", "one", 50)
    report(scratch, ".codex", "two", 5, NOON + 8 * 86400)
    assert known(scratch) == [(".codex", None, 5)]


def test_the_status_line_tells_accounts_apart_and_takes_over_the_released_file(scratch, loft):
    def status_line(used, **more):
        loft.cli("statusline", stdin=json.dumps({"rate_limits": {"five_hour": {"used_percentage": used}}, **more}))

    windows = [{"minutes": 300, "usedPercent": 100, "resetsAt": None}]
    read_at = time.strftime("%FT%TZ", time.gmtime(time.time() - 60))
    scratch.append("loft/limits/claude.json", {"source": "claude", "readAt": read_at, "windows": windows})
    scratch.spend(1)
    assert known(scratch) == [(None, None, 100)]
    status_line(5, transcript_path=str(scratch.append(".claude-work/projects/p/two.jsonl")))
    assert known(scratch) == [(".claude", None, 100), (".claude-work", None, 5)]
    status_line(98)
    (scratch.home / "acme/.claude").mkdir(parents=True)
    loft.env["CLAUDE_CONFIG_DIR"] = str(scratch.home / "acme/.claude")
    status_line(7)
    assert known(scratch) == [(".claude", None, 98), (".claude-work", None, 5), ("acme/.claude", None, 7)]
    assert "claude .claude-work 5h 5%" in " ".join(loft.cli("budget").stdout.split())


def test_a_reading_from_the_future_hides_nothing_and_is_named(scratch, loft):
    report(scratch, ".codex", "one", 40)
    report(scratch, ".codex", "two", 99, FUTURE)
    report(scratch, ".codex", "three", 99, FUTURE, limit_id="spark")
    assert known(scratch) == [(None, None, 40)]
    report(scratch, ".codex", "one", 41, NOON + 1)
    assert known(scratch) == [(None, None, 41)]
    words = "plan limits of codex is left out: its date, 2099-01-01 00:00 UTC, is in the future."
    assert words in loft.cli("budget").stderr
    assert words in " ".join(loft.cli("doctor", check=False).stdout.split())


def test_one_that_an_older_version_stored_gives_way(scratch):
    windows = [{"minutes": 300, "usedPercent": 99, "resetsAt": None}]
    scratch.append("loft/limits/codex.json", {"source": "codex", "readAt": "2099-01-01T00:00:00Z", "windows": windows})
    assert (known(scratch), len(future_limits(scratch.paths))) == ([], 1)
    report(scratch, ".codex", "one", 40)
    assert (known(scratch), len(future_limits(scratch.paths))) == ([(None, None, 40)], 1)
