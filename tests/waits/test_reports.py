"""`agentloft waits` with nothing running, and the file that it reads."""

import contextlib
import json
import sqlite3
import stat
from datetime import UTC, datetime

import pytest

from agentloft.waits import spell_file
from tests.waits.samples import spell

MIDNIGHT = datetime(2025, 6, 10, tzinfo=UTC).timestamp()


def waits(loft, *flags):
    return json.loads(loft.cli("waits", "--json", *flags).stdout)


def test_with_nothing_recorded_it_says_how_and_makes_no_file(loft, recorder):
    assert "`agentloft up`" in loft.cli("waits").stdout
    assert waits(loft)["rows"] == []
    assert not recorder.file.path.exists()


def test_it_says_how_long_on_what_and_for_which_span(loft, recorder):
    recorder.file.save(
        [
            *(spell(MIDNIGHT + 4000 * number, seconds, "npm test") for number, seconds in enumerate((20, 100, 3600))),
            spell(MIDNIGHT, 45, "git push", agent="codex:b", project="docs"),
            spell(MIDNIGHT + 20, 900),
        ]
    )
    assert stat.S_IMODE(recorder.file.path.stat().st_mode) == 0o600
    lines = [
        " ".join(line.split())
        for line in loft.cli("waits", "--since=2025-06-10", "--until=2025-06-11").stdout.splitlines()
    ]
    assert lines[-1].startswith("Covers 2025-06-10 to 2025-06-11 (2 calendar days, ")
    assert {"npm test 3 1h 02m 1m 40s 1h 00m", "git push 1 45s 45s 45s", "docs 1 45s 45s 45s"} < set(lines)
    assert waits(loft, "--project", "shop", "--project", "docs")["totals"]["prompts"] == 4
    assert waits(loft, "--source", "Codex CLI", "--source", "pi")["totals"]["seconds"] == 45
    assert "'shpo'. Known ones: docs, shop." in loft.cli("waits", "--project", "shpo").stderr
    for flag in "--source=nobody", "--since=soon", "--timezone=Mars":
        assert flag.partition("=")[2] in loft.cli("waits", flag, check=False).stderr


def test_a_spell_is_cut_at_midnight_in_the_zone_that_is_asked_for(recorder):
    recorder.file.save([spell(MIDNIGHT - 60, 180, "npm test")])
    assert recorder.rows(until="2025-06-09", timezone="UTC") == {"npm test": (1, 60)}
    assert recorder.rows(since="2025-06-10", timezone="UTC") == {"npm test": (1, 120)}
    assert recorder.rows(since="2025-06-10", timezone="Asia/Taipei") == {"npm test": (1, 180)}
    [agent] = recorder.day(day="2025-06-09", timezone="UTC").agents
    assert [(each.start, each.end) for each in agent.spells] == [(MIDNIGHT - 60, MIDNIGHT)]
    assert recorder.day(day="2025-06-09", timezone="Asia/Taipei").agents == []


@pytest.mark.parametrize(("day", "hours"), [("2025-03-30", 23), ("2025-10-26", 25)])
def test_the_day_on_which_the_clocks_change_has_its_true_length(loft, recorder, day, hours):
    recorder.file.save([spell(datetime.fromisoformat(f"{day}T00:00Z").timestamp() - 86400, 3 * 86400, "npm test")])
    report = waits(loft, "--since", day, "--until", day, "--timezone", "Europe/Berlin")
    assert (report["totals"]["seconds"], report["span"]["timezone"]) == (hours * 3600, "Europe/Berlin")
    shown = recorder.day(day=day, timezone="Europe/Berlin")
    assert (shown.end - shown.start).total_seconds() == hours * 3600


def test_a_renamed_project_has_its_new_name_and_answers_to_the_old(loft, recorder, imitate):
    for client in "acme", "globex":
        (folder := loft.home / client / "api").mkdir(parents=True)
        agent = imitate("claude", folder)
        agent.prompt("Tidy the cart")
        agent.reply("Done.")
    recorder.file.save([spell(MIDNIGHT, 30, "npm test", project="api", folder=str(folder))])
    loft.usage()
    for name in "api", "Globex/API/", "~/globex/api", "$HOME/globex":
        assert [row["project"] for row in waits(loft, "--project", name)["projects"]] == ["globex/api"]
    assert waits(loft, "--project", "acme/api")["projects"] == []


def test_a_forgotten_session_takes_its_waits_along_for_good(loft, recorder, imitate):
    agent = imitate("claude")
    agent.prompt("Tidy the cart")
    agent.reply("Done.")
    spells = [spell(MIDNIGHT, 30, "terraform apply", agent=agent.id, label="Merger"), spell(MIDNIGHT, 5, "npm test")]
    recorder.file.save(spells)
    loft.cli("ledger", "forget", agent.session_id)
    recorder.file.save(spells)
    assert recorder.rows() == {"npm test": (1, 5)}
    assert not [word for word in (b"terraform", b"Merger") if word in recorder.file.path.read_bytes()]


def test_the_oldest_spells_make_room(recorder, monkeypatch):
    monkeypatch.setattr(spell_file, "MOST_SPELLS", 3)
    for number in range(5):
        recorder.file.save([spell(MIDNIGHT + number * 60, 10, "ls", agent=f"pi:{number}", project=f"p{number}")])
    assert recorder.rows() == {"ls": (3, 30)}
    assert [owner.project for owner in recorder.file.owners()] == ["p2", "p3", "p4"]


@pytest.mark.parametrize(
    ("change", "told"), [("PRAGMA user_version = 99", "newer agentloft"), ("UPDATE spells SET state = 7", "damaged")]
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(loft, recorder, change, told):
    recorder.file.save([spell(MIDNIGHT, 30, "npm test")])
    with contextlib.closing(sqlite3.connect(recorder.file.path, isolation_level=None)) as database:
        database.execute(change)
    before, done = recorder.file.path.read_bytes(), loft.cli("waits", check=False)
    assert (done.returncode, told in done.stderr, recorder.file.path.read_bytes()) == (1, True, before)
