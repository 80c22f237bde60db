"""How long the cost API takes to report all of a 1 GB history, for each grouping.

python -m benchmarks.groupings [--history FOLDER]
"""

import contextlib
import statistics
import tempfile
import time
from pathlib import Path

from agentloft.core.config import change_settings
from agentloft.ledger.groupings import GROUPINGS
from benchmarks.options import history_from_arguments
from tests.support.loft import Loft

REPEATS = 15
CLIENTS = {"Acme": ["project1*"], "Globex": ["project2*", "/home/dev/project3"], "Initech": ["project5", "project7"]}
QUESTIONS = (
    *(f"by={grouping}" for grouping in GROUPINGS),
    *("by=month&split=client", "by=client&split=project", "by=client&split=branch", "by=day&split=branch"),
    "by=project&split=branch&client=Acme&since=2026-10&until=2026-10",
)


def measure(loft: Loft, question: str, calls: int) -> None:
    seconds = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        answer = loft.api.get(f"/api/stats/report?{question}").raise_for_status()
        seconds.append(time.perf_counter() - started)
    rows = [part for row in answer.json()["rows"] for part in row["rows"] or [row]]
    if "client=" not in question and sum(row["requestCount"] for row in rows) != calls:
        raise SystemExit(f"The rows of {question} do not add up to {calls:,} calls.")
    median, slowest = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"{median:5.0f} ms, slowest {slowest:4.0f} ms {len(rows):>6,} rows  {question}")


def main() -> None:
    with (
        history_from_arguments(__doc__) as (home, truth),
        tempfile.TemporaryDirectory() as scratch,
        contextlib.closing(Loft(Path(scratch))) as loft,
    ):
        loft.env["HOME"] = str(home)
        change_settings(loft.paths, {"clients": CLIENTS})
        loft.usage()
        loft.up()
        for question in QUESTIONS:
            measure(loft, question, truth["requests"])


if __name__ == "__main__":
    main()
