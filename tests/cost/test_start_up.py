"""What a command that runs once does without: imports that it has no use for, and logs that it has read."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from agentloft.core.patterns import compile_patterns, lazy_pattern
from agentloft.core.system.forking import CAN_FORK, ForkedTask
from agentloft.ingest.catch_up import catch_up, unread
from agentloft.ingest.changed_logs import find_changed_logs
from agentloft.ingest.listing import find_logs
from agentloft.sources.registry import load_sources
from tests.support.loft import AGENTLOFT

SLOW_LIBRARIES = {
    "rich",
    "zmq",
    "httpx",
    "fastapi",
    "pydantic",
    "genai_prices",
    "tomlkit",
    "asyncio",
    "multiprocessing",
    "typer",
    "dataclasses",
}
# A report imports these if an agent runs, as one may beside this test.
FOR_RUNNING_AGENTS = {"psutil", "shutil", "tempfile"}
WRITERS = {"agentloft.ledger.batches", "agentloft.ledger.projects", "agentloft.ingest.catch_up"}
LIST_MODULES = (
    "import sys; from agentloft.cli.main import main\ntry: main()\nfinally: print(*sys.modules, file=sys.stderr)"
)


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [(["usage", "--json"], SLOW_LIBRARIES | WRITERS), (["statusline"], SLOW_LIBRARIES | FOR_RUNNING_AGENTS)],
    ids=["usage", "statusline"],
)
def test_with_nothing_new_it_imports_no_reader_and_no_slow_library(scratch, loft, command, unwanted):
    scratch.spend(1)
    loft.usage()
    run = [sys.executable, "-c", LIST_MODULES, *command]
    done = subprocess.run(run, env=loft.env, input="{}", capture_output=True, text=True, check=True)
    imported = set(done.stderr.split())
    assert "agentloft.ledger.reports" in imported
    readers = {f"agentloft.sources.{name}.{part}" for name in load_sources() for part in ("usage", "events")}
    assert imported & (unwanted | readers) == set()


def test_a_plain_report_is_the_same_with_and_without_typer(scratch, loft):
    scratch.spend(1)
    for plain in ["usage"], ["usage", "--json"]:
        assert loft.cli(*plain).stdout == loft.cli(*plain, "--by", "day").stdout != ""


@pytest.mark.parametrize("command", ["usage", "daily"])
def test_a_report_ends_quietly_when_nobody_reads_it(scratch, loft, command):
    scratch.spend(1)
    unread_end, written_end = os.pipe()
    os.close(unread_end)
    with os.fdopen(written_end) as pipe:
        done = subprocess.run([AGENTLOFT, command], env=loft.env, stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="Only Linux has it.")
def test_a_report_onto_a_full_disk_says_so_once(scratch, loft):
    scratch.spend(1)
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([AGENTLOFT, "usage"], env=loft.env, stdout=full, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr.partition(b".")[0], done.stderr.count(b"\n")) == (
        1,
        b"No space left on device",
        1,
    )


def test_a_report_that_is_mistyped_writes_nothing(loft):
    loft.env["AGENTLOFT_HOME"] = str(data := loft.home / "new")
    assert loft.cli("daily", "--bogus", check=False).returncode == 2
    assert not data.exists()


def changed(scratch):
    with scratch.open() as ledger:
        logs, problems = find_changed_logs(ledger, load_sources().values())
    assert problems == []
    return logs


def test_only_a_log_that_has_changed_or_has_a_newer_reader_is_listed(scratch, monkeypatch):
    scratch.spend(1, session="one")
    scratch.spend(1, session="two")
    scratch.catch_up()
    assert changed(scratch) == []
    scratch.spend(1, session="two")
    assert [log.name for log in changed(scratch)] == ["two"]
    monkeypatch.setattr(type(load_sources()["claude"]), "reader_version", 99)
    assert len(changed(scratch)) == 2


@pytest.mark.parametrize("source", [name for name, each in load_sources().items() if each.files_hold_subagents])
def test_a_file_is_searched_for_subagents_until_all_of_them_are_recorded(scratch, imitate, source):
    agent = imitate(source)
    agent.prompt("Look around")
    child = agent.launch("Explore")
    child.reply("Found it.")
    agent.finish(child)
    sources = load_sources()
    [session] = [log for log in find_logs(sources.values())[0] if not log.shared]
    with scratch.open() as ledger:  # as if it was killed before it came to the subagent
        catch_up(ledger, sources, unread(ledger, sources, [session]))
    for _ in range(2):
        assert [log.shared for log in changed(scratch)] == [False, True]
    scratch.catch_up()
    assert changed(scratch) == []
    agent.reply("Done.")
    assert len(changed(scratch)) == 2


@pytest.mark.skipif(not CAN_FORK, reason="It would not begin.")
def test_a_forked_task_gives_its_result_once_and_none_if_it_fails():
    task = ForkedTask(lambda: {"caf\udce9": os.getpid(), "large": "x" * 1_000_000})
    result = task.result()
    assert result["caf\udce9"] != os.getpid()
    assert len(result["large"]) == 1_000_000
    assert task.result() is None
    assert ForkedTask(lambda: 1 / 0).result() is None
    assert ForkedTask(lambda: os.kill(os.getpid(), signal.SIGKILL)).result() is None


def test_a_report_lists_for_itself_where_no_process_can_be_forked(scratch, loft):
    scratch.spend(1)
    refusing = f"import os\ndef refuse(): raise BlockingIOError\nos.fork = refuse\n{LIST_MODULES}"
    run = [sys.executable, "-c", refusing, "usage", "--json"]
    done = subprocess.run(run, env=loft.env, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["totals"]["totalCost"] == 1


def test_a_first_report_with_no_calls_leaves_a_private_folder_and_its_prices(loft):
    loft.env["AGENTLOFT_HOME"] = str(data := loft.home / "new")
    loft.usage()
    assert data.stat().st_mode & 0o777 == 0o700
    assert len(list(data.glob("prices/bundled-*.json"))) == 1 or not CAN_FORK


def test_every_lazy_pattern_compiles_and_acts_as_a_compiled_one():
    pattern = lazy_pattern(r"a(b+)", re.IGNORECASE)
    assert (pattern.fullmatch("ABB")[1], pattern.sub("-", "cabc"), pattern.groups) == ("BB", "c-c", 1)
    compile_patterns()
