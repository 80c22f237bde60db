"""`agentloft tail`: a session's last words, and each new one as it is written."""

import contextlib
import functools
import itertools
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from agentloft.cli.clients.logs import followed_logs, list_logs, log_named
from agentloft.cli.clients.parser import REFRESH_SECONDS
from agentloft.cli.clients.remotes import remote_address, remote_name
from agentloft.cli.output.terminal import warn
from agentloft.cli.output.transcript import TranscriptPrinter
from agentloft.cli.report_options import SessionName
from agentloft.core.config import load_config
from agentloft.core.errors import NotFoundError, UnavailableError
from agentloft.core.remotes import remote_id, split_id
from agentloft.core.system.paths import Paths
from agentloft.core.system.time_zone import follow_time_zone
from agentloft.live.log_index import LogIndex
from agentloft.sources.logs import Log
from agentloft.sources.registry import load_sources
from agentloft.transcripts.transcript import Transcript

if TYPE_CHECKING:
    from agentloft.cli.clients.remote_transcript import RemoteTranscripts

ENTRIES_PER_READ = 500
REMOTE_REFRESH_SECONDS = 1.0
LONGEST_REMOTE_PAUSE = 8.0


def command(
    session: SessionName = None,
    entries: Annotated[int, typer.Option("--entries", "-n", min=0, help="How many earlier entries to show.")] = 20,
    follow: Annotated[bool, typer.Option(help="Go on printing until Ctrl-C.")] = True,
) -> None:
    """Print the end of a transcript, and follow it as it grows."""
    remote, own_id = split_id(session or "")
    if remote:
        with contextlib.suppress(KeyboardInterrupt):
            _tail_remote(remote, own_id, entries, follow)
        return
    index = LogIndex(load_sources())
    list_logs(index)
    logs = followed_logs(index, follow) if session is None else _chosen(index, session)
    reader: Reader | None = None
    with contextlib.suppress(KeyboardInterrupt):
        for log in logs if follow else itertools.islice(logs, 1):
            follow_time_zone()
            if log and (reader is None or reader.log.id != log.id):
                reader = Reader(index, log, entries)
            elif reader and not reader.read_on():
                if session is not None:
                    raise NotFoundError("The session's log has been deleted.")
                reader = None


class Reader:
    """Prints one log, from its last few entries on."""

    def __init__(self, index: LogIndex, log: Log, entries: int) -> None:
        self.log, self._index, self._entries = log, index, entries
        self._printer = TranscriptPrinter()
        self._printer.heading(log.id)
        with Transcript(index.sources[log.source], log) as transcript:
            self._begin(transcript)

    def read_on(self) -> bool:
        """False once the log is gone."""
        self._index.look(self.log.source, self.log.path)
        if self.log.id not in self._index.logs:
            list_logs(self._index)  # it may only have moved, as when it is archived
        log = self._index.logs.get(self.log.id)
        if log and log != self.log:
            self.log = log
            with Transcript(self._index.sources[log.source], log) as transcript:
                if self._end > transcript.end() or transcript.store.mark(self._end) != self._mark:
                    warn("The log was rewritten.")
                    self._begin(transcript)
                self._print_rest(transcript)
        return log is not None

    def _begin(self, transcript: Transcript) -> None:
        self._end = transcript.start_of_last(self._entries)
        self._print_rest(transcript)

    def _print_rest(self, transcript: Transcript) -> None:
        while (stretch := transcript.after(self._end, ENTRIES_PER_READ)).end > self._end:
            self._printer.items(stretch.items)
            self._end = stretch.end
        self._mark = transcript.store.mark(self._end)


def _tail_remote(typed_name: str, wanted: str, entries: int, follow: bool) -> None:
    from agentloft.cli.clients.remote_transcript import RemoteTranscripts

    paths = Paths.from_environment()
    remotes = load_config(paths).settings.remotes
    name = remote_name(typed_name, remotes)
    reader: RemoteReader | None = None
    pause = 0.0
    while True:
        try:
            # Asked anew after each loss, since a tunnel or a token may be another by then.
            with (
                remote_address(paths, name, remotes[name]) as address,
                contextlib.closing(RemoteTranscripts(name, address)) as transcripts,
            ):
                reader = reader or RemoteReader(transcripts, name, wanted, entries)
                reader.print_page(transcripts)
                while follow:
                    reader.turn_page(transcripts)
                    if pause:
                        warn(f"{name} is back.")
                    pause = 0
                    reader.print_page(transcripts)
                return
        except UnavailableError:
            if not (reader and follow):
                raise
            if not pause:
                warn(f"The link to {name} is lost. Waiting; Ctrl-C stops.")
            time.sleep(pause := min(2 * pause or REMOTE_REFRESH_SECONDS, LONGEST_REMOTE_PAUSE))


class RemoteReader:
    """Prints a remote's session. It keeps its place, so after a lost link nothing is missed or repeated."""

    def __init__(self, transcripts: "RemoteTranscripts", name: str, wanted: str, entries: int) -> None:
        self._session, self._entries = transcripts.find(wanted), entries
        self._page = transcripts.last_page(self._session, entries)
        self._printer = TranscriptPrinter()
        self._printer.heading(remote_id(name, self._session))

    def print_page(self, transcripts: "RemoteTranscripts") -> None:
        if self._page.deleted:
            raise NotFoundError("The session's log has been deleted.")
        while unprinted := self._page.entries:
            self._printer.entries(
                unprinted[:1],
                functools.partial(transcripts.text_of, self._session),
                functools.partial(transcripts.diffs_of, self._session),
            )
            del unprinted[0]

    def turn_page(self, transcripts: "RemoteTranscripts") -> None:
        time.sleep(0 if self._page.more else REMOTE_REFRESH_SECONDS)
        if (page := transcripts.page_after(self._session, self._page)).rewritten:
            page = transcripts.last_page(self._session, self._entries)
            warn("The log was rewritten.")
        self._page = page


def _chosen(index: LogIndex, wanted: str) -> Iterator[Log]:
    log = log_named(index, wanted)
    while True:
        yield log
        time.sleep(REFRESH_SECONDS)
