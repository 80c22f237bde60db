"""A process that looks like an agent's in the process table, and does nothing but hold files open and have children."""

import json
import subprocess
import sys
from pathlib import Path

from agentloft.core.files import write_atomically
from agentloft.core.system.processes import start_ticks

# It ends when its input closes, so it never outlives whoever started it.
SCRIPT = b"""import json, sys
from subprocess import DEVNULL, PIPE, Popen
held, children = [], {}
print(flush=True)
for verb, name, words in map(json.loads, sys.stdin):
    if verb == "hold":
        held.append(open(name, "ab"))
    elif verb == "start":
        children[name] = Popen(words, stdin=PIPE, stdout=DEVNULL, start_new_session=True)
    elif child := children.pop(name, None):
        child.kill()
        child.communicate()
    print(flush=True)
"""
# A shell that waits for its input to close. The words after these are only shown, and never run.
IDLE_SHELL = ("sh", "-c", "read _")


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
        self._tell("hold", str(path))

    def start_child(self, name: str, *command: str) -> None:
        self._tell("start", name, *command)

    def end_child(self, name: str) -> None:
        self._tell("end", name)

    def end(self) -> None:
        with self._process:
            self._process.kill()

    def _tell(self, verb: str, name: str, *words: str) -> None:
        self._exchange(json.dumps([verb, name, words]).encode() + b"\n")

    def _exchange(self, line: bytes) -> None:
        assert self._process.stdin and self._process.stdout  # noqa: PT018 - both are pipes
        self._process.stdin.write(line)
        self._process.stdout.readline()
