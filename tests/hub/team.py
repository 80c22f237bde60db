"""Hubs and machines, each in a scratch HOME of its own."""

import contextlib
import os
import shutil
import time
from unittest import mock

from agentloft.core.config import change_settings, load_config
from agentloft.cost_api.team.push_client import own_outbox, push_all
from agentloft.cost_api.team.upstream import Upstream
from tests.support.loft import API_TOKEN, Loft
from tests.support.scratch_ledger import NOON, ScratchLedger, response
from tests.support.waiting import eventually

# A thousand output tokens of it cost half a cent.
HAIKU = "claude-haiku-4-5"


class Member(Loft):
    def __init__(self, home, prices):
        super().__init__(home)
        shutil.copytree(prices, self.paths.data, dirs_exist_ok=True)
        self.scratch = ScratchLedger(self.home)
        self.set(machine_name=self.home.name)

    def set(self, **settings):
        change_settings(self.paths, settings)

    def catch_up(self):
        with mock.patch.dict(os.environ, HOME=str(self.home)):
            assert self.scratch.catch_up() == []

    def ready(self):
        eventually(lambda: self.api.get("/api/budgets").is_success, timeout=60)
        return self


class Hub(Member):
    def start(self):
        self.process = self.run("cost-api")
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def report(self, by="machine", **parameters):
        answer = self.api.get("/api/stats/report", params={"by": by, **parameters})
        return answer.raise_for_status().json()

    def rows(self, by="machine", field="requestCount", **parameters):
        return {row["key"]: row[field] for row in self.report(by, **parameters)["rows"]}


class Machine(Member):
    def join(self, hub):
        self.set(upstream_url=hub.api_url, upstream_token=API_TOKEN)
        return self

    def work(self, numbers, output=1000, at=NOON, session=None, project="shop", model=HAIKU):
        """A call for each number. The same number is the same call, on any machine."""
        rows = (response(each, at + each, model, output_tokens=output) | {"cwd": f"/src/{project}"} for each in numbers)
        self.scratch.claude(session or self.home.name, *rows)
        self.catch_up()
        return self

    def work_now(self, numbers, **more):
        return self.work(numbers, at=time.time() - max(numbers), **more)

    def push(self):
        """What `agentloft push` does, without the time that a process takes to start."""
        settings = load_config(self.paths).settings
        with self.scratch.open() as ledger, Upstream(self.paths, settings) as hub, own_outbox(ledger) as outbox:
            return push_all(outbox, hub, self.paths)


class Team(contextlib.ExitStack):
    def __init__(self, folder, prices, new_database):
        super().__init__()
        self._folder, self._prices, self.new_database = folder, prices, new_database

    def machine(self, name, hub=None):
        machine = self._member(Machine, name)
        return machine.join(hub) if hub else machine

    def hub(self, name="hub", database_url=None):
        hub = self._member(Hub, name)
        hub.database_url = self.new_database() if database_url is None else database_url
        hub.set(database_url=hub.database_url)
        return hub

    def _member(self, kind, name):
        member = self.enter_context(contextlib.closing(kind(self._folder / name, self._prices)))
        self.callback(lambda: member.output_file.exists() and print(member.output()))
        return member
