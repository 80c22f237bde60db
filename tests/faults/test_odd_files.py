"""Files that cannot be read, or are not what their names say, hide nothing else."""

import contextlib
import os
import sqlite3

from tests.faults.checks import counts, pids, spent_by, wait_for_problem, wait_until_well
from tests.support.loft import AGENTLOFT
from tests.support.waiting import eventually

# Root reads any file, unless it gives up the right to.
AS_A_USER = ["setpriv", "--inh-caps=-all", "--bounding-set=-all"] if os.getuid() == 0 else []


def finished(agent):
    agent.prompt("Tidy the cart")
    agent.reply("Done.")
    return agent


def up_as_a_user(loft):
    loft.env["AGENTLOFT_SCAN_INTERVAL"] = "0.2"
    loft.spawn(*AS_A_USER, AGENTLOFT, "up", "--no-browser")
    eventually(lambda: loft.status()["sources"] and all(pids(loft).values()), timeout=60)


@contextlib.contextmanager
def mode(path, bits):
    usual = path.stat().st_mode
    path.chmod(bits)
    try:
        yield
    finally:
        path.chmod(usual)


def test_what_may_not_be_read_is_named_and_read_once_it_may(loft, imitate):
    claude, codex, openclaw = agents = [finished(imitate(name).appear()) for name in ("claude", "codex", "openclaw")]
    up_as_a_user(loft)
    wait_until_well(loft, *agents)
    before = pids(loft)
    for agent, path, bits in [
        (claude, claude.path, 0o200),
        (claude, claude.path.parent, 0o300),
        (codex, loft.home / ".codex" / "sessions", 0o300),
        (openclaw, openclaw.path, 0o200),
    ]:
        with mode(path, bits):
            agent.reply("More.")
            wait_for_problem(loft, f"Cannot read {path}", "Permission denied")
        wait_until_well(loft, *agents)
    roots = [loft.home / name for name in (".claude", ".codex", ".openclaw")]
    for path, bits in [*((root, 0o000) for root in roots), *((agent.path.parent, 0o600) for agent in agents)]:
        with mode(path, bits):
            wait_for_problem(loft, f"Cannot read {path}", "Permission denied")
        wait_until_well(loft, *agents)
    for agent in agents:
        loft.agent(id=agent.id, status="waiting")
    assert pids(loft) == before


def test_the_complaint_about_a_log_goes_with_the_log(loft, imitate):
    readable, secret = finished(imitate("claude")), finished(imitate("claude"))
    secret.path.chmod(0)
    (loft.home / ".config").mkdir(mode=0)
    up_as_a_user(loft)
    wait_for_problem(loft, str(secret.path))
    secret.path.unlink()
    wait_until_well(loft, readable)


def test_a_locked_openclaw_database(loft, imitate):
    openclaw, claude = finished(imitate("openclaw")), finished(imitate("claude").appear())
    loft.env["AGENTLOFT_SCAN_INTERVAL"] = "0.2"
    loft.up()
    wait_until_well(loft, openclaw, claude)
    openclaw.prompt("Go on")
    loft.agent(id=openclaw.id, status="working")
    with contextlib.closing(sqlite3.connect(openclaw.path, timeout=20)) as intruder:
        intruder.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        # A database that has not changed is not read, so its lock would go unnoticed.
        os.utime(openclaw.path)
        wait_for_problem(loft, str(openclaw.path), "locked")
        claude.prompt("Go on")
        loft.agent(id=claude.id, status="working")
        loft.agent(id=openclaw.id, status="working")
    openclaw.reply("Done.")
    wait_until_well(loft, openclaw, claude)
    loft.agent(id=openclaw.id, status="waiting")


def test_pipes_folders_loops_and_odd_names_among_the_logs(loft, imitate):
    agent = finished(imitate("claude").appear())
    loft.up()
    before, folder = pids(loft), agent.path.parent
    os.mkfifo(folder / "pipe.jsonl")
    os.mkfifo(loft.home / ".claude" / "sessions" / "1.json")
    (folder / "folder.jsonl").mkdir()
    (folder / "loop.jsonl").symlink_to("loop.jsonl")
    (folder / "endless.jsonl").symlink_to("/dev/zero")
    (folder / "up").symlink_to("..")
    (folder / "binary.jsonl").write_bytes(bytes(range(256)) * 100)
    stray = imitate("claude")
    stray.path = folder / "stray.jsonl"
    with contextlib.suppress(OSError):  # macOS has no such names
        (odd := folder / os.fsdecode(b"caf\xe9") / "subagents").mkdir(parents=True)
        stray.path = odd / os.fsdecode(b"agent-caf\xe9.jsonl")
    finished(stray)
    agent.prompt("Clean up")
    agent.tool("run", "rm -rf build")
    agent.ask_permission()
    loft.agent(id=agent.id, status="blocked")
    wait_until_well(loft, agent, stray)
    assert counts(loft.usage()["totals"]) == spent_by(agent, stray)
    loft.ui.get("/api/sessions").raise_for_status()
    assert pids(loft) == before
