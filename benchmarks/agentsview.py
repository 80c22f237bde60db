"""agentsview (`pip install agentsview`) on the same history: its first index, a later report, and its cost at rest.

python -m benchmarks.agentsview [--history FOLDER]
"""

import os
import shutil
import statistics
import subprocess
import tempfile
import time

from benchmarks.footprint import footprint_of
from benchmarks.options import history_from_arguments
from tests.support.loft import free_port

RUNS = 5
SETTLING_SECONDS = 30


def main() -> None:
    program = shutil.which("agentsview")
    if program is None:
        print("agentsview is not on the PATH, and is left out.")
        return
    with history_from_arguments(__doc__) as (history, _), tempfile.TemporaryDirectory() as data:
        environment = {
            "HOME": str(history),
            "PATH": os.environ["PATH"],
            "AGENTSVIEW_DATA_DIR": data,
            "AGENTSVIEW_TELEMETRY_ENABLED": "0",
            "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
        }

        def seconds(*arguments: str) -> float:
            started = time.perf_counter()
            subprocess.run([program, *arguments], env=environment, capture_output=True, check=True)
            return time.perf_counter() - started

        try:
            print(f"agentsview, first index: {seconds('sync'):.0f} s")
            later = [seconds("usage", "daily", "--all", "--json", "--offline") for _ in range(RUNS)]
            print(f"agentsview, a later report: {statistics.median(later):.2f} s")
        finally:
            # Its commands start a daemon of their own.
            subprocess.run([program, "daemon", "stop"], env=environment, capture_output=True, check=False)
        serve = [program, "serve", "--no-browser", "--no-update-check", "--port", str(free_port())]
        with subprocess.Popen(serve, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                time.sleep(SETTLING_SECONDS)
                print(f"agentsview, at rest: {footprint_of(server.pid)}")
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
