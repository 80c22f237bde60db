"""Every folder of a source is found, once, and under a name that stays."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from agentloft.core.config import load_config
from agentloft.core.errors import SettingError
from agentloft.ingest.listing import find_logs
from agentloft.sources.processes import ProcessTable
from agentloft.sources.registry import SOURCE_TYPES, load_sources
from tests.support.imitations import IMITATIONS, Imitations
from tests.support.waiting import eventually

each_source = pytest.mark.parametrize("kind", SOURCE_TYPES, ids=lambda kind: kind.name)


@pytest.fixture(autouse=True)
def same_data_folder(loft, monkeypatch):
    monkeypatch.setenv("AGENTLOFT_HOME", str(loft.paths.data))


@pytest.fixture
def account(tmp_path):
    """A pretend session in any folder. An imitation writes to its home's default one, so that is a link."""
    homes = {}

    def start(source, root):
        if root not in homes:
            homes[root] = Imitations(tmp_path / f"home-{len(homes)}")
            homes[root].home.mkdir()
            root.mkdir(parents=True, exist_ok=True)
            usual = homes[root].home / load_sources()[source].home_folder
            usual.parent.mkdir(parents=True, exist_ok=True)
            usual.symlink_to(root)
        return homes[root](source)

    yield start
    for imitations in homes.values():
        imitations.close()


@pytest.fixture
def run(loft, tmp_path):
    """A process with an agent's name, and with these variables."""

    def start(program, cwd=None, **variables):
        (script := tmp_path / program).write_text("print(flush=True); input()")
        env = {name: str(value) for name, value in ({"HOME": loft.home} | variables).items()}
        process = loft.spawn(sys.executable, script, env=env, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process.stdout.readline()
        return process

    return start


def spoke(agent):
    agent.prompt("Go")
    agent.reply("Done.")
    return agent


def names(source):
    return [folder.name for folder in source.finder.listing().folders]


def presence(source):
    processes = ProcessTable()
    processes.refresh()
    return source.presence(processes, time.time())


def configure(loft, text):
    loft.paths.config.write_text(loft.paths.config.read_text().partition("[folders]")[0] + f"[folders]\n{text}\n")


def requests(loft):
    return loft.usage()["totals"]["requestCount"]


@each_source
def test_look_alikes_count_if_they_hold_the_layout(home, account, kind):
    source, usual = kind(), kind.home_folder
    first = spoke(account(kind.name, home / usual))
    assert source.account_of(str(first.path.resolve())) is None
    others = {usual + end: spoke(account(kind.name, home / (usual + end))) for end in ("-work", "2", "_play")}
    (home / f"{usual}.json").write_text("{}")
    (home / f"{usual}-code-router/logs").mkdir(parents=True)
    (home / f"{usual}-link").symlink_to(f"{usual}_play")
    shutil.copytree(home / usual, home / f"{usual}.bak")
    assert names(source) == [Path(name).name for name in (usual, *others)]
    for name, agent in (others | {usual: first}).items():
        assert source.account_of(str(agent.path.resolve())) == Path(name).name
    assert len(find_logs([source])[0]) == 4


def test_another_programs_projects_are_no_account(home):
    (home / ".claude-tool/projects/shop").mkdir(parents=True)
    (home / ".claude-tool/projects/shop/settings.json").touch()
    assert names(load_sources()["claude"]) == [".claude"]


@each_source
def test_a_variable_lists_folders_and_hides_none(home, account, monkeypatch, kind):
    roots = [home / kind.home_folder, *(home / name / kind.variable_subfolder for name in ("one", "two"))]
    for root in roots:
        spoke(account(kind.name, root))
    monkeypatch.setenv(kind.folder_variable, f"{home}/one/, ~/two,")
    assert kind().roots() == roots
    assert len(set(names(kind()))) == 3
    assert kind.main_root() == roots[1]


def test_names_differ_and_stay(loft, home, account):
    for folder in "acme/.claude", "a/config", "b/config":
        spoke(account("claude", home / folder))
    configure(loft, 'claude = ["~/b/config", "~/acme/.claude"]')
    assert names(load_sources()["claude"]) == [".claude", "config", "acme/.claude"]
    configure(loft, 'claude = ["~/a/config", "~/b/config"]')
    assert names(load_sources()["claude"]) == [".claude", "a/config", "config"]


@pytest.mark.parametrize(
    "line",
    [
        'claude = "~/acme/.claude"',
        'Claude = ["~/acme/.claude/", ""]',
        'claude-code = ["$HOME/acme/.claude"]',
        'claude = "~/missing, acme/.claude"',
    ],
)
def test_the_setting_as_people_type_it(loft, home, account, line):
    spoke(account("claude", home / "acme/.claude"))
    configure(loft, line)
    assert load_sources()["claude"].roots() == [home / ".claude", home / "acme/.claude"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("claude = 5", r"must be a table like \[folders\].*not \{'claude': 5\}"),
        ('hidden_projects = ["merger"]', r"hidden_projects under \[folders\].*Move it above"),
    ],
)
def test_a_bad_setting_says_why(loft, line, cause):
    configure(loft, line)
    with pytest.raises(SettingError, match=cause):
        load_config(loft.paths)


def test_doctor_lists_every_folder_and_names_each_bad_entry(loft, home, account):
    for folder in ".claude", ".claude-work", "acme/.claude":
        spoke(account("claude", home / folder))
    configure(loft, 'claude = ["~/gone", "~/acme"]\nclaud = "~/x"')
    findings = json.loads(loft.cli("doctor", "--json", check=False).stdout)["findings"]
    said = "\n".join(f"{each['level']}: {each['text']} {each['fix']}" for each in findings)
    assert f"ok: Claude Code has 1 log in {home}/.claude (account .claude, the default)" in said
    assert f"ok: Claude Code has 1 log in {home}/.claude-work (account .claude-work, found by its name)" in said
    assert f"problem: [folders] names {home}/gone for Claude Code, but there is no such folder" in said
    assert f"does not hold that agent's logs. Name {home}/acme/.claude instead" in said
    assert "problem: [folders] in config.toml names 'claud'" in said
    assert "names 'claud', which is no agent that we know. Use one of: claude" in loft.cli("usage").stderr


@each_source
def test_a_running_agents_folder_is_remembered_unless_it_has_another_home(loft, account, run, tmp_path, kind):
    for name in "mine", "theirs":
        spoke(account(kind.name, tmp_path / name / kind.variable_subfolder))
    run(kind.programs[0], HOME=tmp_path, **{kind.folder_variable: tmp_path / "theirs"})
    assert requests(loft) == 0
    process = run(kind.programs[0], cwd=tmp_path, **{kind.folder_variable: "./mine"})
    assert requests(loft) == 1
    process.kill()
    process.wait()
    spoke(account(kind.name, tmp_path / "mine" / kind.variable_subfolder))
    assert requests(loft) == 2


def test_folders_are_found_where_nothing_can_be_saved(loft, home, run):
    (loft.paths.data / "folders").touch()
    for name in "a/config", "b/config":
        (home / name).mkdir(parents=True)
        run("claude", CLAUDE_CONFIG_DIR=f"~/{name}")
    presence(source := load_sources()["claude"])
    assert len(set(names(source))) == 3


@each_source
def test_presence_is_merged_and_neither_a_copy_nor_leftovers_spoil_it(home, account, kind):
    usual = kind.home_folder
    first, second = (spoke(account(kind.name, home / name).appear()) for name in (usual, f"{usual}-work"))
    shutil.copytree(home / usual, home / f"{usual}-2026")
    (home / f"{usual}-old" / kind.log_subfolders[0]).mkdir(parents=True)
    merged = presence(kind())
    assert (merged.complete, merged.note) == (True, None)
    claims = [(claim.session_id, claim.account) for claim in merged.claims]
    assert claims == [(first.session_id, Path(usual).name), (second.session_id, f"{Path(usual).name}-work")]
    assert len(merged.processes) == 2


def test_a_copy_that_comes_first_does_not_speak_for_the_original(home, account):
    agent = spoke(account("claude", home / ".claude-work").appear())
    shutil.copytree(home / ".claude-work", home / ".claude-a")
    agent.prompt("More")
    [claim] = presence(load_sources()["claude"]).claims
    assert (claim.account, claim.state) == (".claude-work", "busy")


def test_accounts_that_share_their_history_by_a_link(home, account):
    spoke(account("claude", home / ".claude"))
    second = account("claude", home / ".claude-work")
    (home / ".claude-work/projects").symlink_to(home / ".claude/projects")
    spoke(second.appear())
    source = load_sources()["claude"]
    assert len(list(source.log_files())) == 2
    assert [claim.account for claim in presence(source).claims] == [".claude-work"]


def test_titles_and_resume_commands_of_every_folder(home, account, monkeypatch):
    first, second = (spoke(account("codex", home / name)) for name in (".codex", ".codex-work"))
    first.name("Mine")
    second.name("Theirs")
    source = load_sources()["codex"]
    assert source.titles() == {first.session_id: "Mine", second.session_id: "Theirs"}
    usual, work = find_logs([source])[0]
    assert source.resume_command(usual) == ["codex", "resume", usual.name]
    assert source.resume_command(work) == ["env", f"CODEX_HOME={home}/.codex-work", "codex", "resume", work.name]
    monkeypatch.setenv("CODEX_HOME", str(home / ".codex-work"))
    assert source.resume_command(usual) == ["env", "-u", "CODEX_HOME", "codex", "resume", usual.name]


@pytest.mark.parametrize("source", IMITATIONS)
def test_folders_that_appear_while_it_runs(loft, home, account, run, source):
    kind = load_sources()[source]
    loft.env["AGENTLOFT_SCAN_INTERVAL"] = "3600"
    loft.up()

    def works_in(root):
        agent = account(source, root).appear()
        agent.prompt("Go")
        agent.tool("run", "make")
        return agent

    folders = f"{kind.home_folder}-work", Path("listed", kind.variable_subfolder), Path("used", kind.variable_subfolder)
    agents, inferred = [works_in(home / folder) for folder in folders], not IMITATIONS[source].is_exact
    loft.agent(id=agents[0].id, currentTool="Running make", inferred=inferred)
    configure(loft, f'{source} = ["~/listed"]')
    loft.agent(id=agents[1].id, currentTool="Running make", inferred=inferred)
    run(kind.programs[0], **{kind.folder_variable: home / "used"})
    loft.agent(id=agents[2].id, currentTool="Running make", inferred=inferred)
    eventually(lambda: [loft.agent(id=each.id)["usage"]["requestCount"] for each in agents] == [1, 1, 1])
