"""Logs and config.toml as editors, other systems and people save them: the same result, or the cause."""

import json
import re

import pytest

from agentloft.core.config import load_config
from agentloft.core.errors import SettingError
from tests.faults.checks import problems, wait_for_problem
from tests.support.waiting import eventually

CONFIG = 'port = 9000\nmachine_name = "café"\n'
HARMLESS = {
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines and indents": lambda text: text.replace("\n", " \n\n  ").encode(),
}
form = pytest.mark.parametrize("save", HARMLESS.values(), ids=HARMLESS)


def written_log(imitate, source):
    agent = imitate(source)
    agent.prompt("Tidy the café")
    agent.result(agent.tool("run", "pytest"))
    agent.reply("Done.")
    return agent


@form
@pytest.mark.parametrize("source", ["claude", "codex"])
def test_a_log_gives_the_same_totals(scratch, imitate, source, save):
    agent = written_log(imitate, source)
    spaced = "".join(
        json.dumps(json.loads(line), sort_keys=True) + "\n" for line in agent.path.read_text().splitlines()
    )
    agent.path.write_bytes(save(spaced))
    totals = scratch.report().totals
    assert (totals.request_count, totals.output_tokens) == (2, agent.spent.output_tokens)


def test_lines_that_end_in_a_bare_carriage_return_count(loft, imitate):
    agent = written_log(imitate, "claude")
    agent.path.write_text(agent.path.read_text(), newline="\r")
    assert loft.usage()["totals"]["outputTokens"] == agent.spent.output_tokens


def test_a_log_that_is_not_json_lines_is_named(loft, imitate):
    log = written_log(imitate, "claude").path
    log.write_text(log.read_text(), "utf-16", newline="\r\n")
    assert re.search(r"Skipped \d+ broken lines? in .*not JSON", loft.cli("usage").stderr, re.DOTALL)


@form
def test_a_config_gives_the_same_settings(scratch, save):
    scratch.paths.config.write_bytes(save(CONFIG))
    settings = load_config(scratch.paths).settings
    assert (settings.port, settings.machine_name) == (9000, "café")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CONFIG.encode("utf-16"), "not UTF-8"),
        (CONFIG.encode("latin-1"), "not UTF-8"),
        (b'port = "9000"', "not '9000' in quotes"),
        ("port =\xa09000".encode(), "no-break spaces"),
        ("machine_name = “desk”".encode(), "curly quotes"),
        *((f'[clients]\n{name} = "a"'.encode(), "needs quotes") for name in ("环球", "Müller", "Acme Inc")),
        (b"port = 1\nport = 2\n", "line 2"),
        (b"scan_interval = nan", "scan_interval .* must be a number"),
        (b"port = " + b"[" * 5000, "not valid TOML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_config_that_cannot_be_used_says_why(scratch, content, cause):
    scratch.paths.config.write_bytes(content)
    with pytest.raises(SettingError, match=cause):
        load_config(scratch.paths)


def test_a_misspelt_or_broken_config_is_named_while_running_and_changes_nothing(loft):
    loft.up()
    good = loft.paths.config.read_text()
    loft.paths.config.write_text(good + "scan_intervall = 5\n")
    wait_for_problem(loft, "scan_intervall", "Did you mean scan_interval?")
    assert "Did you mean scan_interval?" in loft.cli("usage").stderr
    loft.paths.config.write_text(good + "scan_interval = \n")
    wait_for_problem(loft, "line 3", "last good settings")
    loft.api.get("/api/stats/cost?agentId=test-machine").raise_for_status()
    loft.paths.config.write_text(good)
    eventually(lambda: not problems(loft))


@pytest.mark.parametrize("command", [["config"], ["usage", "--by", "session"], ["sessions"], ["agents"]], ids=" ".join)
def test_a_terminal_that_is_not_utf_8(loft, imitate, command):
    written_log(imitate, "claude")
    loft.paths.config.write_text(CONFIG)
    loft.env["PYTHONIOENCODING"] = "ascii"
    assert "caf" in loft.cli(*command).stdout
    assert "café" in loft.cli(*command, "--json").stdout
