"""From a line appended to a log to its event on the stream, with 20 live agents."""

import contextlib
import random
import statistics
import tempfile
import time

from tests.support.cast import Cast
from tests.support.loft import Loft
from tests.support.waiting import eventually


def measure(loft: Loft, agents: int = 20, appends: int = 500) -> list[float]:
    """Seconds for each append, on a running `loft`. The time includes writing the line and parsing the event."""
    chance = random.Random(1)
    with contextlib.closing(Cast(loft.home)) as cast:
        live = [cast(("claude", "codex")[number % 2], f"/projects/p{number}").appear() for number in range(agents)]
        for agent in live:
            agent.prompt("Go")
        eventually(
            lambda: (
                {agent.id for agent in live} <= {each["id"] for each in loft.agents() if each["status"] == "working"}
            )
        )
        seconds = []
        with loft.events() as events:
            for number in range(appends):
                agent, expected = chance.choice(live), f"Editing file{number}.py"
                started = time.perf_counter()
                call = agent.tool("edit", f"file{number}.py")
                next(
                    1
                    for name, data in events
                    if name == "agents" and expected in [each["currentTool"] for each in data]
                )
                seconds.append(time.perf_counter() - started)
                agent.result(call)
                time.sleep(chance.uniform(0.01, 0.06))
        return seconds


def spread(seconds: list[float]) -> str:
    median, p99 = statistics.median(seconds), statistics.quantiles(seconds, n=100, method="inclusive")[98]
    return f"median {median * 1000:.1f} ms, p99 {p99 * 1000:.1f} ms, over {len(seconds)} appends"


def main() -> None:
    with tempfile.TemporaryDirectory() as home, contextlib.closing(Loft(home)) as loft:
        loft.up()
        print(f"Append to event, 20 agents: {spread(measure(loft))}")


if __name__ == "__main__":
    main()
