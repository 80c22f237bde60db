"""`agentloft statusline`, fed as Claude Code feeds it."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from agentloft.core.plan_limits import known_limits
from agentloft.core.status_line_socket import PARSER, ask
from agentloft.ingest.catch_up import BULK_BYTES
from tests.support.loft import AGENTLOFT, end_status_helpers, status_helpers
from tests.support.waiting import eventually


def handed(five_hour=12, **more):
    resets = round(time.time()) + 3600
    limits = {"five_hour": {"used_percentage": five_hour, "resets_at": resets}, "seven_day": {"used_percentage": 40.4}}
    return json.dumps({"session_id": "one", "cwd": "/home/dev/shop", "rate_limits": limits, **more})


def line_and_its_maker(loft, **more):
    run = [sys.executable, "-X", "importtime", AGENTLOFT, "statusline"]
    done = subprocess.run(run, env=loft.env, input=handed(**more), capture_output=True, text=True, check=True)
    line = done.stdout.removesuffix(" · 5h limit 12% · 7d limit 40%\n")
    return line, "command" if "msgspec" in done.stderr else "other"


def wait_for_helper(loft):
    eventually(lambda: line_and_its_maker(loft)[1] == "other")


def test_a_running_parser_gives_the_same_line_and_counts_the_last_call(scratch, loft):
    loft.cli("budget", "set", "10", "--project", "shop")
    scratch.spend(1, time.time())
    alone, _ = line_and_its_maker(loft)
    end_status_helpers(loft.paths.data)
    # With no watcher, nothing else tells the parser of a call.
    loft.run("parser")
    eventually(lambda: ask(loft.paths, PARSER, b"") is not None)
    eventually(lambda: line_and_its_maker(loft) == (alone, "other"))
    scratch.spend(2, time.time())
    assert line_and_its_maker(loft) == ("Session $3.00 · Today $3.00 · Budget 30% of $10.00/day", "other")
    assert line_and_its_maker(loft, session_id="unknown")[1] == "command"
    loft.env["TZ"] = "Asia/Tokyo"
    assert line_and_its_maker(loft)[1] == "command"
    assert status_helpers(loft.paths.data) == []


def test_with_no_parser_one_helper_stays_and_counts_every_sessions_last_call(scratch, loft):
    scratch.spend(1, time.time())
    assert line_and_its_maker(loft) == ("Session $1.00 · Today $1.00", "command")
    wait_for_helper(loft)
    scratch.spend(2, time.time())
    scratch.spend(4, time.time(), "two")
    assert line_and_its_maker(loft) == ("Session $3.00 · Today $7.00", "other")
    [helper] = status_helpers(loft.paths.data)
    eventually(lambda: helper.cwd() == "/")


def test_the_helper_goes_by_the_askers_zone_and_account(scratch, loft):
    now = time.time()
    scratch.spend(1, now - 2 * 3600)
    # In these zones it is now one and five o'clock.
    early, later = (f"ABC{time.gmtime(now).tm_hour - hour:+}" for hour in (1, 5))
    wait_for_helper(loft)
    for zone, today in (early, "$0.00"), (later, "$1.00"):
        loft.env["TZ"] = zone
        assert line_and_its_maker(loft) == (f"Session $1.00 · Today {today}", "other")
    (work := loft.home / "acme" / "projects").mkdir(parents=True)
    loft.env["CLAUDE_CONFIG_DIR"] = str(work.parent)
    assert line_and_its_maker(loft, five_hour=70)[1] == "other"
    del loft.env["CLAUDE_CONFIG_DIR"]
    assert line_and_its_maker(loft, five_hour=20)[1] == "other"
    assert {each.account: each.windows[0].used_percent for each in known_limits(scratch.paths)} == {
        ".claude": 20,
        "acme": 70,
    }


@pytest.mark.parametrize("variable", ["AGENTLOFT_MACHINE_NAME", "XDG_CONFIG_HOME", "WORK"])
def test_the_helper_leaves_other_settings_to_the_command(scratch, loft, variable):
    with loft.paths.config.open("a") as config:
        config.write('[folders]\nclaude = "${WORK}/claude"\n')
    wait_for_helper(loft)
    loft.env[variable] = "other"
    assert line_and_its_maker(loft)[1] == "command"


def test_a_helper_that_fails_or_is_killed_makes_way_for_a_new_one(scratch, loft):
    wait_for_helper(loft)
    end_status_helpers(loft.paths.data)
    assert line_and_its_maker(loft) == ("Session $0.00 · Today $0.00", "command")
    wait_for_helper(loft)
    scratch.paths.ledger.write_bytes(b"damage" * 1000)
    line, maker = line_and_its_maker(loft)
    assert (line.startswith("agentloft: The ledger"), maker) == (True, "command")
    eventually(lambda: not status_helpers(loft.paths.data))


def test_a_helper_that_nobody_asks_ends(loft):
    serve = "from agentloft.cli.status_line_helper import *; serve(Paths.from_environment(), idle_seconds=0.05)"
    assert loft.spawn(sys.executable, "-c", serve).wait(60) == 0


def test_it_shows_cost_budget_and_limits_and_records_the_limits(scratch, loft):
    loft.cli("budget", "set", "10", "--project", "shop")
    scratch.spend(1, time.time())
    scratch.spend(2, time.time(), "two")
    line = loft.cli("statusline", stdin=handed()).stdout
    assert line == "Session $1.00 · Today $3.00 · Budget 30% of $10.00/day · 5h limit 12% · 7d limit 40%\n"
    assert "claude 5h 12%" in " ".join(loft.cli("budget", "list").stdout.split())


def test_a_budget_that_matches_nothing_says_so_until_its_first_call(scratch, loft):
    loft.cli("budget", "set", "10", "--project", "Shop")
    assert "Budget 0% of $10.00/day (matches no call yet) ·" in loft.cli("statusline", stdin=handed()).stdout
    scratch.spend(1, time.time())
    assert "Budget 10% of $10.00/day ·" in loft.cli("statusline", stdin=handed()).stdout


def test_an_idle_sessions_limits_do_not_overrule_newer_ones(scratch, loft):
    idle = scratch.spend(1)
    os.utime(idle, (time.time() - 600,) * 2)
    loft.cli("statusline", stdin=handed(90))
    loft.cli("statusline", stdin=handed(5, transcript_path=str(idle)))
    assert [(each.minutes, each.used_percent) for each in known_limits(scratch.paths)[0].windows] == [
        (300, 90),
        (10080, 40.4),
    ]


@pytest.mark.parametrize(
    ("flags", "theirs"),
    [
        (["--wrap", "grep -o 'home.dev.shop'; printf '\\033[32mok'"], "home/dev/shop\n\x1b[32mok\n"),
        (["--wrap=echo mine"], "mine\n"),
        (["--wrap", "no-such-command"], ""),
    ],
)
def test_it_wraps_the_users_own_line(scratch, loft, flags, theirs):
    assert loft.cli("statusline", *flags, stdin=handed()).stdout.startswith(f"{theirs}Session $0.00")


@pytest.mark.parametrize(
    "payload", ["", "[", '{"session_id": 5, "rate_limits": {"five_hour": {"used_percentage": "x"}}}']
)
def test_odd_input_still_gives_todays_cost(scratch, loft, payload):
    assert loft.cli("statusline", stdin=payload).stdout == "Today $0.00\n"
    assert known_limits(scratch.paths) == []


def test_a_locked_or_damaged_ledger_is_said_in_the_line(scratch, loft):
    scratch.spend(1)
    scratch.catch_up()
    scratch.spend(2)
    with closing(sqlite3.connect(scratch.paths.ledger, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "Session $1.00 · Today $0.00 · still reading logs" in loft.cli("statusline", stdin=handed()).stdout
    scratch.paths.ledger.write_bytes(b"damage" * 1000)
    assert loft.cli("statusline", "--wrap", "echo mine", stdin=handed()).stdout.startswith(
        "mine\nagentloft: The ledger"
    )


def test_a_large_backlog_is_left_to_the_background(scratch, loft):
    scratch.spend(1)
    scratch.claude("one", {"padding": "x" * BULK_BYTES})
    assert "still reading logs" in loft.cli("statusline", stdin=handed()).stdout
    eventually(lambda: loft.cli("statusline", stdin=handed()).stdout.startswith("Session $1.00 · Today $0.00 · 5h"))
