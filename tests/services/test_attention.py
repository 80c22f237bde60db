"""The services rest while nothing can change unseen, and look closely where something can."""

import os
import signal
import sys
import time
from types import SimpleNamespace

import pytest

from agentloft.core import pacing
from agentloft.core.bus import Bus
from agentloft.core.presence import Claim, Presence
from agentloft.core.system import file_watches
from agentloft.core.topics import LOG_CHANGED, InUse
from agentloft.ingest.listing import find_logs
from agentloft.ingest.subagent_logs import SubagentLogs
from agentloft.sources.openclaw import database
from agentloft.sources.registry import load_sources
from agentloft.watcher import attention, logs
from tests.support.imitations import IMITATIONS
from tests.support.waiting import eventually

WATCHER = """
from agentloft.cli.launch.service_process import run_service
from agentloft.core.service_table import find_service
from agentloft.core.system.paths import Paths
from agentloft.watcher import attention, logs

{}
run_service(find_service("watcher"), Paths.from_environment(), 30, supervised=False)
"""
AT_REST = "attention.LIVELY_SECONDS = 0; logs.CALM_SECONDS = 86400"


def start_with_watcher(loft, change):
    loft.env |= {"AGENTLOFT_SCAN_INTERVAL": "86400", "AGENTLOFT_PROCESS_SCAN_INTERVAL": "0.2"}
    for name in "broker", "parser", "gateway":
        loft.run(name)
    loft.spawn(sys.executable, "-c", WATCHER.format(change))


def watcher_counters(loft):
    return next(each["counters"] for each in loft.status()["services"] if each["name"] == "watcher")


def polled_live_files(loft):
    return watcher_counters(loft).get("polledLiveFiles", 0)


def test_a_watcher_at_rest_misses_no_prompt_and_no_exit(loft, imitate):
    agents = [imitate(source).appear() for source in IMITATIONS]
    for agent in agents:
        agent.prompt("Go")
    start_with_watcher(loft, "attention.LIVELY_SECONDS = 0")
    for agent in agents:
        loft.agent(id=agent.id, status="working")
    for agent in agents:
        agent.tool("run", "rm -rf build")
        agent.ask_permission()
    for agent in agents:
        loft.agent(id=agent.id, status="blocked")
    # They stay in the process table, since nobody collects them.
    for agent in agents:
        os.kill(agent.process.pid, signal.SIGKILL)
    eventually(lambda: not [each for each in loft.agents() if each["pid"]])


def test_as_on_macos_a_live_log_is_polled_though_its_folder_is_watched(loft, imitate):
    agents = [imitate(source).appear() for source in IMITATIONS]
    for agent in agents:
        agent.prompt("Go")
    loft.env["AGENTLOFT_PORTABLE"] = "1"
    start_with_watcher(loft, "logs.POLL_SECONDS = 86400; logs.LogWatcher._hear_event = lambda *_: None")
    eventually(lambda: polled_live_files(loft) >= len(agents))
    with Bus(loft.paths) as bus:
        bus.subscribe(LOG_CHANGED)
        for agent in agents:
            heard = set()

            def is_heard(agent=agent, heard=heard):
                agent.tool("run", "make")
                heard.update(hint.source for _, hint in bus.receive(0.2))
                return agent.source in heard

            eventually(is_heard)


@pytest.mark.parametrize(
    ("mounts", "path", "is_whole"),
    [
        ([("/", "ext4"), ("/mnt/c", "9p")], "/home/me/.codex", True),
        ([("/", "ext4"), ("/mnt/c", "9p")], "/mnt/c/Users/me/.codex", False),
        ([("/", "ext4"), ("/mnt/c", "9p")], "/mnt/code", True),
        ([("/", "overlay"), ("/home", "ext4"), ("/home", "nfs4")], "/home/me", False),
    ],
)
def test_events_are_trusted_only_on_a_local_disk(monkeypatch, mounts, path, is_whole):
    partitions = [SimpleNamespace(mountpoint=place, fstype=kind) for place, kind in mounts]
    monkeypatch.setattr("psutil.disk_partitions", lambda **_: partitions)
    monkeypatch.setattr(file_watches, "IS_LINUX", True)
    assert file_watches.reports_every_write(path) == is_whole


def test_a_calm_source_is_asked_only_if_its_prompts_give_no_sign(monkeypatch):
    monkeypatch.setattr(attention, "LIVELY_SECONDS", 0)
    watch = attention.Attention(load_sources())
    watch.covered = {"claude", "codex", "pi"}
    watch.hear_in_use([InUse(name, [], is_busy=name in ("claude", "codex")) for name in IMITATIONS])
    assert [watch.needs_signal_checks(name) for name in ("claude", "codex", "pi", "gemini")] == [
        False,
        True,
        False,
        True,
    ]


def test_a_task_waits_only_once_it_has_used_its_share(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 100.0, thread_time=lambda: 0.0)
    monkeypatch.setattr(pacing, "time", clock)
    allowance, waits = pacing.Allowance(share=0.1, longest_wait=2, least_cost=0.15), []
    for _ in range(4):
        with allowance.spending():
            pass
        waits.append(allowance.wait())
    assert waits == pytest.approx([0, 0, 1.5, 2])


def test_openclaws_database_is_opened_only_after_a_change(imitate, monkeypatch):
    agent, sources = imitate("openclaw").appear(), [load_sources()["openclaw"]]
    agent.prompt("Go")
    eventually(lambda: time.time() - agent.path.stat().st_ctime > 0.1)
    [before], _ = find_logs(sources)
    with monkeypatch.context() as patch:
        patch.setattr(database, "query", None)
        assert find_logs(sources) == ([before], [])
    agent.reply("Done.")
    assert find_logs(sources)[0][0].size > before.size


def test_a_deleted_subagent_log_is_forgotten(imitate):
    sources, agent = load_sources(), imitate("claude")
    agent.prompt("Go")
    kept, deleted = agent.launch("Explore"), agent.launch("Plan")
    subagents = SubagentLogs(sources)
    before = subagents.among(find_logs(sources.values())[0])
    deleted.path.unlink()
    assert (len(before), subagents.among(find_logs(sources.values())[0])) == (2, {f"claude:{kept.path.stem}"})


@pytest.mark.parametrize("process_signals", ["true", "false"])
def test_the_first_log_of_an_agent_that_began_long_before_is_found(loft, imitate, process_signals):
    agent = imitate("pi").appear()
    loft.env["AGENTLOFT_PROCESS_SIGNALS"] = process_signals
    start_with_watcher(loft, AT_REST)
    eventually(lambda: "polledLiveFiles" in watcher_counters(loft))
    agent.prompt("Go")
    loft.agent(id=agent.id, status="working")


def test_a_live_log_behind_a_symlink_is_polled(loft, imitate, tmp_path):
    linked, plain = imitate("claude").appear(), imitate("claude", "/projects/blog").appear()
    for agent in linked, plain:
        agent.prompt("Go")
    linked.path.parent.rename(tmp_path / "other disk")
    linked.path.parent.symlink_to(tmp_path / "other disk")
    start_with_watcher(loft, AT_REST)
    with Bus(loft.paths) as bus:
        bus.subscribe(LOG_CHANGED)
        eventually(lambda: polled_live_files(loft) == (1 if file_watches.reports_every_write(str(tmp_path)) else 2))
        with linked.path.open("a") as log:
            log.write("{}\n")
        eventually(lambda: any(linked.path.name in path for _, hint in bus.receive(0.2) for path in hint.paths))


def test_as_on_macos_a_write_that_follows_an_event_and_has_none_is_told(imitate):
    agent, hints = imitate("pi"), []
    agent.prompt("Go")
    service = SimpleNamespace(settings=SimpleNamespace(file_events=False))
    sources = load_sources()
    collector = SimpleNamespace(add=lambda _, path: hints.append(path))
    watcher = logs.LogWatcher(service, sources, attention.Attention(sources), collector, None)
    watcher._pollers["pi"].list_all()
    watcher._hear_event("pi", str(agent.path))
    agent.reply("Done.")
    watcher._poll("pi")
    assert hints == [str(agent.path)] * 2


def test_a_source_whose_agent_was_never_run_is_left_at_rest(monkeypatch):
    monkeypatch.setattr(attention, "LIVELY_SECONDS", 0)
    watch = attention.Attention(load_sources())
    watch.covered = watch.folderless = {"pi", "codex"}
    watch.hear_new_signal(Presence("pi", complete=False))
    watch.hear_new_signal(Presence("codex", complete=True, claims=[Claim("one")]))
    assert (watch.needs_polls("pi"), watch.needs_polls("codex")) == (False, True)
