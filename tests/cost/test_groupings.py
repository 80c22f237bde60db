"""A freelancer's month: reports by what is billed for, split and filtered, in each format."""

import csv
import io
import json
import subprocess
from itertools import permutations
from zoneinfo import ZoneInfo

import pytest

from agentloft.ledger.groupings import GROUPINGS
from tests.projects.desk import Desk
from tests.support.loft import AGENTLOFT
from tests.support.scratch_ledger import NOON, response, rollout, token_count

DAY = 86400
WORK = (
    # Each costs twice as much as the one before, from $1, so that a sum tells which calls it holds.
    (".claude", "cart", "acme-shop", "main", NOON - 20 * DAY),
    (".claude", "cart", "acme-shop", "fix/vat", NOON),
    (".claude-work", "feed", "acme-blog", "main", NOON + 3600),
    (".claude", "store", "购物车", "功能", NOON + DAY),
)


@pytest.fixture(autouse=True)
def _month(scratch):
    for number, (account, session, project, branch, at) in enumerate(WORK):
        row = response(number, at, "claude-haiku-4-5", output_tokens=200_000 << number)
        scratch.append(f"{account}/projects/p/{session}.jsonl", row | {"cwd": f"/src/{project}", "gitBranch": branch})
    header = rollout("session_meta", id="notes", cwd="/src/notes"), rollout("turn_context", model="gpt-5.5")
    scratch.codex("notes", *header, token_count((100_000, 0), (100_000, 0)))


@pytest.fixture
def billing(loft, scratch):
    scratch.configure('[clients]\nAcme = ["acme-*"]\n"环球" = "购物车"')
    return loft


def costs(rows):
    return {row["key"]: costs(row["rows"]) if row["rows"] else row["totalCost"] for row in rows}


@pytest.mark.parametrize(
    ("flags", "rows"),
    [
        ("--by client", {"Acme": 7, "环球": 8, "(no client)": 0.5}),
        ("--by Branches", {"main": 5, "fix/vat": 2, "功能": 8, "(no branch)": 0.5}),
        ("--by account --source Claude", {".claude": 11, ".claude-work": 4}),
        ("--by hour --client acme --since 2026-06", {"2026-06-10 12:00": 2, "2026-06-10 13:00": 4}),
        ("--by project --project acme-shop --project Notes", {"acme-shop": 3, "notes": 0.5}),
        ("--by session --branch main --branch 功能 --account .claude", {"cart": 1, "store": 8}),
        ("--by month --by branch --client Acme", {"2026-05": {"main": 1}, "2026-06": {"fix/vat": 2, "main": 4}}),
        ("--by account --account ~/.claude-work/", {".claude-work": 4}),
        ("--by account --account ~/elsewhere/.claude", {}),
        ("--by account --account Claude-Work", {".claude-work": 4}),
        ("--by session --session CART", {"cart": 3}),
        ("--by client --split project --until 2026-05", {"Acme": {"acme-shop": 1}}),
    ],
)
def test_rows(billing, flags, rows):
    assert costs(billing.usage(*flags.split())["rows"]) == rows


@pytest.mark.parametrize("typed", ["no {}", " (No {}) "])
@pytest.mark.parametrize("noun", ["client", "branch"])
def test_the_calls_that_have_none_can_be_asked_for_loosely(billing, noun, typed):
    assert costs(billing.usage("--by", "project", f"--{noun}", typed.format(noun))["rows"]) == {"notes": 0.5}


def test_the_api_takes_the_same_question(billing):
    report = billing.usage("--by", "client", "--split", "branch", "--project", "acme-shop", "--project", "购物车")
    billing.up()
    asked = {"by": "client", "split": "branch", "project": ["acme-shop", "购物车"]}
    assert billing.api.get("/api/stats/report", params=asked).json() == report


def test_any_split_adds_up_to_the_rows_of_either_grouping(scratch):
    alone = {by: scratch.rows(by) for by in GROUPINGS}
    for by, split in permutations(("hour", "month", "client", "branch", "account", "session"), 2):
        rows = scratch.report(by, split=split).rows
        assert {row.key: sum(part.total_cost for part in row.rows) for row in rows} == alone[by]
        assert {key: sum(row.parts.get(key, 0) for row in rows) for key in alone[split]} == alone[split]


def test_a_detached_head_is_no_branch(scratch):
    scratch.claude("cart", response(9, NOON + 60, "claude-haiku-4-5", output_tokens=200_000) | {"gitBranch": "HEAD"})
    assert scratch.rows("branch", session="cart") == {"(no branch)": 1, "fix/vat": 2, "main": 1}


def test_an_hour_is_on_the_zones_clock(scratch):
    rows = scratch.rows("hour", zone=ZoneInfo("Asia/Kathmandu"), project="acme-blog")
    assert rows == {"2026-06-10 18:00": 4}


@pytest.mark.parametrize(
    ("flags", "facts"),
    [
        ("", ("fix/vat", "2026-05-21T12:00:00Z", "2026-06-10T12:00:00Z")),
        ("--until 2026-05", ("main", "2026-05-21T12:00:00Z", "2026-05-21T12:00:00Z")),
    ],
)
def test_a_session_row_tells_of_the_calls_that_it_adds_up(loft, flags, facts):
    (row,) = loft.usage("--by", "session", "--session", "cart", *flags.split())["rows"]
    assert (row["project"], row["branch"], row["startedAt"], row["lastAt"]) == ("acme-shop", *facts)


def test_the_table_indents_a_split_and_states_its_span(billing):
    lines = billing.cli("usage", "--by", "client,project", "--since", "2026-06", "--until", "june 2026").stdout
    names = [line[:16].rstrip() for line in lines.splitlines()]
    assert names[names.index("Acme") :][:3] == ["Acme", "  acme-blog", "  acme-shop"]
    assert "Covers 2026-06-01 to 2026-06-30 (30 calendar days, UTC)." in lines


def test_csv_has_a_line_for_each_part_and_a_mark_for_excel_where_it_needs_one(billing):
    def saved(*flags):
        command = [AGENTLOFT, "usage", "--csv", "--by", "client", "--split", "session", *flags]
        return subprocess.run(command, env=billing.env | {"LANG": "C"}, capture_output=True, check=True).stdout

    assert saved("--client", "Acme").startswith(b"client,session,")
    content = saved()
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert sum(float(row["totalCost"]) for row in rows) == 15.5
    columns = "client", "project", "branch", "lastAt", "totalCost"
    assert [rows[-1][name] for name in columns] == ["环球", "购物车", "功能", "2026-06-11 12:00:00", "8"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--by client", "No client is set."),
        ("--branch mian", "No call has the branch 'mian' so far. Known ones: fix/vat, main, 功能."),
        ("--by day --by model --split source", "at most two groupings"),
        ("--by colour", "'colour' is not a grouping"),
        ("--team --by branch", "never go to a hub"),
    ],
)
def test_a_mistake_is_named(loft, flags, words):
    assert words in loft.cli("usage", *flags.split(), check=False).stderr


@pytest.mark.parametrize("command", ["usage", "daily"])
def test_the_present_folder_is_its_project_and_a_part_of_one_says_that_it_covers_all(loft, scratch, command):
    desk = Desk(scratch).run("repo mono; mkdir mono/admin").work("mono", "mono/admin")

    def asked(project):
        arguments = [AGENTLOFT, command, "--json", "--project", project]
        done = subprocess.run(
            arguments, cwd=desk.home / "mono", env=loft.env, capture_output=True, text=True, check=True
        )
        return json.loads(done.stdout)["totals"]["inputTokens"], "covers all of it" in done.stderr

    assert [asked("."), asked("./admin")] == [(3, False), (3, True)]
