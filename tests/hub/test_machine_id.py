"""One machine keeps its id, and another with the same data folder gets its own."""

import os
import shutil

import pytest

from agentloft.core.installation import machine_id
from agentloft.core.system import machine
from agentloft.core.system.paths import Paths


@pytest.fixture
def id_of(tmp_path, monkeypatch):
    """The id that a data folder has on a machine, of which the system's files are made up here."""

    def forget():
        machine.system_id.cache_clear()
        machine.hardware_addresses.cache_clear()

    def look(folder="data", system="a", host="desk", card="02:00:00:00:00:01"):
        interface = tmp_path / "net" / "eth0"
        (interface / "device").mkdir(parents=True, exist_ok=True)
        (interface / "addr_assign_type").write_text("0\n")
        (interface / "address").write_text(f"{card}\n")
        (tmp_path / "system-id").write_text(system)
        monkeypatch.setattr(machine, "node_name", lambda: host)
        forget()
        return machine_id(Paths.under(tmp_path / folder))

    monkeypatch.setattr(machine.sys, "platform", "linux")
    monkeypatch.setattr(machine, "HOST_NAME_FOLLOWS_NETWORK", False)
    monkeypatch.setattr(machine, "SYSTEM_ID_FILE", tmp_path / "system-id")
    monkeypatch.setattr(machine, "INTERFACES", tmp_path / "net")
    yield look
    forget()


def restore(tmp_path):
    """The same files at the same path, as on another disk."""
    shutil.copytree(tmp_path / "data", tmp_path / "copy")
    shutil.rmtree(tmp_path / "data")
    (tmp_path / "copy").rename(tmp_path / "data")


def test_an_upgrade_renames_a_move_and_a_restore_keep_it(id_of, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/machine-id").write_text("released\n")
    ids = {id_of(), id_of(host="den")}
    (tmp_path / "data/config.toml").write_text('machine_name = "attic"')
    ids.add(id_of(host="loft"))
    restore(tmp_path)
    ids |= {id_of(host="loft"), id_of()}
    (tmp_path / "data").rename(tmp_path / "moved")
    assert ids | {id_of("moved", host="cellar")} == {"released"}


def test_a_copy_from_before_signs_were_kept_gets_its_own(id_of, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/machine-id").write_text("released\n")
    os.utime(tmp_path / "data/machine-id", (0, 0))  # as a copy keeps it
    assert id_of() == id_of() != "released"


def test_a_recreated_container_keeps_it(id_of):
    first = id_of(system="", card="")
    assert id_of() == id_of(system="rebuilt", card="") == id_of(system="", card="") == first
    assert id_of(system="rebuilt again", host="0123456789ab", card="") == first


@pytest.mark.parametrize("other", [{"system": "b"}, {"host": "laptop"}, {"card": "02:00:00:00:00:02"}], ids=str)
def test_a_copy_on_another_machine_gets_a_new_one_for_good(id_of, tmp_path, other):
    first = id_of()
    restore(tmp_path)
    second = id_of(**other)
    assert first != second == id_of(**other) == id_of(**other | {"host": "renamed"})
    assert (tmp_path / "data/machine-id").read_text() == f"{second}\n"


def test_a_copy_beside_its_original_gets_a_new_one(id_of, tmp_path):
    first = id_of()
    for name in "second", "third":
        shutil.copytree(tmp_path / "data", tmp_path / name)
    assert len({id_of("second"), id_of("third"), id_of("second"), id_of(), first}) == 3


@pytest.mark.parametrize("other", [{"system": "b"}, {"card": "02:00:00:00:00:02"}], ids=str)
def test_a_cloned_disk_gets_a_new_one_once_it_has_a_name_of_its_own(id_of, other):
    first = id_of()
    id_of(**other)
    assert id_of(**other, host="clone") != first


def test_two_machines_that_share_a_folder_each_keep_their_own(id_of, tmp_path):
    first, second = id_of(), id_of(system="b", host="laptop")
    assert first != second
    assert [id_of(), id_of(system="b", host="renamed"), id_of(host="den")] == [first, second, first]
    assert (tmp_path / "data/machine-id").read_text() == f"{first}\n"


def test_an_id_that_the_user_puts_back_is_taken(id_of, tmp_path):
    id_of()
    (tmp_path / "data/machine-id").write_text("from-a-backup\n")
    assert id_of() == id_of(host="den") == "from-a-backup"
