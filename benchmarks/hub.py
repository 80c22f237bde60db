"""A large team's hub, over HTTP: how long its reports take, and how fast it records, on SQLite and on PostgreSQL.

python -m benchmarks.hub [--calls 10000000] [--days 365] [--keep FOLDER] [--only sqlite|postgres]
"""

import argparse
import contextlib
import random
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import msgspec
import psutil
from msgspec.structs import astuple

from agentloft.core.config import load_config
from agentloft.ledger.ledger import Ledger, open_ledger
from agentloft.ledger.push_format import MOST_CALLS, Push, PushedCall, PushedThread
from agentloft.ledger.revisions import latest_revision
from agentloft.ledger.shared_ledger import open_shared_ledger
from benchmarks.team_ledger import DAY, MODELS, fill, invented_call
from tests.support.loft import Loft
from tests.support.postgres import NoPostgresError, Postgres
from tests.support.waiting import eventually

MACHINES = 200
REPEATS = 5
RECORDING_SECONDS = 8
# The history ends with June 2026, so a kept ledger gives the same reports on any day.
END = 1782864000
# A zone whose days are not UTC's.
MONTH = {"since": "2026-06-01", "until": "2026-06-30", "timezone": "Asia/Kolkata"}
REPORTS = {
    "by day": {},
    "by day and model": {"split": "model"},
    "by model": {"by": "model"},
    "by project": {"by": "project"},
    "by machine": {"by": "machine"},
    "by day, one machine": {"agentId": "dev-7"},
    "by day and machine": {"split": "machine"},
    "by session": {"by": "session"},
}


class Hub:
    def __init__(self, loft: Loft) -> None:
        self.loft = loft
        loft.api.timeout = 120
        loft.run("cost-api")
        eventually(lambda: loft.api.get("/api/budgets").is_success, timeout=120)

    def processor_seconds(self) -> float:
        """Of cost-api and of any PostgreSQL, which are this process's only descendants."""
        seconds = 0.0
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                seconds += sum(process.cpu_times()[:4])
        return seconds

    def timed(self, action: Callable[[], object]) -> tuple[float, float]:
        processor, started = self.processor_seconds(), time.perf_counter()
        action()
        return time.perf_counter() - started, self.processor_seconds() - processor

    def get(self, route: str, parameters: dict[str, str]) -> bytes:
        return bytes(self.loft.api.get(route, params=parameters).raise_for_status().content)

    def push(self, body: bytes) -> None:
        self.loft.api.post("/api/push", content=body).raise_for_status()


def time_reports(hub: Hub) -> None:
    totals = msgspec.json.decode(hub.get("/api/stats/report", MONTH))["totals"]
    print(f"  A month of {totals['requestCount']:,} calls, median of {REPEATS} (processor time):")
    asked = {name: ("/api/stats/report", MONTH | parameters) for name, parameters in REPORTS.items()}
    for name, (route, parameters) in (asked | {"/metrics, of all time": ("/metrics", {})}).items():
        runs = [hub.timed(partial(hub.get, route, parameters)) for _ in range(REPEATS)]
        elapsed, processor = (statistics.median(each) * 1000 for each in zip(*runs, strict=True))
        print(f"    {name:<22}{elapsed:>7,.0f} ms ({processor:,.0f} ms)", flush=True)


def pushes(size: int) -> Iterator[bytes]:
    """Dated after the month, so that a kept ledger's reports stay as they are."""
    chance = random.Random()
    while True:
        machine, threads = chance.randrange(MACHINES), []
        for first in range(0, size, 50):
            start, model = (END + DAY + chance.randrange(30 * DAY)) * 1000, chance.choice(MODELS["claude"])
            calls = (invented_call(chance, start + number * 40_000, model) for number in range(min(50, size - first)))
            thread = f"m{machine}", "claude", "", str(uuid.uuid4()), "", "project-1"
            threads.append(PushedThread(*thread, [PushedCall(*astuple(call)) for call in calls]))
        yield msgspec.json.encode(
            Push(f"m{machine}", 0, size, f"m{machine}", {f"m{machine}": f"dev-{machine}"}, threads)
        )


def time_recording(hub: Hub) -> None:
    for name, size in ("catching up", MOST_CALLS), ("live", 5):
        elapsed = processor = count = 0.0
        for body in pushes(size):
            seconds = hub.timed(partial(hub.push, body))
            elapsed, processor, count = elapsed + seconds[0], processor + seconds[1], count + 1
            if elapsed > RECORDING_SECONDS:
                break
        print(
            f"  Recording, {name} ({size:,} calls a push): {count * size / elapsed:,.0f} calls and"
            f" {count / elapsed:,.1f} pushes a second ({processor / count * 1000:,.1f} ms of processor time a push)",
            flush=True,
        )


def measure(loft: Loft, ledger: Ledger, calls: int, days: int) -> None:
    with ledger:
        if not latest_revision(ledger.database):
            print("  Generating the ledger…", flush=True)
            if loft.env.get("AGENTLOFT_DATABASE_URL"):
                fill(ledger, calls, MACHINES, days, END)
                ledger.database.execute("VACUUM ANALYZE")  # as autovacuum would have done by now
                ledger.database.execute("CHECKPOINT")
            else:
                ledger.database.execute("PRAGMA cache_size = -1000000")
                fill(ledger, calls, MACHINES, days, END)
    hub = Hub(loft)
    time_reports(hub)
    time_recording(hub)


def on_sqlite(folder: Path, calls: int, days: int) -> None:
    with contextlib.closing(Loft(folder / "sqlite")) as loft:
        measure(loft, open_ledger(loft.paths, load_config(loft.paths).settings), calls, days)
        print(f"  Size: {loft.paths.ledger.stat().st_size / 1e9:.2f} GB")


def on_postgres(folder: Path, calls: int, days: int) -> None:
    with (
        contextlib.closing(Postgres(folder / "cluster", settings=())) as server,
        contextlib.closing(Loft(folder / "postgres")) as loft,
    ):
        url = loft.env["AGENTLOFT_DATABASE_URL"] = server.url("postgres")
        measure(loft, open_shared_ledger(loft.paths, load_config(loft.paths).settings, url), calls, days)


def main() -> None:
    databases = {"sqlite": on_sqlite, "postgres": on_postgres}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calls", type=int, default=10_000_000, help="how many the hub holds")
    parser.add_argument("--days", type=int, default=365, help="how many they are spread over")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to keep the ledgers between runs")
    parser.add_argument("--only", choices=databases)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # under root, PostgreSQL runs as another user
        folder = (flags.keep or Path(scratch)).absolute() / f"{flags.calls}-calls-{flags.days}-days"
        for name in [flags.only] if flags.only else databases:
            print(f"{name}: {flags.calls:,} calls from {MACHINES} machines over {flags.days} days", flush=True)
            folder.mkdir(parents=True, exist_ok=True)
            try:
                databases[name](folder, flags.calls, flags.days)
            except NoPostgresError:
                print("  Skipped: PostgreSQL is not installed.")


if __name__ == "__main__":
    main()
