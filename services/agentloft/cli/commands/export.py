"""`agentloft export`: a session as Markdown."""

import contextlib
import sys
from collections.abc import Iterator

from agentloft.cli.clients.ledger import fresh_ledger
from agentloft.cli.clients.logs import followed_logs, log_named
from agentloft.cli.clients.remotes import remote_address, remote_name
from agentloft.cli.report_options import SessionName
from agentloft.core.config import load_config
from agentloft.core.remotes import split_id
from agentloft.core.system.paths import Paths
from agentloft.live.log_index import LogIndex
from agentloft.sources.registry import load_sources
from agentloft.transcripts.export import whole_export
from agentloft.transcripts.session_finder import SessionFinder


def command(session: SessionName = None) -> None:
    """Print a whole session as Markdown. To save it, add: > session.md"""
    remote, own_id = split_id(session or "")
    # A Markdown file is UTF-8, whatever the terminal's encoding.
    sys.stdout.buffer.writelines(map(str.encode, _remote_export(remote, own_id) if remote else _own_export(session)))
    sys.stdout.flush()


def _own_export(session: str | None) -> Iterator[str]:
    logs = LogIndex(load_sources())
    with fresh_ledger(logs.take_listing) as ledger:
        log = next(filter(None, followed_logs(logs, waits=False))) if session is None else log_named(logs, session)
        yield from whole_export(SessionFinder(logs.sources, lambda: ledger, logs.logs.get), log.id)


def _remote_export(typed_name: str, wanted: str) -> Iterator[str]:
    from agentloft.cli.clients.remote_transcript import RemoteTranscripts

    paths = Paths.from_environment()
    remotes = load_config(paths).settings.remotes
    name = remote_name(typed_name, remotes)
    with (
        remote_address(paths, name, remotes[name]) as address,
        contextlib.closing(RemoteTranscripts(name, address)) as transcripts,
    ):
        yield from transcripts.export(transcripts.find(wanted))
