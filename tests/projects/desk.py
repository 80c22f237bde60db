"""Real repositories in a scratch HOME, and sessions that work in them."""

import os
import subprocess
from unittest import mock

from tests.support.scratch_ledger import NOON, response, rollout, token_count

GIT = "git -c user.name=dev -c user.email=dev@example.com -c init.defaultBranch=main -c protocol.file.allow=always"
SHELL = f"""
git() {{ command {GIT} "$@"; }}
repo() {{
    git init -q "$1" && git -C "$1" commit -q --allow-empty -m first
    if [ -n "$2" ]; then git -C "$1" remote add origin "$2"; fi
}}
worktree() {{ git -C "$1" worktree add -q --detach "$HOME/$2"; }}
"""


class Desk:
    """Session number n has 2**n input tokens, so that a sum tells which sessions it holds."""

    def __init__(self, scratch):
        self.scratch, self.home = scratch, scratch.home
        self.folders = []

    def run(self, script):
        environment = {"HOME": str(self.home), "PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        subprocess.run(["sh", "-ec", SHELL + script], cwd=self.home, env=environment, check=True)
        return self

    def work(self, *folders, at=NOON):
        for folder in folders:
            number = self._next(folder)
            row = response(number, at + number, input_tokens=2**number)
            self.scratch.claude(f"s{number}", row | {"cwd": str(self.home / folder)})
        return self

    def work_in_codex(self, folder, remote):
        number = self._next(folder)
        name, tokens = f"{number:08}-0000-4000-8000-000000000000", (2**number, 0)
        header = rollout("session_meta", id=name, cwd=str(self.home / folder), git={"repository_url": remote})
        self.scratch.codex(name, header, rollout("turn_context", model="gpt-5.5"), token_count(tokens, tokens))
        return self

    def rows(self, by="project", **scope):
        """For each row, the folders of its sessions."""
        with mock.patch.dict(os.environ, HOME=str(self.home)):
            rows = self.scratch.rows(by, "input_tokens", **scope)
        return {
            key: [folder for number, folder in enumerate(self.folders) if tokens >> number & 1]
            for key, tokens in rows.items()
        }

    def _next(self, folder):
        self.folders.append(folder)
        return len(self.folders) - 1
