"""Where processes are spawned and not forked, as on macOS, no module comes from the current folder."""

import subprocess
import sys

from agentloft.core.service_table import SERVICES
from tests.support.waiting import eventually

SPAWNING_UP = "import agentloft.cli.launch.supervisor as s, agentloft.cli.main as m; s.CAN_FORK = False; m.main()"
SPAWNING_USAGE = """import multiprocessing as p, agentloft.ingest.catch_up as c, agentloft.cli.main as m
context = p.get_context("spawn")
p.get_context, c.BULK_BYTES = lambda _: context, 0
m.main()"""


def trapped_folder(home):
    folder = home / "cloned"
    folder.mkdir()
    for module in "queue", "signal", "pickle", "socket", "threading", "agentloft":
        (folder / f"{module}.py").write_text(f"open({str(home / 'ran')!r}, 'w')\n")
    return folder


def test_services(loft):
    loft.spawn(sys.executable, "-P", "-c", SPAWNING_UP, "up", "--no-browser", cwd=trapped_folder(loft.home))
    eventually(lambda: sum(bool(each["pid"]) for each in loft.status()["services"]) == len(SERVICES), timeout=60)
    assert not (loft.home / "ran").exists()


def test_the_readers_of_a_long_history(loft, imitate):
    agent = imitate("claude")
    agent.prompt("Go")
    agent.reply("Done.")
    # As the installed command does, it has its own folder first on the path, and passes no flag on to its children.
    script = loft.home / "script.py"
    script.write_text(f'if __name__ == "__main__":\n    exec({SPAWNING_USAGE!r}, {{}})\n')
    command = [sys.executable, script, "usage", "--json"]
    done = subprocess.run(command, env=loft.env, cwd=trapped_folder(loft.home), capture_output=True, text=True)
    assert not (loft.home / "ran").exists()
    assert '"requestCount": 1' in done.stdout, done.stderr
