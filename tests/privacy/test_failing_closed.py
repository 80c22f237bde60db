"""A privacy setting that cannot be read counts as its strictest value."""

import contextlib
import json
import tomllib

import pytest

from agentloft.core.config import change_settings, load_config
from agentloft.core.errors import SettingError
from tests.faults.checks import wait_for_problem
from tests.lan.hosts import Tap
from tests.lan.samples import agent
from tests.support.waiting import eventually


@pytest.mark.parametrize("name", ["broadcast-enabled", "broadcastEnabled", "BROADCAST_ENABLED", '"broadcast enabled"'])
def test_another_spelling_is_the_same_setting(scratch, name):
    scratch.configure(f"{name} = false")
    config = load_config(scratch.paths)
    assert (config.settings.broadcast_enabled, config.warnings) == (False, [])
    change_settings(scratch.paths, {"broadcast-enabled": True})
    assert tomllib.loads(scratch.paths.config.read_text()) == {"broadcast_enabled": True}
    scratch.configure(f"{name} = false")
    with pytest.raises(SettingError, match="twice"):
        load_config(scratch.paths)


@pytest.mark.parametrize(
    ("line", "goes_on"),
    [
        ('hidden_project = ["merger"]', False),
        ('hiden_projcts = ["merger"]', False),
        ("brodcast_enabled = false", False),
        ("no_broadcast = true", False),
        ("brodcast = false", False),
        ("[peers]\nenabled = false", False),
        ('team_keys = "x"', False),
        ("[network]\nbroadcast_enabled = false", False),
        ("scan_intervall = 5", True),
        ('colour_plan = "blue"', True),
    ],
)
def test_an_unknown_name_stops_sharing_if_it_may_be_about_privacy(scratch, line, goes_on):
    scratch.configure(line)
    config = load_config(scratch.paths)
    assert config.settings.broadcast_enabled == goes_on
    assert ("nothing is sent" in config.warnings[0].text) != goes_on


@pytest.mark.parametrize("name", ["AGENTLOFT_BROADCAST", "AGENTLOFT_HIDDEN_PROJECT", "agentloft_broadcast_enabled"])
def test_so_does_a_variable(scratch, monkeypatch, name):
    monkeypatch.setenv(name, "false")
    config = load_config(scratch.paths)
    assert not config.settings.broadcast_enabled
    assert name in config.privacy_doubt.text


@pytest.mark.parametrize("link", ["agentloft/config.toml", "agentloft"])
def test_a_link_that_leads_nowhere_is_refused(loft, link):
    del loft.env["AGENTLOFT_HOME"]
    loft.env["XDG_CONFIG_HOME"] = str(loft.home / "settings")
    (loft.home / "settings" / link).parent.mkdir(parents=True)
    (loft.home / "settings" / link).symlink_to(loft.home / "dotfiles")
    refused = loft.cli("up", "--no-browser", check=False)
    assert refused.returncode == 2
    assert f"is a link to {loft.home}/dotfiles, which does not exist" in refused.stderr


@pytest.mark.parametrize(
    "fault",
    ['hidden_project = ["merger"]', 'hidden_projects = ["merger"', '[prices.own]\nhidden_projects = "merger"', None],
)
def test_a_running_service_falls_silent_until_the_file_is_corrected(install, fault):
    ada, bob = install("ada", heartbeat_interval=0.2), install("bob").start("broker", "peer-discovery")
    config, real = ada.loft.paths.config, ada.loft.home / "dotfile"
    config.symlink_to(config.rename(real))
    good = real.read_text()
    ada.start()
    ada.agents = [agent(project="merger")]
    bob.sees_agent(project="merger")
    real.write_text(f"{good}{fault}\n") if fault else real.unlink()
    bob.sees()
    eventually(lambda: not ada.sharing.enabled and "nothing is sent" in ada.problems("peer-broadcast"))
    real.write_text(good)
    bob.sees("ada")
    eventually(lambda: not ada.problems("peer-broadcast"))


def test_no_broadcast_reaches_the_services_that_already_run(loft):
    with contextlib.closing(Tap(loft.udp_port)) as tap:
        loft.up()
        eventually(tap.heard)
        assert "Sharing is now off" in loft.cli("up", "--no-browser", "--no-broadcast").stdout
        eventually(lambda: tap.heard(goodbye=True))
    assert loft.ui.get("/api/config").json()["broadcast_enabled"] is False
    loft.paths.config.write_text(loft.paths.config.read_text() + "hidden_project = []\n")
    wait_for_problem(loft, "Did you mean hidden_projects?", "nothing is sent")


def test_a_wish_that_the_running_services_would_not_follow_is_refused(loft):
    loft.env["AGENTLOFT_BROADCAST_ENABLED"] = "true"
    loft.up()
    del loft.env["AGENTLOFT_BROADCAST_ENABLED"]
    for command in ["up", "--no-browser", "--no-broadcast"], ["config", "set", "broadcast_enabled", "false"]:
        refused = loft.cli(*command, check=False)
        assert (refused.returncode, "another value of broadcast_enabled" in refused.stderr) == (1, True)
    loft.env["AGENTLOFT_HIDDEN_PROJECTS"] = "merger"
    assert "another value of hidden_projects" in loft.cli("up", "--no-browser", check=False).stderr


@pytest.mark.parametrize(
    ("typed", "saved", "said"),
    [
        ("merger payroll", ["merger", "payroll"], "saved as merger,payroll"),
        ("my project,merger", ["my project", "merger"], ""),
        ("merger plans", ["merger", "plans", "merger plans"], "saved as merger,plans,merger plans"),
        ("secret plans", ["secret plans"], "matches no project so far. Commas separate names."),
        ('["merger", "payroll"]', ["merger", "payroll"], ""),
        ("mreger", ["mreger"], "matches no project so far. Check its spelling."),
    ],
)
def test_a_hidden_name_that_matches_nothing_is_corrected_or_pointed_out(loft, scratch, typed, saved, said):
    for project in "merger/docs", "payroll", "My Project":
        scratch.spend(1, session=project[:2], project=project)
    warning = loft.cli("config", "set", "hidden_projects", typed).stderr
    assert (said in warning, bool(warning)) == (True, bool(said))
    assert json.loads(loft.cli("config", "get", "hidden_projects", "--json").stdout)["value"] == saved
