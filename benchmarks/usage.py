"""Time `agentloft usage` on a synthetic history, beside ccusage if that is installed.

    python -m benchmarks.usage [--history FOLDER] [--mb 1000] [--runs 5] [--ccusage PROGRAM] [--from-disk]

The tools take turns, and the median counts. The logs are in the page cache, unless `--from-disk` drops them from it
before each run that reads them. A first report starts from no data folder at all. Memory is the peak PSS of all of a
tool's processes, sampled in a run that is not timed. A later status line is answered by the helper that the first one
left, whose memory and processor time it does not count.
"""

import argparse
import contextlib
import json
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from agentloft.core.status_line_socket import HELPER, ask
from agentloft.core.system.paths import Paths
from benchmarks.footprint import family_of, mebibytes_of
from benchmarks.history import ensure_history
from tests.support.loft import AGENTLOFT, end_status_helpers, status_helpers
from tests.support.page_cache import drop_from_page_cache
from tests.support.waiting import eventually

FIRST, LATER, CCUSAGE = "first usage", "later usage", "ccusage"
FIRST_LINE, LATER_LINE = "first statusline", "later statusline"
TRUE_NAMES = {
    "requestCount": "requests",
    "inputTokens": "input",
    "outputTokens": "output",
    "cacheReadTokens": "cache_read",
    "cacheWriteTokens": "cache_write",
}


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Race:
    def __init__(self, home: Path, data: Path, ccusage: str | None, *, from_disk: bool) -> None:
        self.home, self.data, self.from_disk = home, data, from_disk
        self.environment = {"HOME": str(home), "AGENTLOFT_HOME": str(data), "PATH": os.environ["PATH"], "TZ": "UTC"}
        self.commands = {CCUSAGE: [ccusage, "daily", "--json", "--offline"]} if ccusage else {}
        self.commands |= {name: [AGENTLOFT, "usage", "--json"] for name in (FIRST, LATER)}
        self.commands |= {name: [AGENTLOFT, "statusline"] for name in (FIRST_LINE, LATER_LINE)}

    def output(self, name: str) -> bytes:
        output, _ = (process := self._start(name, subprocess.PIPE)).communicate()
        if process.returncode:
            raise SystemExit(f"{name} failed.")
        return output

    def seconds(self, name: str) -> tuple[float, float]:
        """By the clock, and of processor time."""
        self.prepare(name)
        started, used = time.perf_counter(), processor_seconds()
        self.output(name)
        return time.perf_counter() - started, processor_seconds() - used

    def peak_mebibytes(self, name: str) -> float:
        self.prepare(name)
        process, peak = self._start(name, subprocess.DEVNULL), 0.0
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, mebibytes_of(family_of(process.pid)))
            time.sleep(0.02)
        return peak

    def prepare(self, name: str) -> None:
        if name == LATER_LINE:
            self.output(name)
            eventually(lambda: ask(Paths.under(self.data), HELPER, b"") is not None)
        else:
            end_status_helpers(self.data)
        if name == FIRST:
            shutil.rmtree(self.data, ignore_errors=True)
        if self.from_disk and name in (FIRST, CCUSAGE):
            drop_from_page_cache(self.home.rglob("*.jsonl"))

    def _start(self, name: str, output: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(self.commands[name], env=self.environment, stdin=subprocess.DEVNULL, stdout=output)


def check_totals(race: Race, truth: dict[str, int]) -> None:
    totals = json.loads(race.output(FIRST))["totals"]
    if wrong := {name: (totals[name], truth[true]) for name, true in TRUE_NAMES.items() if totals[name] != truth[true]}:
        raise SystemExit(f"The totals are wrong (found, true): {wrong}")
    print(f"{truth['bytes'] / 1e9:.2f} GB, {truth['requests']:,} calls: exact, ${totals['totalCost']:,.2f}")
    if CCUSAGE in race.commands:
        print(f"ccusage says ${json.loads(race.output(CCUSAGE))['totals']['totalCost']:,.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--history", type=Path, help="where to keep the history between runs")
    parser.add_argument("--mb", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--ccusage", default=shutil.which("ccusage"), help="its native binary, to leave Node out")
    parser.add_argument("--from-disk", action="store_true", help="as for logs that were written long ago; needs Linux")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = (arguments.history or Path(scratch, "home")).absolute()
        race = Race(home, Path(scratch, "data"), arguments.ccusage, from_disk=arguments.from_disk)
        check_totals(race, ensure_history(home, arguments.mb))
        rounds = [{name: race.seconds(name) for name in race.commands} for _ in range(arguments.runs)]
        medians = {name: statistics.median(each[name][0] for each in rounds) for name in race.commands}
        for name, seconds in medians.items():
            share = f"  {seconds / medians[CCUSAGE]:.3f} of ccusage's time" if CCUSAGE in medians else ""
            used = statistics.median(each[name][1] for each in rounds)
            print(f"{name:<16} {seconds:7.3f} s {used:6.2f} CPU s {race.peak_mebibytes(name):6.0f} MiB{share}")
        print(f"The status line's helper: {mebibytes_of(status_helpers(race.data)):.0f} MiB")
        end_status_helpers(race.data)


if __name__ == "__main__":
    main()
