"""What the watcher sees."""

import time

from agentloft.core.presence import Claim, Presence
from agentloft.core.settings import Settings
from agentloft.core.text import counted, one_line
from agentloft.ingest.listing import find_logs
from agentloft.sources.processes import ProcessTable
from agentloft.sources.registry import load_sources
from agentloft.sources.signals import read_signals
from agentloft.sources.source import Source

NEWEST_LOGS = 5


def show_sources(settings: Settings) -> None:
    sources = load_sources()
    for presence in read_signals(sources, settings, ProcessTable()):
        source = sources[presence.source]
        print(source.title)
        for label, text in *_files(source), *_signals(presence):
            print(f"  {label:<9}{one_line(text, 1000)}")


def _files(source: Source) -> list[tuple[str, str]]:
    logs, problems = find_logs([source])
    folders = [*source.log_folders(), *source.signal_folders()]
    newest = sorted(logs, key=lambda log: -log.modified)[:NEWEST_LOGS]
    return [
        *(("folder", f"{folder}{'' if folder.is_dir() else ' (missing)'}") for folder in folders),
        *(("problem", problem.text) for problem in problems),
        ("found", counted(len(logs), "log")),
        *(("log", f"{time.strftime('%F %T', time.localtime(log.modified))} {log.location}") for log in newest),
    ]


def _signals(presence: Presence) -> list[tuple[str, str]]:
    trust = "A session that is not listed here is gone." if presence.complete else "Status is inferred from the logs."
    return [
        *(
            ("daemon" if each.daemon else "process", f"pid {each.pid} in {each.folder or 'an unknown folder'}")
            for each in presence.processes
        ),
        *(("session", _claim(claim)) for claim in presence.claims),
        *(("session", f"{session} cannot be verified") for session in presence.unverified),
        ("signal", f"{presence.note or ''} {trust}"),
    ]


def _claim(claim: Claim) -> str:
    reason = f" ({claim.reason})" if claim.reason else ""
    return f"{claim.session_id} is {claim.state or 'alive'}{reason}, held by pid {claim.pid}"
