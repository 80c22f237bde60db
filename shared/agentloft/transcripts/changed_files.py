"""The files that a session and its subagents have edited, and each file's diffs.

A query reads for a moment, and gives a cursor if there is more. What was found in each log is remembered.
"""

import contextlib
import time
from collections.abc import Iterator

from agentloft.core.clock import moment_or_none
from agentloft.core.edits import edit_title
from agentloft.core.transcripts import ChangedFiles, FileEdit, FileEdits, ListChanges, ReadChanges
from agentloft.ledger.sessions import children_of
from agentloft.sources.logs import Log, UnreadableLogError
from agentloft.transcripts.entries import part_of
from agentloft.transcripts.file_histories import Histories, histories_of, summary_of
from agentloft.transcripts.log_edits import Edit, LogEdits
from agentloft.transcripts.passages import Passage
from agentloft.transcripts.session_finder import LogsByFile, SessionFinder
from agentloft.transcripts.transcript import Transcript

STEP_SECONDS = 0.05
REMEMBERED_SESSIONS = 16
EDITS_PER_PAGE = 25
# In characters: of one diff, and of a page before its last diff.
LONGEST_DIFF = 64_000


class ChangeLists:
    """Answers the queries, and remembers the sessions that were last asked about."""

    def __init__(self) -> None:
        # The last asked about comes last.
        self._sessions: dict[str, _SessionEdits] = {}

    def list_files(self, finder: SessionFinder, query: ListChanges) -> ChangedFiles:
        session = self._session(query.id)
        if (cursor := session.read_on(finder, query.cursor)) is not None:
            return ChangedFiles(cursor=cursor)
        histories = session.histories()
        return ChangedFiles([summary_of(name, histories[name]) for name in sorted(histories)], session.missing_logs)

    def read_file(self, finder: SessionFinder, query: ReadChanges) -> FileEdits:
        session = self._session(query.id)
        if (cursor := session.read_on(finder, query.cursor)) is not None:
            return FileEdits(cursor=cursor)
        history = session.histories().get(query.path, [])
        return FileEdits(list(_with_diffs(finder, query.id, history[query.start : query.start + EDITS_PER_PAGE])))

    def _session(self, session_id: str) -> "_SessionEdits":
        self._sessions[session_id] = self._sessions.pop(session_id, _SessionEdits(session_id))
        if len(self._sessions) > REMEMBERED_SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        return self._sessions[session_id]


class _SessionEdits:
    def __init__(self, session_id: str) -> None:
        self._id = session_id
        self._folder = ""
        # By thread. None stands for a log that cannot be read.
        self._logs: dict[str, LogEdits | None] = {}
        # The last grouping, and what it was made from. Most new lines of a live session are not edits.
        self._histories: Histories = {}
        self._grouped: tuple[list[Edit], str] = [], ""

    @property
    def missing_logs(self) -> int:
        return sum(each is None for each in self._logs.values())

    def read_on(self, finder: SessionFinder, cursor: int) -> int | None:
        """A cursor counts the logs that are done. None is returned once all are."""
        deadline = time.monotonic() + STEP_SECONDS
        logs_by_file: LogsByFile = {}
        own_log = finder.existing_log(self._id, logs_by_file)
        # A cursor may outlive what was found, as when the service is started again.
        first = min(cursor, len(self._logs))
        for number, thread in enumerate(_threads(finder, self._id)[first:], first):
            if number > first and time.monotonic() > deadline:
                return number
            # Taken out, so that a reading that fails halfway leaves no half of a list.
            found, self._logs[thread] = self._logs.get(thread), None
            try:
                if log := finder.log(thread, logs_by_file):
                    found = self._logs[thread] = _read_on(finder, log, found, deadline)
                    if not found.read_as:
                        return number
            except UnreadableLogError:
                if thread == self._id:
                    raise
        self._folder = finder.folder_of(own_log) or ""
        return None

    def histories(self) -> Histories:
        edits = [edit for found in self._logs.values() if found for edit in found.edits]
        if self._grouped != (edits, self._folder):
            self._grouped, self._histories = (edits, self._folder), histories_of(edits, self._folder)
        return self._histories


def _threads(finder: SessionFinder, session_id: str) -> list[str]:
    """The session, and then its subagents at any depth."""
    threads = [session_id]
    for thread in threads:
        threads += [child for child in children_of(finder.database, thread) if child not in threads]
    return threads


def _read_on(finder: SessionFinder, log: Log, found: LogEdits | None, deadline: float) -> LogEdits:
    if found and found.read_as == log:
        return found
    began = time.monotonic()
    with Transcript(finder.sources[log.source], log) as transcript:
        if not (found and found.holds_for(transcript)):
            found = LogEdits()
        # A packed log is slow to open, which must not use up each step. So it is read for as long as that took.
        opening = min(time.monotonic() - began, 10 * STEP_SECONDS)
        found.read_on(transcript, max(deadline, time.monotonic() + opening))
    return found


def _with_diffs(finder: SessionFinder, session_id: str, edits: list[Edit]) -> Iterator[FileEdit]:
    """As many as one step has time and room for, and at least one."""
    threads = {edit.thread for edit in edits}
    subagents = {each.id: each.title or each.short_id for each in finder.sessions(list(threads - {session_id}))}
    with contextlib.ExitStack() as stack:
        transcripts = {thread: stack.enter_context(finder.transcript(thread)) for thread in threads}
        deadline, room = time.monotonic() + STEP_SECONDS, LONGEST_DIFF
        for edit in edits:
            diff = edit.diff_in(transcripts[edit.thread])
            passage = Passage("diff", diff, edit_title(edit.path, edit.moved_to), remarks=edit.remarks)
            part, at = part_of(passage, LONGEST_DIFF), moment_or_none(edit.at)
            yield FileEdit(edit.thread, edit.call_key, at, part, *edit.counts, subagents.get(edit.thread))
            room -= len(diff)
            if room < 0 or time.monotonic() > deadline:
                return
