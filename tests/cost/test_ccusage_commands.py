"""`daily`, `weekly`, `monthly`, `session` and `blocks`, as a user or a script that knows ccusage runs them."""

import json
import shlex
import time

import pytest
from rich.cells import cell_len

from agentloft.core.clock import moment
from tests.support.scratch_ledger import DATA, NOON, response, rollout, token_count

MINUTE, HOUR, DAY = 60, 3600, 86400
HAIKU = "claude-haiku-4-5"
TOKENS = "inputTokens", "outputTokens", "cacheCreationTokens", "cacheReadTokens"


@pytest.fixture
def ask(loft):
    return lambda line: json.loads(loft.cli(*shlex.split(line), "-j").stdout)


@pytest.fixture
def history(scratch):
    scratch.spend(1, NOON - 20 * DAY)
    scratch.spend(2, NOON + 11 * HOUR)
    scratch.spend(4, NOON + 4 * DAY, "two", "blog")  # a Sunday
    header = rollout("session_meta", id="t", cwd="/home/dev/shop"), rollout("turn_context", model="gpt-5.5")
    scratch.codex("t", *header, token_count((100_000, 0), (100_000, 0)))


@pytest.mark.parametrize(
    ("line", "name", "rows"),
    [
        ("daily -O --compact --no-color -m auto", "date", {"2026-05-21": 1, "2026-06-10": 2.5, "2026-06-14": 4}),
        ("daily -s 20260611 -u 2026-06 -z Asia/Tokyo -o DESC", "date", {"2026-06-14": 4, "2026-06-11": 2}),
        ("daily -p -home-dev-shop -p Blog --source claude -s 2026-06", "date", {"2026-06-10": 2, "2026-06-14": 4}),
        ("daily -s=20260611 -o=desc -p=blog", "date", {"2026-06-14": 4}),
        ("weekly", "week", {"2026-05-18": 1, "2026-06-08": 6.5}),
        ("weekly -w Sun", "week", {"2026-05-17": 1, "2026-06-07": 2.5, "2026-06-14": 4}),
        ("monthly -b", "month", {"2026-05": 1, "2026-06": 6.5}),
        ("session", "sessionId", {"two": 4, "one": 3, "t": 0.5}),
        ("session -o asc -s 20260601", "sessionId", {"t": 0.5, "one": 2, "two": 4}),
    ],
)
def test_rows_answer_to_both_of_ccusages_names(history, ask, line, name, rows):
    answer = ask(line)
    listed = answer[line.split()[0]]
    assert [(row[name], row["totalCost"]) for row in listed] == [*rows.items()]
    assert [row["period"] for row in listed] == [*rows]
    assert answer["totals"]["totalCost"] == sum(rows.values())


def test_a_row_names_its_models_sources_and_project(history, ask):
    (day,) = ask("daily --by-agent -s 20260610 -u 20260610")["daily"]
    assert [day[name] for name in (*TOKENS, "totalTokens")] == [100_000, 400_000, 0, 0, 500_000]
    assert (day["modelsUsed"], day["metadata"]) == ([HAIKU, "gpt-5.5"], {"agents": ["claude", "codex"]})
    assert [(each["modelName"], each["cost"]) for each in day["modelBreakdowns"]] == [(HAIKU, 2), ("gpt-5.5", 0.5)]
    assert [(each["agent"], each["totalCost"]) for each in day["agents"]] == [("claude", 2), ("codex", 0.5)]
    projects = ask("monthly -i")["projects"]
    costs = {name: [(row["project"], row["month"], row["totalCost"]) for row in projects[name]] for name in projects}
    assert costs == {"blog": [("blog", "2026-06", 4)], "shop": [("shop", "2026-05", 1), ("shop", "2026-06", 2.5)]}
    assert "cost" not in json.dumps(ask("daily --by-agent --no-cost")).lower()


def test_a_session_has_its_times_and_by_id_its_calls(history, ask):
    times = ["2026-05-21T12:00:00.000Z", "2026-06-10T23:00:00.000Z"]
    one = ask("session")["sessions"][1]
    assert [one[name] for name in ("agent", "projectPath", "firstActivity", "lastActivity")] == [
        *("claude", "shop", *times)
    ]
    calls = ask("session -i one")
    assert (calls["sessionId"], calls["totalCost"], calls["totalTokens"]) == ("one", 3, 600_000)
    assert [(each["timestamp"], each["costUSD"]) for each in calls["entries"]] == [(times[0], 1), (times[1], 2)]
    assert ask("session -i nobody") is None


def test_last_counts_periods_of_the_calendar(scratch, loft, ask):
    # On this clock it is about noon, so no day ends during the test.
    zone, now = f"Etc/GMT{time.gmtime().tm_hour - 12:+}", time.time()
    for days in range(3):
        scratch.spend(2**days, now - days * DAY)
    assert [row["totalCost"] for row in ask(f"daily --last 2 -z {zone}")["daily"]] == [2, 1]
    assert ask("monthly --last 10000")["totals"]["totalCost"] == 7


def test_no_data_keeps_the_shape(scratch, ask):
    for line, lists in ("weekly", ["weekly"]), ("daily -i", ["daily"]), ("session", ["session", "sessions"]):
        answer = ask(line)
        assert all(answer[name] == [] for name in lists)
        assert {answer["totals"][name] for name in (*TOKENS, "totalTokens", "totalCost")} == {0}
    assert ask("blocks -a -t max") == {"blocks": []}


def test_blocks_open_on_the_hour_and_leave_gaps(scratch, ask):
    for dollars, minutes in (1, 40), (2, 299), (4, 301), (8, 12 * 60 + 10):
        scratch.spend(dollars, NOON + minutes * MINUTE)
    # Another plan's call opens no block.
    header = rollout("session_meta", id="t"), rollout("turn_context", model="gpt-5.5")
    scratch.codex("t", *header, token_count((100_000, 0), (100_000, 0), NOON - HOUR))

    def blocks(flags):
        listed = ask(f"blocks {flags}")["blocks"]
        return [(each["startTime"][11:16], each["endTime"][11:16], each["isGap"], each["costUSD"]) for each in listed]

    whole = [("12:00", "17:00", False, 3), ("17:00", "22:00", False, 4), ("22:01", "00:10", True, 0)]
    whole.append(("00:00", "05:00", False, 8))
    assert blocks("-z Asia/Kolkata") == whole
    assert blocks("-s '2026-06-10 13:00' -o desc") == whole[:0:-1]
    assert blocks("-n 4,5h -u 20260610") == [("12:00", "16:30", False, 1), ("16:00", "20:30", False, 6)]
    assert blocks("--source codex") == [("11:00", "16:00", False, 0.5)]
    first = ask("blocks")["blocks"][0]
    assert (first["entries"], first["models"], first["actualEndTime"]) == (2, [HAIKU], "2026-06-10T16:59:00.000Z")
    assert (first["tokenCounts"]["outputTokens"], first["isActive"], first["projection"]) == (600_000, False, None)


def test_the_active_block_has_a_pace_once_its_calls_are_a_minute_apart(scratch, loft, ask):
    start = time.time() // HOUR * HOUR - HOUR
    scratch.spend(100, start - 4 * DAY)
    scratch.spend(1, start + 10 * MINUTE)
    scratch.spend(1, start + 10 * MINUTE + 1)
    (early,) = ask("blocks -r -t 450k")["blocks"]
    assert (early["isActive"], early["burnRate"], early["tokenLimitStatus"]["status"]) == (True, None, "warning")

    scratch.spend(1, start + 40 * MINUTE)
    (block,) = ask("blocks -a -t max")["blocks"]
    left = block["projection"]["remainingMinutes"]
    assert left == pytest.approx((start + 5 * HOUR - time.time()) / MINUTE, abs=3)
    assert (block["burnRate"]["tokensPerMinute"], block["burnRate"]["costPerHour"]) == pytest.approx((20_000, 6))
    assert block["projection"]["totalCost"] == pytest.approx(3 + left / 10)
    status = block["tokenLimitStatus"]
    assert (status["limit"], status["projectedUsage"], status["status"]) == (20_000_000, 600_000 + left * 20_000, "ok")
    table = loft.cli("blocks", "-a", "-t", "1,200,000").stdout
    assert f"{moment(start):%Y-%m-%d %H:%M} (50%) active" in table
    assert "Pace over 30 min: 20.0k tokens a minute and $6.00 an hour." in table


def test_what_is_unpriced_is_never_a_plain_zero(scratch, loft):
    now = time.time()
    scratch.claude("one", *(response(n, now - n * 5 * MINUTE, "mystery", output_tokens=500) for n in (2, 1)))
    done = loft.cli("daily", "--json")
    answer = json.loads(done.stdout)
    assert (answer["totals"]["unpricedModels"], answer["totals"]["unpricedTokens"]) == (["mystery"], 1000)
    assert answer["daily"][0]["modelBreakdowns"][0]["missingPricing"] is True
    assert "Unpriced, so not in the cost: mystery." in done.stderr
    table = loft.cli("blocks").stdout
    assert "$0" not in table
    assert "200 tokens a minute and an unknown cost" in table


@pytest.mark.parametrize("line", ["daily -ib --by-agent", "session", "session -b", "blocks -b -t max"])
def test_tables_fit_80_columns_and_state_their_span(scratch, loft, line):
    scratch.copy_in(DATA / "cases" / "claude-output-never-final")
    scratch.spend(12_345 / 100, project="\x1b[31m" + "购物车" * 20, model="claude-haiku-4-5-20251001")
    table = loft.cli(*line.split()).stdout
    assert max(map(cell_len, table.splitlines())) <= 80
    assert "\x1b" not in table
    assert "Covers all time (UTC)." in table
    assert "≥$" in table


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("claude daily --json", "agentloft daily --source claude"),
        ("daily --jq .totals", "pipe the output to jq"),
        ("daily --mode display", "Leave it out"),
        ("monthly --no-cost", "Add --json"),
        ("daily --last 1 -u 2020", "one of --last"),
        ("weekly -w s", "saturday or sunday"),
        ("session -j -i a -i b", "only one"),
        ("blocks --live", "watch agentloft blocks --active"),
        ("blocks -p shop", "--by hour --project"),
        ("blocks -n 0", "such as 5"),
        ("blocks -t 1.5", "such as 500000"),
    ],
)
def test_a_refusal_says_what_to_do(loft, line, advice):
    done = loft.cli(*line.split(), check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert advice in done.stderr
