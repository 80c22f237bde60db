"""A process that looks like an agent's in the process table, and does nothing but hold files open."""

import subprocess
import sys
from pathlib import Path

from agentloft.core.files import write_atomically
from agentloft.core.system.processes import start_ticks

# It ends when its input closes, so it never outlives whoever started it.
SCRIPT = b"""import sys
held = []
print(flush=True)
for line in sys.stdin.buffer:
    held.append(open(line[:-1], "ab"))
    print(flush=True)
"""


class FakeProcess:
    def __init__(self, home: Path, folder: str, program: str, *arguments: str) -> None:
        script = home / ".fake-processes" / program
        write_atomically(script, SCRIPT, durable=False)
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", script, *arguments],
            cwd=folder if Path(folder).is_dir() else home,
            env={"HOME": str(home)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self.pid = self._process.pid
        self._exchange(b"")
        self.ticks = start_ticks(self.pid)

    def hold(self, path: Path) -> None:
        self._exchange(bytes(path) + b"\n")

    def end(self) -> None:
        with self._process:
            self._process.kill()

    def _exchange(self, line: bytes) -> None:
        assert self._process.stdin and self._process.stdout  # noqa: PT018 - both are pipes
        self._process.stdin.write(line)
        self._process.stdout.readline()
