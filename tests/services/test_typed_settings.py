"""Settings and paths as people type them."""

import pytest

from agentloft.core.config import load_config, parse_setting
from agentloft.core.errors import SettingError
from agentloft.core.hidden_projects import HiddenProjects
from agentloft.core.settings import SETTINGS
from agentloft.core.system.paths import Paths
from tests.support.scratch_ledger import ScratchLedger

TABLES = [
    '[prices."own"]\ninput = 1\noutput = 2',
    "[prices.own.tier_multipliers]\nflex = 0.5",
    "[prices]",
    '[clients]\nAcme = ["acme-*"]',
    '[folders]\nclaude = ["~/more"]',
    '[remotes.box]\nurl = "http://127.0.0.1:1"',
]


@pytest.fixture
def read(home):
    def settings_in(text):
        paths = Paths.under(home)
        paths.config.write_text(text)
        return load_config(paths).settings

    return settings_in


@pytest.mark.parametrize("name", [name for name, each in SETTINGS.items() if each.plain_type is tuple])
def test_one_value_stands_for_a_list(read, name):
    assert getattr(read(f'{name} = "error"'), name) == ("error",)
    assert getattr(read(f'{name} = ""'), name) == ()


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ('"notify-send -u critical"', ("notify-send", "-u", "critical")),
        ('["notify-send -u critical"]', ("notify-send", "-u", "critical")),
        ("""'say -v "Good News" "a|b"'""", ("say", "-v", "Good News", "a|b")),
        ('["sh", "-c", "a | b"]', ("sh", "-c", "a | b")),
    ],
)
def test_a_command_is_split_as_a_shell_would(read, typed, words):
    assert read(f"notify_command = {typed}").notify_command == words


@pytest.mark.parametrize("line", ["cat >> log", "a | b", "echo $1", "say 'open", "DISPLAY=:0 notify-send"])
def test_a_command_that_needs_a_shell_says_so(read, line):
    with pytest.raises(SettingError, match="no shell runs it"):
        read(f'notify_command = "{line}"')


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ('"~/my tools/tell"', "agentloft"),
        ("""'"$HOME/my tools/tell" ~/bell'""", "{home}/bell"),
        ('["~/my tools/tell", "--icon=~/bell"]', "--icon={home}/bell"),
    ],
)
def test_the_home_folder_in_a_command(loft, typed, first):
    program = loft.home / "my tools" / "tell"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\nprintf %s "$1" > "$HOME/told"\n')
    program.chmod(0o755)
    loft.paths.config.write_text(f"notify_command = {typed}")
    loft.cli("notify", "test")
    assert (loft.home / "told").read_text().startswith(first.format(home=loft.home))


def test_a_quoted_path_in_a_command(loft):
    log = ScratchLedger(loft.home).spend(1)
    assert "claude-haiku-4-5" in loft.cli("debug", "parser", f"~/{log.relative_to(loft.home)}").stdout
    loft.cli("ledger", "backup", "~/copy.sqlite")
    assert (loft.home / "copy.sqlite").is_file()
    log.unlink()
    loft.cli("ledger", "restore", "$HOME/copy.sqlite")
    assert loft.usage()["totals"]["totalCost"] == 1


@pytest.mark.parametrize(
    "entry", ["~/code/merger", "~/code/merger/", "$HOME/code/merger", "{home}/code/merger", "merger/"]
)
def test_a_project_is_hidden_by_its_path(read, home, entry):
    hidden = HiddenProjects(read(f'hidden_projects = "{entry.format(home=home)}"').hidden_projects)
    assert hidden.covers(None, f"{home}/code/merger/docs")
    assert not hidden.covers("shop", f"{home}/code/shop")


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    "line",
    ["port = 9000", 'hidden_projects = ["a"]', 'hidden_project = "a"', "broadcast = false", 'notify-command = "say"'],
)
def test_a_setting_below_a_table_is_sent_to_the_top(read, table, line):
    with pytest.raises(SettingError, match=rf"has {line.split()[0]} under \[.*Move it above the first table"):
        read(f"{table}\n{line}")


def test_so_is_one_below_an_unknown_table(home, read):
    assert not read('[mine]\nhidden_projects = ["a"]').broadcast_enabled
    assert "Move it above the first table" in load_config(Paths.under(home)).privacy_doubt.text


@pytest.mark.parametrize("typed", ["3.5", '"3.5"', '"$3.50"', '"3,50"', '"3.50 USD"', '" $3.5 / MTok "'])
def test_a_rate_as_text(read, typed):
    assert read(f"[prices.own]\ninput = {typed}\noutput = 1").prices["own"].input == 3.5


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('[prices.own]\ninput = "1,250"', "may mean 1.25 or 1250"),
        ('[prices.own]\ninput = "3 €"', "input of own must be US dollars"),
        ("[prices.own]\ninput = nan", "input of own must be US dollars"),
        ("[prices.own]\ninput = 3,50", "a number like 3.50"),
        ("[prices.own]\ninptu = 3", "own has inptu, but takes only"),
        ("[prices.gpt-5.5]\ninput = 3", r'\[prices."gpt-5.5"\]'),
        ("[prices]\ninput = 3", "belongs to no model"),
        ("[prices.own]\n[prices.own]", "both tables under one heading"),
    ],
)
def test_a_rate_that_cannot_be_used_is_named(read, lines, words):
    with pytest.raises(SettingError, match=words):
        read(lines)


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("scan_interval", "1,5", 1.5),
        ("scan_interval", "30s", 30),
        ("notify_after", "2 Min", 120),
        ("port", " 9000 ", 9000),
    ],
)
def test_a_number_may_have_spaces_a_decimal_comma_or_a_unit_of_time(name, typed, value):
    assert parse_setting(name, typed) == value


@pytest.mark.parametrize("typed", ["1,000", "30ms", "25h"])
def test_other_lengths_of_time_are_refused(typed):
    with pytest.raises(SettingError, match="must be a number of seconds"):
        parse_setting("scan_interval", typed)
