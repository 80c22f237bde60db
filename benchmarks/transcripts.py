"""How long transcripts and the sidebar take, over HTTP and in Chromium, with all services running.

    python -m benchmarks.transcripts

Each line gives the first try, and the median of several. The logs are in the system's file cache.
"""

import contextlib
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from agentloft.sources.claude.imitation import ClaudeImitation
from benchmarks.history import History
from tests.support.browser import chromium
from tests.support.loft import Loft

TRIES = 7
LONG_SESSION_BYTES = 200_000_000
MANY_SESSIONS = 10_000


def report(name: str, task: Callable[[], object], tries: int = TRIES) -> None:
    times = []
    for _ in range(tries):
        began = time.perf_counter()
        task()
        times.append(1000 * (time.perf_counter() - began))
    print(f"{name:<58}first {times[0]:>6,.0f} ms   median {statistics.median(times):>6,.0f} ms", flush=True)


@contextlib.contextmanager
def serving(home: Path) -> Iterator[Loft]:
    with contextlib.closing(Loft(home)) as loft:
        loft.cli("usage")  # the ledger is filled first, so that no import runs beside the measurements
        loft.up("--no-broadcast")
        yield loft


def ask(loft: Loft, path: str, **parameters: object) -> Any:
    return loft.ui.get(path, params=parameters).raise_for_status().json()


def report_in_browser(name: str, loft: Loft, route: str, selector: str) -> None:
    """From a click in a page that is already open until the element is there."""
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"{loft.sign_in_url}#/list")
        page.wait_for_selector('[data-connection="live"]')

        def open_route() -> None:
            page.evaluate("route => { location.hash = route }", route)
            page.wait_for_function("selector => document.querySelector(selector)", arg=selector)

        report(name, open_route, tries=1)


def long_session(home: Path) -> None:
    history = History(home, seed=1)
    name = history.id()
    log = home / ".claude" / "projects" / "-home-dev-shop" / f"{name}.jsonl"
    log.parent.mkdir(parents=True)
    with log.open("wb") as file:
        while file.tell() < LONG_SESSION_BYTES:
            history.save("part", history.claude(name, "/home/dev/shop", 1000, {"isSidechain": False}))
            file.write((home / "part").read_bytes())
    with serving(home) as loft:
        path = f"/api/sessions/claude:{name}/entries"
        report("200 MB session: the last page", lambda: ask(loft, path)["entries"][-1])
        middle = ask(loft, path, before=LONG_SESSION_BYTES // 2)["start"]
        report("200 MB session: a page in the middle", lambda: ask(loft, path, before=middle)["entries"][-1])
        report_in_browser("200 MB session: drawn in Chromium", loft, f"#/sessions/claude:{name}", ".entry")


def many_sessions(home: Path) -> None:
    now = time.time()
    for number in range(MANY_SESSIONS):
        clock = itertools.repeat(now - 3600 * (number + 1)).__next__
        agent = ClaudeImitation(home, f"/home/dev/project{number % 40}", clock=clock)
        agent.prompt(f"Task {number}")
        agent.reply("Done.")
    with serving(home) as loft:
        report("10,000 sessions: a page of the list", lambda: ask(loft, "/api/sessions")["sessions"][99])
        report("10,000 sessions: one session's details", lambda: ask(loft, f"/api/sessions/{agent.id}"))
        report_in_browser("10,000 sessions: the sidebar drawn in Chromium", loft, "#/sessions", ".session-link")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        long_session(Path(scratch) / "long")
        many_sessions(Path(scratch) / "many")


if __name__ == "__main__":
    main()
