"""The process that plays the demo. `launch` starts it in the scratch home."""

import contextlib
import signal
import socket
import time
from collections.abc import Iterator
from pathlib import Path

from agentloft.cli.demo.history import write_history
from agentloft.cli.demo.peer import heartbeats
from agentloft.cli.demo.scheduler import Scheduler
from agentloft.cli.demo.scripts import SESSIONS
from agentloft.cli.demo.spells import write_spells
from agentloft.core.clock import moment
from agentloft.core.config import load_config
from agentloft.core.installation import is_demo
from agentloft.core.plan_limits import remember_limits
from agentloft.core.spending import Budget, LimitWindow, PlanLimits
from agentloft.core.system.paths import Paths
from agentloft.core.system.spawning import end_with_parent
from agentloft.ledger.budgets import set_budget
from agentloft.ledger.ledger import open_ledger
from agentloft.sources.registry import SOURCE_TYPES

HOUR = 3600
BUDGETS = Budget("day", 60), Budget("month", 400), Budget("week", 100, project="storefront")


def play(home: Path, paths: Paths) -> None:
    settings = load_config(paths).settings
    write_spells(paths, write_history(home, time.time()))
    with open_ledger(paths, settings) as ledger:
        for budget in BUDGETS:
            set_budget(ledger.database, budget, sources=())
    with contextlib.closing(Scheduler(home, SESSIONS)) as scheduler, socket.socket(type=socket.SOCK_DGRAM) as sender:
        scheduler.catch_up()
        scheduler.start(heartbeats(sender, settings.udp_port))
        scheduler.start(_status_line_limits(paths))
        print("ready", flush=True)
        scheduler.run()


def _status_line_limits(paths: Paths) -> Iterator[float]:
    """What `agentloft statusline` would pass on. Other agents have theirs in their logs."""
    while True:
        next_hour = time.time() // HOUR * HOUR + HOUR
        windows = [
            LimitWindow(5 * 60, 46, moment(next_hour + 2 * HOUR)),
            LimitWindow(7 * 24 * 60, 31, moment(next_hour + 80 * HOUR)),
        ]
        for source in SOURCE_TYPES:
            if source.limits_from == "status_line":
                remember_limits(paths, PlanLimits(source.name, moment(time.time()), windows))
        yield 50


if __name__ == "__main__":
    if not is_demo():
        raise SystemExit("This writes pretend logs into HOME. Run `agentloft demo`, which gives it a scratch one.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        end_with_parent()
        play(Path.home(), Paths.from_environment())
