"""A Mac's host name changes with the network."""

import json
import shutil
import socket

import pytest

from agentloft.core.config import load_config
from agentloft.core.installation import machine_id
from agentloft.core.remotes import machine_mark
from agentloft.core.system import machine
from agentloft.core.system.paths import Paths
from agentloft.mcp.connection import Connection


@pytest.fixture
def name_of(tmp_path, monkeypatch):
    def look(host, system="a", folder="data"):
        monkeypatch.setattr(machine, "node_name", lambda: host)
        monkeypatch.setattr(socket, "gethostname", lambda: host)
        monkeypatch.setattr(machine, "system_id", lambda: system)
        return load_config(Paths.under(tmp_path / folder)).settings.machine_name

    monkeypatch.setattr(machine, "HOST_NAME_FOLLOWS_NETWORK", True)
    (tmp_path / "data").mkdir()
    return look


def test_what_install_wrote_still_holds_on_another_network(mac, imitate):
    agent = imitate("claude")
    agent.prompt("Go")
    agent.reply("Done.")
    shutil.rmtree(mac.paths.data)
    mac.cli("install", "claude")
    (mac.home / "host-name").write_text("dhcp-17.cafe.example")
    entry = json.loads((mac.home / ".claude.json").read_text())["mcpServers"]["agentloft"]
    assert entry["env"]["AGENTLOFT_AGENT_ID"] == "ada.local/claude"
    assert "ada.local" in mac.cli("usage", "--by", "machine").stdout
    findings = json.loads(mac.cli("doctor", "--json", check=False).stdout)["findings"]
    assert {each["level"] for each in findings if each["check"] == "mcp"} == {"ok"}


def test_the_name_and_the_ids_stay_and_the_setting_comes_first(name_of, tmp_path):
    paths = Paths.under(tmp_path / "data")
    seen = {(name_of(host), machine_id(paths), machine_mark(paths)) for host in ("ada.local", "dhcp-17")}
    assert [name for name, *_ in seen] == ["ada.local"]
    paths.config.write_text('machine_name = "attic"')
    assert name_of("dhcp-17") == "attic"


def test_another_mac_with_the_same_folder_has_its_own(name_of):
    names = [name_of("ada"), name_of("bob", system="b"), name_of("cafe", system="b"), name_of("cafe")]
    assert names == ["ada", "bob", "bob", "ada"]


def test_where_it_cannot_be_kept_it_is_the_present_one(name_of, tmp_path):
    assert name_of("ada", folder="absent") == "ada"
    assert not (tmp_path / "absent").exists()
    (tmp_path / "data/host-names").touch()  # root too can write nothing into it
    assert [name_of("ada"), name_of("cafe")] == ["ada", "cafe"]


@pytest.mark.parametrize("content", [b"", b"\xff"])
def test_a_damaged_file_gives_the_present_one(name_of, tmp_path, content):
    name_of("ada")
    next((tmp_path / "data/host-names").iterdir()).write_bytes(content)
    assert name_of("cafe") == "cafe"


def test_the_stand_alone_server_asks_about_the_kept_name_unless_there_are_several(name_of, home):
    folder = home / "Library/Application Support/agentloft"
    folder.mkdir(parents=True)
    name_of("ada", folder=folder), name_of("cafe", folder=folder)
    assert Connection.from_environment(None, {}).agent_id == "ada"
    name_of("bob", system="b", folder=folder)
    assert Connection.from_environment(None, {}).agent_id == "bob"
