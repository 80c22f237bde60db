"""status, config, bus tail and the command line itself."""

import json
import subprocess
from importlib.metadata import version

import pytest

from agentloft.core.settings import SETTINGS, Settings
from tests.deploy.locations import ROOT
from tests.support.loft import AGENTLOFT, ALWAYS_RUNNING
from tests.support.scratch_ledger import ScratchLedger
from tests.support.waiting import eventually


def states(loft):
    services = json.loads(loft.cli("status", "--json", check=False).stdout)["services"]
    return {service["name"]: service["state"] for service in services}


def test_status_tells_running_from_degraded_and_stopped(loft):
    nothing = loft.cli("status", check=False)
    assert (nothing.returncode, nothing.stdout.count("stopped")) == (1, len(ALWAYS_RUNNING))
    assert "agentloft up" in nothing.stderr

    loft.run("broker")
    discovery = loft.run("peer-discovery")
    expected = dict.fromkeys(ALWAYS_RUNNING, "stopped") | {"broker": "running", "peer-discovery": "running"}
    eventually(lambda: states(loft) == expected, timeout=60)
    assert "No answer from watcher" in loft.cli("status", check=False).stderr

    loft.paths.config.write_text("udp_port = [")
    eventually(lambda: states(loft)["peer-discovery"] == "degraded")
    assert str(discovery.pid) in loft.cli("status", "peer-discovery").stdout


def test_bus_tail_prints_json_lines_and_verbose_logs_each_message(loft):
    tail = loft.spawn(AGENTLOFT, "bus", "tail", "peers", "--count", "1", stdout=subprocess.PIPE)
    loft.run("broker")
    loft.spawn(AGENTLOFT, "run", "peer-discovery", "--verbose")
    line = json.loads(tail.communicate(timeout=60)[0])
    assert (line["topic"], line["message"]) == ("peers", [])
    assert "peer-discovery: Publishing peers\n" in loft.output()
    assert f"UDP {loft.udp_port}" in loft.cli("peers").stdout


def test_config_gets_and_sets_and_names_each_origin(loft):
    loft.cli("config", "set", "hidden_projects", "merger, 买卖")
    loft.cli("config", "set", "team_key", stdin="our secret\n")
    assert loft.cli("config", "get", "hidden_projects").stdout == "merger,买卖\n"
    assert 'team_key = "our secret"' in loft.paths.config.read_text()

    shown = loft.cli("config", "--json").stdout
    assert "our secret" not in shown
    origins = {name: setting["origin"] for name, setting in json.loads(shown).items()}
    assert (origins["port"], origins["team_key"], origins["host"]) == ("environment", "file", "default")
    loft.cli("config", "unset", "team_key")
    assert "team_key" not in loft.paths.config.read_text()


def test_a_hidden_project_may_be_a_path_and_one_that_hides_nothing_is_named(loft):
    ScratchLedger(loft.home).spend(1, project="merger")
    told = loft.cli("config", "set", "hidden_projects", "/home/dev/merger,~/shop").stderr
    assert ("merger" in told, "'~/shop', which matches no project" in told) == (False, True)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("config set udp_port -1", "from 1 to 65535"),
        ("config set peer_name", "Give peer_name a value"),
        ("config get udp_prot", "Did you mean udp_port?"),
        ("config set port 9000", "AGENTLOFT_PORT"),
        ("config set notify_command say", "editing config.toml"),
        ("status brokr", "Choose from: broker"),
        ("bus tail agent", "Choose from: log.changed"),
        ("peers", "agentloft debug peer-discovery"),
    ],
)
def test_a_mistake_gets_advice_and_changes_nothing(loft, arguments, advice):
    before = loft.paths.config.read_text()
    done = loft.cli(*arguments.split(), check=False)
    assert done.returncode != 0
    assert advice in done.stderr
    assert loft.paths.config.read_text() == before


def test_version_and_shell_completion(loft):
    assert loft.cli("--version").stdout == f"agentloft {version('agentloft')}\n"
    loft.env |= {"_AGENTLOFT_COMPLETE": "complete_bash", "COMP_WORDS": "agentloft config get udp", "COMP_CWORD": "3"}
    assert loft.cli().stdout.split() == ["udp_port"]


def test_the_manual_lists_every_setting_as_the_table_has_it():
    lines = (ROOT / "docs/settings.md").read_text().partition("## Every setting")[2].partition("\n## ")[0].splitlines()
    rows = {name.strip("`"): rest for name, *rest in (line[2:-2].split(" | ") for line in lines if line[:3] == "| `")}
    assert list(rows) == list(SETTINGS)
    for name, (default, meaning) in rows.items():
        assert meaning.startswith(SETTINGS[name].description)
        assert ("Needs a restart." in meaning) == ("restart" in SETTINGS[name].traits)
        assert ("Only in the file." in meaning) == ("file" in SETTINGS[name].traits)
        value = getattr(Settings(), name)
        if value is False or (value and name != "machine_name"):
            assert default == f"`{json.dumps(value)}`"
