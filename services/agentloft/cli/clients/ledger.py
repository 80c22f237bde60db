"""The ledger for a command, caught up with the logs. No service needs to run, and any may."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from typing import cast

from agentloft.cli.clients.head_start import listed_files
from agentloft.cli.output.terminal import warn
from agentloft.core.config import load_config
from agentloft.core.system.paths import Paths
from agentloft.core.text import counted
from agentloft.core.user_messages import Message
from agentloft.ingest.changed_logs import find_changed_logs
from agentloft.ingest.listing import distinct, find_logs
from agentloft.ledger.automatic_backups import back_up_if_due, lost_ledger_notice
from agentloft.ledger.cursors import broken_lines
from agentloft.ledger.database import SqliteDatabase
from agentloft.ledger.ledger import Ledger, open_ledger
from agentloft.sources.logs import Log
from agentloft.sources.registry import load_sources, unknown_sources
from agentloft.sources.signals import remember_running_folders
from agentloft.sources.source import Source
from agentloft.sources.stores import BROKEN_LINE_CAUSES

MOST_PROBLEMS_SHOWN = 5


@contextlib.contextmanager
def fresh_ledger(take_listing: Callable[[list[Log]], object] | None = None) -> Iterator[Ledger]:
    """`take_listing` is told every log that there is."""
    paths, sources = Paths.from_environment(), load_sources()
    config = load_config(paths)
    remember_running_folders(sources, config.settings)
    with open_ledger(paths, config.settings) as ledger:
        ledger.prices.catalogs.prepare()
        if take_listing:
            logs, problems = find_logs(sources.values())
            take_listing(logs)
        else:
            logs, problems = find_changed_logs(ledger, sources.values(), listed_files)
        if logs:
            problems += _read(ledger, sources, logs)
        ledger.prices.catalogs.finish()
        mistakes = *config.warnings, *unknown_sources(config.settings)
        for warning in filter(None, (*mistakes, lost_ledger_notice(paths.ledger), *problems[:MOST_PROBLEMS_SHOWN])):
            warn(warning)
        if problems:
            more = len(problems) - MOST_PROBLEMS_SHOWN
            warn(
                f"{f'{more:,} more logs have such trouble. ' if more > 0 else ''}Calls may be missing from the totals."
            )
        # The command may go on for long, as `tail` does.
        ledger.database.checkpoint()
        yield ledger
        if problem := back_up_if_due(cast(SqliteDatabase, ledger.database), time.time()):
            warn(problem)


def _read(ledger: Ledger, sources: Mapping[str, Source], logs: list[Log]) -> list[Message]:
    """Returns the problems. While agentloft runs there is seldom anything to read, and so no need of this import."""
    from agentloft.ingest.catch_up import catch_up, is_bulk, unread

    if not (jobs := unread(ledger, sources, logs)):
        return []
    broken_before = broken_lines(ledger.database)
    with _progress_bar() if is_bulk(jobs) and sys.stderr.isatty() else contextlib.nullcontext() as progress:
        problems = distinct(catch_up(ledger, sources, jobs, progress).values())
    # Said once, since a torn line stays in its log for good.
    for location, count in broken_lines(ledger.database).items():
        if (new := count - broken_before.get(location, 0)) > 0:
            problems.append(Message(f"Skipped {counted(new, 'broken line')} in {location} ({BROKEN_LINE_CAUSES})."))
    return problems


@contextlib.contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    from rich import progress
    from rich.console import Console

    columns = progress.TextColumn("Reading logs"), progress.BarColumn(), progress.DownloadColumn()
    # Reading forks, so the bar must not have a thread to redraw it.
    with progress.Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
        task, drawn = bar.add_task("", total=None), -1

        def advance(done: int, total: int) -> None:
            nonlocal drawn
            if (percent := done * 100 // total) != drawn:
                drawn = percent
                bar.update(task, completed=done, total=total, refresh=True)

        yield advance
