"""Finding sessions and their logs by id. No path ever comes from a request."""

import contextlib
import itertools
import shlex
from collections.abc import Callable, Mapping, Sequence

from agentloft.core.clock import moment_or_none
from agentloft.core.errors import InputError, NotFoundError
from agentloft.core.session_names import SessionNames
from agentloft.core.text import encodable, one_line, printable
from agentloft.core.transcripts import ListSessions, Session, SessionDetail, SessionList
from agentloft.core.user_messages import message
from agentloft.ledger import sessions as remembered
from agentloft.ledger.database import Database
from agentloft.ledger.folder_projects import project_at
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.short_ids import short_id
from agentloft.sources.copies import fullest
from agentloft.sources.logs import Log, UnreadableLogError
from agentloft.sources.source import Source
from agentloft.sources.usage import OPENING_LINES
from agentloft.transcripts.transcript import Transcript

MOST_SUBAGENTS = 500
# The logs in each file that has been looked at. One database can hold thousands.
LogsByFile = dict[str, dict[str, Log]]


class SessionFinder:
    def __init__(
        self, sources: Mapping[str, Source], ledger: Callable[[], Ledger], live_log: Callable[[str], Log | None]
    ) -> None:
        """`ledger` is called when it is first needed. `live_log` knows logs that the ledger may not yet."""
        self.sources = sources
        self._open_ledger = ledger
        self._live_log = live_log
        self._opened: Ledger | None = None

    @property
    def database(self) -> Database:
        return self._ledger.database

    @property
    def _ledger(self) -> Ledger:
        if self._opened is None or self._opened.database.is_replaced():
            self.close()
            self._opened = self._open_ledger()
        return self._opened

    def close(self) -> None:
        if self._opened:
            self._opened.database.close()
            self._opened = None

    def listing(self, query: ListSessions) -> SessionList:
        below = parse_place(query.cursor) if query.cursor else None
        places = remembered.latest_started(self.database, query.source, query.project, below, query.limit + 1)
        shown = places[: query.limit]
        cursor = spell_place(shown[-1]) if len(places) > len(shown) else None
        sessions = self.sessions([session_id for _, session_id in shown])
        # Copies of a log may differ in their start. The gateway makes cursors from the one that the list is sorted by.
        starts = {session_id: at for at, session_id in shown}
        for session in sessions:
            session.started_at = moment_or_none(starts[session.id] / 1000 or None)
        return SessionList(sessions, cursor, *remembered.sources_and_projects(self.database))

    def sessions(self, ids: Sequence[str]) -> list[Session]:
        sessions = remembered.sessions_by_id(self.database, ids)
        given = SessionNames(self._ledger.paths)
        titles = {name: source.titles() for name, source in self.sources.items()}
        for session in sessions:
            own_title = titles.get(session.source, {}).get(session.id.partition(":")[2])
            session.title = given.get(session.id) or own_title or session.title
        return sessions

    def describe(self, session_id: str) -> SessionDetail:
        log = self.log(session_id)
        known = self.sessions([session_id])
        if not known and log is None:
            raise unknown_session(session_id)
        session = known[0] if known or log is None else self._glance_at(log)
        subagents = self.sessions(remembered.children_of(self.database, session_id)[-MOST_SUBAGENTS:])
        if log is None:
            return SessionDetail(session, subagents, None, None)
        return SessionDetail(session, subagents, encodable(log.path), self._resume_command(log, session.folder))

    def transcript(self, session_id: str) -> Transcript:
        log = self.existing_log(session_id)
        return Transcript(self.sources[log.source], log)

    def existing_log(self, session_id: str, logs_by_file: LogsByFile | None = None) -> Log:
        """Without one, the error says whether it is deleted or unknown."""
        log = self.log(session_id, logs_by_file)
        if log is None and self.remembers(session_id):
            raise NotFoundError(
                message("session.logDeleted", "This session's log has been deleted. Only its cost is left.")
            )
        if log is None:
            raise unknown_session(session_id)
        return log

    def folder_of(self, log: Log) -> str | None:
        known = self.sessions([log.id])
        return (known[0] if known else self._glance_at(log)).folder

    def remembers(self, session_id: str) -> bool:
        return bool(remembered.locations_of(self.database, session_id))

    def log(self, session_id: str, logs_by_file: LogsByFile | None = None) -> Log | None:
        """The log as it is now; of several copies, the live one or else the fullest."""
        source_name, _, name = session_id.partition(":")
        source = self.sources.get(source_name)
        if source is None:
            return None
        logs_by_file = {} if logs_by_file is None else logs_by_file

        def logs_in(paths: list[str]) -> list[Log]:
            for path in paths:
                if path not in logs_by_file:
                    logs_by_file[path] = {log.name: log for log in source.logs_at(path)}
            return [logs_by_file[path][name] for path in paths if name in logs_by_file[path]]

        live = self._live_log(session_id)
        paths = [each.removesuffix(f"#{name}") for each in remembered.locations_of(self.database, session_id)]
        if any("\ufffd" in path for path in paths):  # the ledger cannot spell a path that is not UTF-8
            paths = [path for path in source.log_files() if encodable(path) in paths]
        copies = logs_in([live.path] if live else []) or logs_in(paths)
        return fullest(source, copies) if copies else None

    def subagent_id(self, parent: Log, child: str) -> str:
        """A parent may know its subagent by an alias."""
        plain = f"{parent.source}:{child}"
        if parent.alias and not self.remembers(plain):
            logs_by_file: LogsByFile = {}
            for each in remembered.children_of(self.database, parent.id):
                with contextlib.suppress(UnreadableLogError):
                    if (log := self.log(each, logs_by_file)) and log.alias == child:
                        return each
        return plain

    def _glance_at(self, log: Log) -> Session:
        """What the ledger will soon say about a new log."""
        source = self.sources[log.source]
        reader = source.usage_reader(log, b"")
        with source.open(log) as store:
            for _, line in itertools.islice(store.forward(0), OPENING_LINES):
                reader.read(line)
        seen = reader.summary()
        title = source.titles().get(log.name) or seen.title
        times = moment_or_none(seen.started_at), moment_or_none(log.modified)
        short = short_id(log.name)
        project = project_at(self.database, seen.folder) if seen.folder else seen.thread.project
        return Session(log.id, short, log.source, seen.parent, title, project, seen.folder, *times)

    def _resume_command(self, log: Log, folder: str | None) -> str | None:
        words = self.sources[log.source].resume_command(log)
        if not words:
            return None
        command = f"cd {shlex.quote(folder)} && {shlex.join(words)}" if folder else shlex.join(words)
        # No quoting makes a control character safe to paste into a terminal.
        return command if printable(command) == command and "\n" not in command else None


def unknown_session(session_id: str) -> NotFoundError:
    return NotFoundError(
        message(
            "session.unknown",
            "There is no session {id!r}. `agentloft sessions` lists them.",
            id=one_line(session_id, 100),
        )
    )


def spell_place(place: remembered.Place) -> str:
    return f"{place[0]} {place[1]}"


def parse_place(cursor: str) -> remembered.Place:
    at, _, session_id = cursor.partition(" ")
    return whole_number(at), session_id


def whole_number(digits: str) -> int:
    if not (digits.isascii() and digits.isdigit() and len(digits) < 18):
        raise InputError("That cursor is not one that an answer gave. Ask again without it.")
    return int(digits)
