"""The one flag that the benchmarks on a long history share."""

import argparse
import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.history import ensure_history


@contextlib.contextmanager
def history_from_arguments(description: str | None) -> Iterator[tuple[Path, dict[str, int]]]:
    """A HOME with 1 GB of logs, and their true totals."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--history", type=Path, help="where to keep the history between runs")
    kept = parser.parse_args().history
    with tempfile.TemporaryDirectory() as scratch:
        home = (kept or Path(scratch, "home")).absolute()
        yield home, ensure_history(home)
