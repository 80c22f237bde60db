"""A private PostgreSQL cluster, in a scratch folder and on a free loopback port."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.loft import free_port
from tests.support.waiting import eventually

# Debian and Homebrew keep the server's programs off the PATH.
USUAL_FOLDERS = "usr/lib/postgresql/*/bin", "opt/homebrew/opt/postgresql*/bin", "usr/local/opt/postgresql*/bin"
# The server refuses to run as root.
UNPRIVILEGED = "nobody"


class NoPostgresError(Exception):
    pass


def find_programs():
    folders = [str(folder) for pattern in USUAL_FOLDERS for folder in sorted(Path("/").glob(pattern), reverse=True)]
    for folder in [*os.environ["PATH"].split(os.pathsep), *folders]:
        if shutil.which("initdb", path=folder) and shutil.which("postgres", path=folder):
            return Path(folder)
    raise NoPostgresError("PostgreSQL is not installed (no initdb was found), so the hub is tested on SQLite only.")


class Postgres:
    """A folder that is given is kept, and used again. Anything else goes with `close`."""

    def __init__(self, folder=None, settings=("fsync=off",)):
        self._programs, self._settings = find_programs(), settings
        self._scratch = None if folder else tempfile.TemporaryDirectory(prefix="agentloft-postgres-")
        self.folder = Path(folder or self._scratch.name)
        self.folder.mkdir(exist_ok=True)
        self._as_user = {"cwd": self.folder, "env": {"LC_ALL": "C"}}
        if os.geteuid() == 0:
            user = pwd.getpwnam(UNPRIVILEGED)
            os.chown(self.folder, user.pw_uid, user.pw_gid)
            self._as_user |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        if not (self.folder / "data").exists():
            flags = ["--pgdata=data", "--username=agentloft", "--auth=trust", "--encoding=UTF8", "--no-sync"]
            subprocess.run([self._programs / "initdb", *flags], stdout=subprocess.DEVNULL, check=True, **self._as_user)
        self.port = free_port()
        self._numbers = itertools.count()
        self.start()

    def url(self, name):
        return f"postgresql://agentloft@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"hub{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        settings = ["listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=", *self._settings]
        with (self.folder / "log").open("ab") as log:
            command = [self._programs / "postgres", "-D", "data", *(f"--{each}" for each in settings)]
            self._server = subprocess.Popen(command, stdout=log, stderr=log, **self._as_user)
        eventually(self._answers, timeout=120)

    def stop(self):
        self._server.send_signal(signal.SIGINT)  # does not wait for clients
        self._server.wait(120)

    def close(self):
        self.stop()
        if self._scratch:
            self._scratch.cleanup()

    def _answers(self):
        if self._server.poll() is not None:
            raise RuntimeError(f"PostgreSQL ended:\n{(self.folder / 'log').read_text()}")
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True
