"""Checks of the agents' side: their folders, their formats, their live signals and our place in their settings."""

import os
from collections import Counter
from collections.abc import Iterator

from agentloft.cli.doctor.finding import Finding
from agentloft.core.files import is_folder
from agentloft.core.settings import Settings
from agentloft.core.sqlite_version import NEWER_SQLITE, outdated_sqlite
from agentloft.core.system.file_watches import FOLDER_LIMIT, folder_limit
from agentloft.core.system.paths import Paths
from agentloft.core.text import counted
from agentloft.ingest.listing import find_logs
from agentloft.sources.folders import Origin, configured_folders
from agentloft.sources.inspection import read_log
from agentloft.sources.logs import Log, UnreadableLogError
from agentloft.sources.processes import ProcessTable
from agentloft.sources.registry import load_sources
from agentloft.sources.signals import read_signals, remember_running_folders
from agentloft.sources.source import Source

# A format changes with an upgrade, so it shows first in the newest logs.
SAMPLED_LOGS = 10
SAMPLED_LINES = 2000
# A log that was only just opened has a few lines that say nothing.
LINES_BEFORE_SENSE = 10
GENEROUS_WATCH_LIMIT = 524288
ELSEWHERE = "If an agent keeps its files elsewhere, add that folder to [folders] in config.toml."
UNREADABLE = "Check that it is whole, and that your user has permission to read it."
ORIGINS: dict[Origin, str] = {
    "default": "the default",
    "variable": "from its variable",
    "setting": "from [folders]",
    "name": "found by its name",
    "agent": "seen in use",
}


def check_folders(_: Paths, settings: Settings) -> Iterator[Finding]:
    sources = load_sources()
    remember_running_folders(sources, settings)
    if not any(source.is_installed() for source in sources.values()):
        places = ", ".join(str(source.main_root()) for source in sources.values())
        yield Finding("folders", "note", f"No agent has a folder here. We looked for {places}.", ELSEWHERE)
    for source in sources.values():
        yield from _unusable_entries(source, settings)
        logs, problems = find_logs([source])
        for problem in problems:
            yield Finding("folders", "problem", problem.text, _fix_for_unreadable(problem.text))
        listing = source.finder.listing()
        counts = Counter(listing.holder(log.path) for log in logs)
        for folder in listing.folders:
            if not is_folder(folder.path):
                if folder.origin == "variable" and not _is_general(source.folder_variable):
                    yield Finding("folders", "note", f"{source.title} has no {folder.path}.", ELSEWHERE)
            elif listing.has_several or not problems:
                account = f" (account {folder.name}, {ORIGINS[folder.origin]})" if listing.has_several else ""
                text = f"{source.title} has {counted(counts[folder], 'log')} in {folder.path}{account}."
                yield Finding("folders", "ok", text)
        for loose in filter(is_folder, source.loose_log_folders()):
            inside = [log for log in logs if log.path.startswith(f"{os.path.realpath(loose)}/")]
            yield Finding("folders", "ok", f"{source.title} has {counted(len(inside), 'log')} in {loose}.")
        if counts[None] and source.nested_roots():
            text = f"{source.title} has {counted(counts[None], 'log')} in the folders of other programs."
            yield Finding("folders", "ok", text)


def _unusable_entries(source: Source, settings: Settings) -> Iterator[Finding]:
    roots = set(map(os.path.realpath, source.roots()))
    for path in configured_folders(source, settings):
        entry = f"[folders] names {path} for {source.title}"
        if not is_folder(path):
            yield Finding("folders", "problem", f"{entry}, but there is no such folder.", "Correct it in config.toml.")
        elif os.path.realpath(path) not in roots:
            near = next(filter(source.has_layout, (path / source.home_folder, path.parent)), None)
            fix = f"Name {near or f'the folder that is laid out like ~/{source.home_folder}'} instead."
            yield Finding("folders", "problem", f"{entry}, but it does not hold that agent's logs.", fix)


def check_formats(_: Paths, __: Settings) -> Iterator[Finding]:
    for source in _installed():
        newest = sorted(find_logs([source])[0], key=lambda log: -log.modified)[:SAMPLED_LOGS]
        doubts = [doubt for log in newest for doubt in _doubts(source, log)]
        yield from doubts
        if newest and not doubts:
            yield Finding("formats", "ok", f"{source.title}: read the newest {counted(len(newest), 'log')}.")


def _fix_for_unreadable(problem: str) -> str:
    return NEWER_SQLITE if (cause := outdated_sqlite()) and cause.text in problem else UNREADABLE


def check_signals(_: Paths, settings: Settings) -> Iterator[Finding]:
    if not settings.process_signals:
        fix = "`agentloft config unset process_signals` asks the agents' processes again."
        yield Finding("signals", "note", "Status is inferred from the logs alone.", fix)
        return
    sources = {source.name: source for source in _installed()}
    for presence in read_signals(sources, settings, ProcessTable()):
        source = sources[presence.source]
        if presence.note:
            fix = f"For exact status, upgrade {source.title} and agentloft, and run both as one user on one machine."
            yield Finding("signals", "note", f"{source.title}: {presence.note}", fix)
        elif not presence.complete:
            yield Finding("signals", "ok", f"{source.title} gives no signal, so its status is inferred from its logs.")
        else:
            why = f" Its status is inferred: {source.why_inferred}." if source.why_inferred else ""
            text = f"{source.title} has {counted(len(presence.claims), 'live session')}.{why}"
            yield Finding("signals", "ok", text)


def check_watch_limit(_: Paths, settings: Settings) -> Iterator[Finding]:
    if not settings.file_events:
        fix = "`agentloft config unset file_events` turns them on."
        yield Finding("watching", "note", "File events are off, so logs are polled.", fix)
    elif limit := folder_limit():
        roots = [folder for source in _installed() for folder in source.log_folders()]
        yield watch_finding(sum(1 for root in roots for _ in os.walk(root)), limit)


def watch_finding(folders: int, limit: int) -> Finding:
    text = f"The logs lie in {counted(folders, 'folder')}, and all your programs together may watch {limit:,}."
    # Editors and build tools draw on the same allowance.
    if folders <= limit / 2:
        return Finding("watching", "ok", text)
    fix = f"Raise the limit: sudo sysctl {FOLDER_LIMIT}={max(GENEROUS_WATCH_LIMIT, folders * 4)}"
    return Finding("watching", "problem" if folders > limit else "note", text, fix)


def check_registrations(_: Paths, settings: Settings) -> Iterator[Finding]:
    for source in _installed():
        if (registration := source.registration()) is None:
            continue
        check = registration.check(settings.machine_name)
        if check.state == "registered":
            yield Finding("mcp", "ok", f"{source.title} has our MCP server, in {check.file}.")
        elif check.state == "absent":
            fix = f"`agentloft install {source.name}` adds our MCP server to {check.file}."
            yield Finding("mcp", "note", f"{source.title} cannot ask what it has spent.", fix)
        else:
            yield Finding.of_error("mcp", check.problem)


def check_hooks(_: Paths, settings: Settings) -> Iterator[Finding]:
    for source in _installed() if settings.allow_answers else ():
        if (hook := source.hook()) is None:
            continue
        check = hook.check()
        if check.state == "registered":
            yield Finding("answers", "ok", f"{source.title} has our hook, in {check.file}.")
        elif check.state == "absent":
            fix = f"`agentloft install {source.name} --answers` adds our hook to {check.file}."
            yield Finding("answers", "note", f"{source.title} can be answered only in its terminal.", fix)
        else:
            yield Finding.of_error("answers", check.problem)


def _doubts(source: Source, log: Log) -> Iterator[Finding]:
    try:
        read = read_log(source, log, SAMPLED_LINES)
    except UnreadableLogError as error:
        yield Finding("formats", "problem", str(error), _fix_for_unreadable(str(error)))
        return
    place, look = log.location, f"`agentloft debug parser {log.path}` shows what is understood."
    if read.lines > LINES_BEFORE_SENSE and not read.events:
        yield Finding(
            "formats", "problem", f"{place} is in a format that we do not know.", f"Upgrade agentloft. {look}"
        )
        return
    # The calls of a subagent that shares its session's file may be counted with that session's.
    if read.replies > 1 and not read.calls and not (log.shared and log.parent):
        text = f"{place} has replies but no token counts that we know."
        yield Finding("formats", "problem", text, f"Upgrade agentloft. {look}")
    if read.broken_lines:
        yield Finding("formats", "note", f"Skipped {counted(read.broken_lines, 'broken line')} in {place}.", look)
    if read.unknown:
        text = f"Skipped records that we do not know in {place}: {', '.join(read.unknown)}."
        yield Finding("formats", "note", text, f"A newer agentloft may read them. {look}")


def _is_general(variable: str | None) -> bool:
    """Whether users set it for all programs, so that it is no sign of the agent."""
    return bool(variable and variable.startswith("XDG_"))


def _installed() -> list[Source]:
    return [source for source in load_sources().values() if source.is_installed()]
