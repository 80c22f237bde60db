"""The search index: how long it takes to build, its size, and searches over HTTP with all services running.

    python -m benchmarks.search [--history FOLDER]

A search is timed until it has a page of hits, or has been through every log. The logs are in the system's file cache.
For another size than 1 GB, write the history first: python -m benchmarks.history FOLDER --mb 10000
"""

import functools
import tempfile
import time
from pathlib import Path

from agentloft.search.query import HITS_PER_ANSWER
from agentloft.sources.claude.imitation import ClaudeImitation
from benchmarks.options import history_from_arguments
from benchmarks.transcripts import ask, report, serving
from tests.support.loft import Loft
from tests.support.waiting import eventually

NEW_LINES = 15
# Each text, and whether the history holds it.
SEARCHES = {
    "a common word": ("return", True),
    "one letter": ("e", True),
    "one Chinese character": ("释", True),
    "two Chinese characters": ("注释", True),
    "part of a path": ("ject7/src/module13", True),
    "one command in a thousand": ("name512 src", True),
    "two letters that are not there": ("zq", False),
    "words that are not there": ("no such words", False),
    "a path that is nearly there": ("/home/dev/project77/src/module1.py", False),
    "the commonest word, 28 times": ("return " * 28, False),
}


def count_hits(loft: Loft, text: str) -> int:
    count, cursor = 0, ""
    while count < HITS_PER_ANSWER and cursor is not None:
        findings = ask(loft, "/api/search", q=text, cursor=cursor)
        count, cursor = count + sum(len(each["hits"]) for each in findings["found"]), findings["cursor"]
    return count


def expect(loft: Loft, text: str, is_there: bool) -> None:
    if bool(count_hits(loft, text)) != is_there:
        raise SystemExit(f"The search for {text!r} gave the wrong answer.")


def build(loft: Loft, log_bytes: int) -> None:
    began = time.perf_counter()
    report("The first search, for a common word", lambda: expect(loft, "return", True), tries=1)
    report("While it is built: words that are not there", lambda: expect(loft, "no such words", False), tries=1)
    eventually((loft.paths.data / "search.sqlite-seal").exists, timeout=3600)
    size = (loft.paths.data / "search.sqlite").stat().st_size
    seconds = time.perf_counter() - began
    print(f"Built in {seconds:.1f} s: {size / 1e6:,.0f} MB, {size / log_bytes:.1%} of {log_bytes / 1e9:.1f} GB")


def new_lines(loft: Loft) -> None:
    with ClaudeImitation(loft.home, "/home/dev/shop") as agent:
        texts = (f"brand new line {number}." for number in range(NEW_LINES))

        def write_and_find() -> None:
            agent.prompt(text := next(texts))
            eventually(lambda: count_hits(loft, text))

        report("From a new line until it is found", write_and_find, NEW_LINES)


def link(history: Path, home: Path) -> None:
    """New sessions then land in the scratch HOME, and not in a history that is kept."""
    for folder in (*history.glob(".claude/projects/*"), history / ".codex"):
        (place := home / folder.relative_to(history)).parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(folder)


def main() -> None:
    with history_from_arguments(__doc__) as (history, truth), tempfile.TemporaryDirectory() as scratch:
        link(history, Path(scratch))
        with serving(Path(scratch)) as loft:
            build(loft, truth["bytes"])
            for name, search in SEARCHES.items():
                report(f"Search for {name}", functools.partial(expect, loft, *search), tries=15)
            new_lines(loft)
            report("`agentloft search`", lambda: loft.cli("search", "no such words"))


if __name__ == "__main__":
    main()
