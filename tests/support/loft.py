"""agentloft as a user runs it, in a scratch HOME, on free loopback ports."""

import contextlib
import json
import os
import random
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import psutil

from agentloft.core.service_table import SERVICES
from agentloft.core.status_line_socket import HELPER
from agentloft.core.system.paths import Paths
from tests.support.waiting import eventually

AGENTLOFT = str(Path(sys.executable).with_name("agentloft"))
ALWAYS_RUNNING = [entry.name for entry in SERVICES if not entry.wanted_by]
UI_TOKEN = "ui-token-for-tests"
API_TOKEN = "api-token-for-tests"
MEMBER_TOKEN = "member-token-for-tests"


def free_port(kind=socket.SOCK_STREAM):
    """Below the ephemeral range, so that no outgoing connection takes it before the test binds it."""
    while True:
        port = random.SystemRandom().randrange(20000, 32000)
        with socket.socket(type=kind) as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def status_helpers(data):
    """The processes that `agentloft statusline` has left running for this data folder."""
    found = []
    for process in psutil.process_iter() if (data / "run" / f"{HELPER}.lock").exists() else ():
        with contextlib.suppress(psutil.Error):
            is_helper = process.cmdline()[-1:] == ["agentloft.cli.status_line_helper"]
            found += [process] if is_helper and process.environ().get("AGENTLOFT_HOME") == str(data) else []
    return found


def end_status_helpers(data):
    for helper in status_helpers(data):
        with contextlib.suppress(psutil.Error):
            helper.kill()
    eventually(lambda: not status_helpers(data))


class Loft:
    def __init__(self, home):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.paths = Paths.under(self.home / "loft")
        self.port, self.api_port, self.udp_port = free_port(), free_port(), free_port(socket.SOCK_DGRAM)
        self.url, self.api_url = f"http://127.0.0.1:{self.port}", f"http://127.0.0.1:{self.api_port}"
        self.sign_in_url = f"{self.url}/?token={UI_TOKEN}"
        self.env = {
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "AGENTLOFT_COMMAND": "agentloft",
            "AGENTLOFT_HOME": str(self.paths.data),
            "AGENTLOFT_PORT": str(self.port),
            "AGENTLOFT_API_PORT": str(self.api_port),
            "AGENTLOFT_UI_TOKEN": UI_TOKEN,
            "AGENTLOFT_TOKEN": API_TOKEN,
            "AGENTLOFT_MEMBER_TOKEN": MEMBER_TOKEN,
            "AGENTLOFT_BROADCAST_ADDRESS": "127.255.255.255",
        }
        self.paths.data.mkdir(exist_ok=True)
        self.paths.config.write_text(f'udp_port = {self.udp_port}\nmachine_name = "test-machine"\n')
        self.ui = self._client(self.url, UI_TOKEN)
        self.api = self._client(self.api_url, API_TOKEN)
        self.output_file = self.home / "output.txt"
        self.processes = []

    @staticmethod
    def _client(url, token):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=url, headers=headers, timeout=20, trust_env=False, verify=False)

    def move_ports_to_file(self):
        """A variable would keep them from being changed."""
        del self.env["AGENTLOFT_PORT"], self.env["AGENTLOFT_API_PORT"]
        self.paths.config.write_text(f"port = {self.port}\napi_port = {self.api_port}\n{self.paths.config.read_text()}")

    def cli(self, *arguments, stdin="", check=True):
        """Run a command to its end."""
        done = subprocess.run(
            [AGENTLOFT, *map(str, arguments)], env=self.env, input=stdin, capture_output=True, text=True, timeout=120
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def usage(self, *arguments):
        return json.loads(self.cli("usage", "--json", *arguments).stdout)

    def spawn(self, *command, **options):
        """Start any program in this HOME. It ends with the test."""
        with self.output_file.open("ab") as output:
            defaults = {"env": self.env, "stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen([*map(str, command)], **{**defaults, **options})
        self.processes.append(process)
        return process

    def run(self, service):
        return self.spawn(AGENTLOFT, "run", service)

    def up(self, *flags):
        process = self.spawn(AGENTLOFT, "up", "--no-browser", *flags)

        def ready():
            if process.poll() is not None:
                raise RuntimeError(f"`up` ended:\n{self.output()}")
            status = self.status()
            return status["sources"] and all(service["pid"] for service in status["services"])

        eventually(ready, timeout=60)
        return process

    def output(self):
        return self.output_file.read_text()

    def status(self):
        return self.ui.get("/api/status").raise_for_status().json()

    def pid_of(self, service):
        return next(each["pid"] for each in self.status()["services"] if each["name"] == service)

    def agents(self):
        return self.ui.get("/api/agent-activity").raise_for_status().json()["agents"]

    def agent(self, **expected):
        """Wait for an agent with these fields."""

        def find():
            agents = self.agents()
            matching = [agent for agent in agents if expected.items() <= agent.items()]
            assert matching, f"No agent with {expected} among {agents}"
            return matching[0]

        return eventually(find)

    @contextlib.contextmanager
    def events(self):
        """The event stream, as an iterator of (name, data)."""

        def parse(lines):
            name = None
            for line in lines:
                if line.startswith("event:"):
                    name = line[6:].strip()
                elif line.startswith("data:"):
                    yield name, json.loads(line[5:])

        with self.ui.stream("GET", "/api/events") as response:
            yield parse(response.raise_for_status().iter_lines())

    def close(self):
        family = []
        for process in self.processes:
            if process.poll() is None:
                with contextlib.suppress(psutil.Error):
                    family += psutil.Process(process.pid).children(recursive=True)
                process.terminate()
        for process in self.processes:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()
        for child in family:
            with contextlib.suppress(psutil.Error):
                child.kill()
        end_status_helpers(self.paths.data)
        self.ui.close()
        self.api.close()
