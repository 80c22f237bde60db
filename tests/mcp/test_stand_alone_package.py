"""The light distribution, built and then installed with none of the rest of agentloft."""

import subprocess
import sys
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.mcp.hosts import SMALL_REQUEST, TOOLS, codex_meta, hosting
from tests.support.loft import API_TOKEN

ROOT = Path(__file__).parents[2]
LIGHT = ROOT / "packages" / "agentloft-mcp"


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


def distributions(requirements):
    """The installed distributions that these need, directly or not."""
    found, waiting = {}, [Requirement(each) for each in requirements]
    while waiting:
        wanted = waiting.pop()
        if (key := (wanted.name, *wanted.extras)) not in found:
            found[key] = metadata.distribution(wanted.name)
            waiting += [
                each
                for each in map(Requirement, found[key].requires or ())
                if not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in ("", *wanted.extras))
            ]
    return found.values()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=LIGHT, check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def command(wheel, tmp_path_factory):
    """A new venv with the wheel. Its declared dependencies are linked in from here, so no network is needed."""
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(packages)
    light = metadata.PathDistribution(next(packages.glob("*.dist-info")))
    for distribution in distributions(light.requires):
        for top in {file.parts[0] for file in distribution.files} - {"..", *(each.name for each in packages.iterdir())}:
            (packages / top).symlink_to(distribution.locate_file(top))
    script = light.entry_points["agentloft-mcp"]
    return [folder / "bin" / "python", "-I", "-c", f"import {script.module}; {script.module}.{script.attr}()"]


def variables(machine, agent_id):
    return {"AGENTLOFT_ENDPOINT": machine.loft.api_url, "AGENTLOFT_TOKEN": API_TOKEN, "AGENTLOFT_AGENT_ID": agent_id}


def test_the_two_distributions_agree_and_share_nothing(wheel):
    light, full = project(LIGHT), project(ROOT)
    assert (light["version"], light["requires-python"]) == (full["version"], full["requires-python"])
    assert [Requirement(each).name for each in light["dependencies"]] == ["httpx", "mcp"]
    assert set(light["dependencies"]) <= set(full["dependencies"])
    next_major = int(metadata.version("mcp").partition(".")[0]) + 1
    assert light["dependencies"][1].endswith(f",<{next_major}")
    assert not light["scripts"].keys() & full["scripts"].keys()
    with zipfile.ZipFile(wheel) as archive:
        assert all(name.startswith("agentloft_mcp") and "__pycache__" not in name for name in archive.namelist())


def test_alone_it_serves_all_five_tools(command, machine):
    assert subprocess.run([*command[:3], "import agentloft"], capture_output=True).returncode == 1
    totals = machine.loft.usage("--since", "today")["totals"]
    with hosting(command, variables(machine, "test-machine")) as host:
        assert [tool.name for tool in host.tools()] == TOOLS
        assert host.reply("get_token_usage")["outputTokens"] == totals["outputTokens"]
        assert host.reply("get_cost")["totalCost"] == host.reply("get_budget_status")["used"] == totals["totalCost"]
        assert host.reply("estimate_cost", **SMALL_REQUEST)["estimatedCost"] == 0.03
        assert host.reply("whoami")["connected"] is True


def test_it_starts_with_the_agents_own_telemetry_variables(command, machine):
    with hosting(command, variables(machine, "new-laptop") | {"OTEL_PROPAGATORS": "b3"}, folder=machine.shop) as host:
        assert host.reply("whoami")["connected"] is True


def test_a_machine_that_never_pushed_is_told_how_to(command, machine):
    with hosting(command, variables(machine, "new-laptop"), folder=machine.shop) as host:
        for scope in "agent", "project", "session":
            assert "run `agentloft push`" in host.error("get_cost", codex_meta("some-session"), scope=scope)
        assert "run `agentloft push`" in host.error("get_budget_status")
        identity = host.reply("whoami")
        assert identity["connected"] is True
        assert "run `agentloft push`" in identity["warning"]
