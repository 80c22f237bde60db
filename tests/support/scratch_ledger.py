"""A ledger in a scratch HOME, and the smallest log lines that fill it."""

import json
import shutil
from datetime import UTC
from pathlib import Path

from msgspec.structs import replace

from agentloft.core.clock import moment, parse_time
from agentloft.core.config import load_config
from agentloft.core.spending import Filters
from agentloft.core.system.paths import Paths
from agentloft.ingest.catch_up import catch_up, unread
from agentloft.ingest.listing import find_logs
from agentloft.ledger.clients import load_clients
from agentloft.ledger.filters import find_scope
from agentloft.ledger.ledger import open_ledger
from agentloft.ledger.periods import Span
from agentloft.ledger.reports import report
from agentloft.sources import batches, stores
from agentloft.sources.registry import load_sources

DATA = Path(__file__).parents[1] / "data"
# A Wednesday.
NOON = parse_time("2026-06-10T12:00:00Z")
ALL_TIME = Span()
# A million output tokens of this model cost $15.
SONNET = "claude-sonnet-4-6"


class ScratchLedger:
    """Shares its folders with the `loft` fixture. Every look opens the ledger anew, as a restart would."""

    def __init__(self, home):
        self.home = home
        self.paths = Paths.under(home / "loft")
        self.calls = 0

    def open(self):
        return open_ledger(self.paths, load_config(self.paths).settings)

    def catch_up(self, order=list):
        sources = load_sources()
        with self.open() as ledger:
            logs, problems = find_logs(sources.values())
            problems += catch_up(ledger, sources, order(unread(ledger, sources, logs))).values()
            return [problem.text for problem in problems]

    def report(self, by="day", zone=UTC, split=None, span=ALL_TIME, **filters):
        assert self.catch_up() == []
        with self.open() as ledger:
            clients = load_clients(ledger.database, load_config(self.paths).settings.clients)
            scope = find_scope(ledger.database, load_sources(), filters_of(**filters), clients)
            return report(ledger.database, replace(scope, span=span), by, zone, split)

    def rows(self, by, field="total_cost", **more):
        return {row.key: getattr(row, field) for row in self.report(by, **more).rows}

    def copy_in(self, folder):
        shutil.copytree(folder / "home", self.home, dirs_exist_ok=True, copy_function=shutil.copyfile)
        return json.loads((folder / "expected.json").read_text())

    def configure(self, text):
        self.paths.data.mkdir(exist_ok=True)
        with self.paths.config.open("a") as config:
            config.write(text + "\n")

    def append(self, path, *records):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a") as log:
            log.writelines(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
        return file

    def claude(self, name, *records):
        return self.append(f".claude/projects/p/{name}.jsonl", *records)

    def codex(self, name, *records):
        return self.append(f".codex/sessions/2026/06/10/rollout-2026-06-10T12-00-00-{name}.jsonl", *records)

    def spend(self, dollars, at=NOON, session="one", project="shop", model="claude-haiku-4-5"):
        """One call, of $5 a million output tokens."""
        self.calls += 1
        row = response(self.calls, at, model, output_tokens=round(dollars * 200_000))
        return self.claude(session, row | {"cwd": f"/home/dev/{project}"})


def filters_of(**given):
    return Filters(**{name: [value] if isinstance(value, str) else value for name, value in given.items()})


def response(number, at=NOON, model=SONNET, stop="end_turn", **usage):
    message = {"id": f"msg_{number:024}", "role": "assistant", "model": model, "stop_reason": stop, "usage": usage}
    return {"type": "assistant", "message": message, "requestId": f"req_{number}", "timestamp": moment(at).isoformat()}


def rollout(kind, at=NOON, **payload):
    return {"timestamp": moment(at).isoformat(), "type": kind, "payload": payload}


def token_count(running, last, at=NOON, **more):
    total, call = ({"input_tokens": pair[0], "output_tokens": pair[1]} for pair in (running, last))
    return rollout(
        "event_msg", at, type="token_count", info={"total_token_usage": total, "last_token_usage": call}, **more
    )


def read_in_batches_of(patch, size):
    """In bytes. A batch holds at least one line."""
    patch.setattr(stores, "CHUNK", size)
    patch.setattr(batches, "BYTES_PER_BATCH", 1)


def tokens_of(usage):
    """In the words of `expected.json`."""
    return {
        "input": usage.input_tokens,
        "output": usage.output_tokens,
        "cache_read": usage.cache_read_tokens,
        "cache_write": usage.cache_write_tokens,
    }


def logged_tokens_of(usage):
    return {kind: count - tokens_of(usage.unlogged)[kind] for kind, count in tokens_of(usage).items()}
