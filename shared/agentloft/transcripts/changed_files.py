"""The files that a session and its subagents have edited.

A query reads for a moment, and gives a cursor if there is more. The edits found in each log are remembered, with the
place reached, so a log is read once and then only as it grows. Their lines are not kept, but read again when asked for.
"""

import contextlib
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from agentloft.core.clock import moment_or_none
from agentloft.core.edits import Remark, edit_title
from agentloft.core.text import spelt_out
from agentloft.core.transcripts import ChangedFile, ChangedFiles, FileEdit, FileEdits, ListChanges, ReadChanges
from agentloft.ledger.sessions import children_of
from agentloft.sources.diffs import LineCounts, diff_of, line_counts, remarks_on
from agentloft.sources.events import Edited, ToolCall
from agentloft.sources.logs import Log, UnreadableLogError
from agentloft.transcripts.edits import OpenCalls, Settled
from agentloft.transcripts.entries import part_of
from agentloft.transcripts.passages import Passage
from agentloft.transcripts.session_finder import LogsByFile, SessionFinder
from agentloft.transcripts.transcript import Transcript

STEP_SECONDS = 0.05
REMEMBERED_SESSIONS = 16
EDITS_PER_PAGE = 25
# In characters: of one diff, and of a page before its last diff.
LONGEST_DIFF = 64_000


class Edit(NamedTuple):
    thread: str
    at: float | None
    # The keys of its call and of the item that has its lines, and which of that one's changes it is.
    call_key: str
    key: str
    number: int
    # Equal for a copy in another log.
    identity: object
    path: str
    moved_to: str | None
    remarks: tuple[Remark, ...]
    counts: LineCounts


@dataclass
class LogEdits:
    edits: list[Edit] = field(default_factory=list)
    calls: OpenCalls = field(default_factory=OpenCalls)
    end: int = 0
    mark: str = ""
    folder: str | None = None
    # The log as it was when it was last read to its end.
    read_as: Log | None = None

    def read_on(self, transcript: Transcript, deadline: float) -> None:
        transcript.folder = self.folder or transcript.folder
        self.read_as = None
        for self.end, _, settled in self.calls.read(transcript, self.end):  # noqa: B020 - `read` has its own copy
            for each in settled:
                self.edits += _edits_in(each, transcript)
            if time.monotonic() > deadline:
                break
        else:
            self.read_as = transcript.log
        self.mark, self.folder = transcript.store.mark(self.end), transcript.folder

    def holds_for(self, transcript: Transcript) -> bool:
        return self.end <= transcript.store.end() and transcript.store.mark(self.end) == self.mark


class ChangeLists:
    def __init__(self) -> None:
        # By session, the last asked for last, and then by thread. None stands for a log that cannot be read.
        self._sessions: dict[str, dict[str, LogEdits | None]] = {}
        # The last grouping, and what it was made from. Most new lines of a live session are not edits.
        self._grouped: tuple[object, dict[str, list[Edit]]] = None, {}

    def list_files(self, finder: SessionFinder, query: ListChanges) -> ChangedFiles:
        if (cursor := self._read_on(finder, query.id, query.cursor)) is not None:
            return ChangedFiles(cursor=cursor)
        files = self._files(query.id, _folder_of(finder, query.id))
        missing = sum(each is None for each in self._sessions[query.id].values())
        return ChangedFiles([_summary(path, files[path]) for path in sorted(files)], missing)

    def read_file(self, finder: SessionFinder, query: ReadChanges) -> FileEdits:
        if (cursor := self._read_on(finder, query.id, query.cursor)) is not None:
            return FileEdits(cursor=cursor)
        edits = self._files(query.id, _folder_of(finder, query.id)).get(query.path, [])
        wanted = edits[query.start : query.start + EDITS_PER_PAGE]
        threads = {edit.thread for edit in wanted}
        names = {each.id: each.title or each.short_id for each in finder.sessions(list(threads - {query.id}))}
        shown, room = [], LONGEST_DIFF
        with contextlib.ExitStack() as stack:
            transcripts = {thread: stack.enter_context(finder.transcript(thread)) for thread in threads}
            deadline = time.monotonic() + STEP_SECONDS
            for edit in wanted:
                diff, title = _diff_of(transcripts[edit.thread], edit), edit_title(edit.path, edit.moved_to)
                part = part_of(Passage("diff", diff, title, remarks=edit.remarks), LONGEST_DIFF)
                at, subagent = moment_or_none(edit.at), names.get(edit.thread)
                shown.append(FileEdit(edit.thread, edit.call_key, at, part, *edit.counts, subagent))
                if (room := room - len(diff)) < 0 or time.monotonic() > deadline:
                    break
        return FileEdits(shown)

    def _read_on(self, finder: SessionFinder, session_id: str, cursor: int) -> int | None:
        """The cursor counts the logs that are done."""
        deadline = time.monotonic() + STEP_SECONDS
        logs_by_file: LogsByFile = {}
        if finder.log(session_id, logs_by_file) is None:
            finder.transcript(session_id)  # says whether it is deleted or unknown
        if session_id not in self._sessions:
            cursor = 0
        known = self._sessions[session_id] = self._sessions.pop(session_id, {})
        if len(self._sessions) > REMEMBERED_SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        for number, thread in enumerate(_threads(finder, session_id)[cursor:], cursor):
            if number > cursor and time.monotonic() > deadline:
                return number
            # Taken out, so that a reading that fails halfway leaves no half of a list.
            found, known[thread] = known.get(thread), None
            try:
                if log := finder.log(thread, logs_by_file):
                    found = known[thread] = _read(finder, log, found, deadline)
                    if not found.read_as:
                        return number
            except UnreadableLogError:
                if thread == session_id:
                    raise
        return None

    def _files(self, session_id: str, folder: str) -> dict[str, list[Edit]]:
        edits = [edit for found in self._sessions[session_id].values() if found for edit in found.edits]
        if self._grouped[0] != (folder, edits):
            self._grouped = (folder, edits), _by_file(edits, folder)
        return self._grouped[1]


def _by_file(found: list[Edit], folder: str) -> dict[str, list[Edit]]:
    """Each file's edits in order, under its last name."""
    edits: dict[object, Edit] = {}
    for edit in found:
        edits.setdefault(edit.identity, edit)
    names = {path: _name(path, folder) for path in {p for e in edits.values() for p in (e.path, e.moved_to) if p}}
    files: dict[str, list[Edit]] = {}
    for edit in sorted(edits.values(), key=lambda each: each.at or 0):
        path, moved_to = names.get(edit.path, ""), names.get(edit.moved_to or "")
        earlier = files.pop(path, []) if moved_to else []
        files.setdefault(moved_to or path, []).extend([*earlier, edit._replace(path=path, moved_to=moved_to)])
    return files


def _threads(finder: SessionFinder, session_id: str) -> list[str]:
    threads = [session_id]
    for thread in threads:
        threads += [child for child in children_of(finder.database, thread) if child not in threads]
    return threads


def _folder_of(finder: SessionFinder, session_id: str) -> str:
    return next((each.folder or "" for each in finder.sessions([session_id])), "")


def _read(finder: SessionFinder, log: Log, found: LogEdits | None, deadline: float) -> LogEdits:
    if found and found.read_as == log:
        return found
    began = time.monotonic()
    with Transcript(finder.sources[log.source], log) as transcript:
        found = found if found and found.holds_for(transcript) else LogEdits()
        # A packed log is slow to open, which must not use up each step.
        now = time.monotonic()
        found.read_on(transcript, max(deadline, now + min(now - began, 10 * STEP_SECONDS)))
    return found


def _edits_in(settled: Settled, transcript: Transcript) -> Iterator[Edit]:
    call, source, folder = settled.call or settled.source, settled.source, transcript.folder or ""
    assert isinstance(source.event, ToolCall | Edited)
    for number, change in enumerate(settled.changes):
        if change.path and not change.failed:
            path, moved_to = (each and _absolute(each, folder) for each in (change.path, change.moved_to))
            identity = source.event.id or source.at or source.key, source.at, change.path, number
            place = transcript.log.id, source.at, call.key, source.key, number, identity
            yield Edit(*place, path or "", moved_to, tuple(remarks_on(change)), line_counts(change))


def _absolute(path: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))  # noqa: PTH111, PTH118 - `Path` may raise


def _name(path: str, folder: str) -> str:
    return spelt_out(_absolute(path, folder).removeprefix(f"{folder.rstrip('/')}/" if folder else ""))


def _summary(path: str, edits: list[Edit]) -> ChangedFile:
    added, removed, added_doubts, removed_doubts = map(sum, zip(*(each.counts for each in edits), strict=True))
    first, last = edits[0], edits[-1]
    file = ChangedFile(path, "edited", None, len(edits), added, removed, added_doubts > 0, removed_doubts > 0)
    file.moved_from = first.path if first.path != path else None
    if "delete" in last.remarks:
        file.status = "deleted"
    elif "create" in first.remarks:
        file.status = "created"
    elif file.moved_from:
        file.status = "moved"
    elif "write" in first.remarks and "oldUnknown" in first.remarks:
        file.status = "written"
    return file


def _diff_of(transcript: Transcript, edit: Edit) -> str:
    event = transcript.item(edit.key).event
    assert isinstance(event, ToolCall | Edited)
    return diff_of(event.changes[edit.number])
