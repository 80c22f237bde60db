"""What a remote says of its sessions, checked, and with its name on every id. What cannot be used is a `ValueError`."""

import shlex
from datetime import datetime

import msgspec
from msgspec.json import decode

from agentloft.core.model import Outcome
from agentloft.core.remotes import remote_id
from agentloft.core.text import one_line, printable
from agentloft.core.transcripts import (
    ChangedFiles,
    FileEdits,
    Findings,
    Page,
    Part,
    Session,
    SessionDetail,
    SessionList,
)

LONGEST_NAME = 1000
# Our own trees are half as deep at most.
DEEPEST_MARKUP = 100


def session_list(name: str, body: bytes) -> SessionList:
    listing = decode(body, type=SessionList)
    for session in listing.sessions:
        _adopt(name, session)
    return listing


def findings(name: str, body: bytes) -> Findings:
    answer = decode(body, type=Findings)
    for each in answer.found:
        _adopt(name, each.session)
    if len(answer.cursor or "") > LONGEST_NAME:
        raise ValueError("The cursor is too long.")
    return answer


def detail(name: str, ssh_destination: str, body: bytes) -> SessionDetail:
    answer = decode(body, type=SessionDetail)
    for session in answer.session, *answer.subagents:
        _adopt(name, session)
    answer.resume_command = answer.resume_command and _over_ssh(ssh_destination, answer.resume_command)
    return answer


def page(name: str, body: bytes) -> Page:
    answer = decode(body, type=Page)
    for entry in answer.entries:
        entry.child = entry.child and remote_id(name, entry.child)
        msgspec.convert(entry.outcome, Outcome | None)
        _check_markup(entry.part.body if entry.part else [])
    return answer


def parts(body: bytes) -> list[Part]:
    answer = decode(body, type=list[Part])
    for part in answer:
        _check_markup(part.body)
    return answer


def changed_files(body: bytes) -> ChangedFiles:
    answer = decode(body, type=ChangedFiles)
    if any(min(file.edits, file.added, file.removed) < 0 for file in answer.files):
        raise ValueError("A count is negative.")
    return answer


def file_edits(name: str, body: bytes) -> FileEdits:
    answer = decode(body, type=FileEdits)
    for edit in answer.edits:
        _check_id_and_times(edit.session + edit.key, edit.at)
        edit.session = remote_id(name, edit.session)
        edit.subagent = edit.subagent and one_line(edit.subagent, LONGEST_NAME)
        _check_markup(edit.part.body)
    return answer


def text(body: bytes) -> str:
    """A saved file is read in a terminal too."""
    return printable(body.decode(errors="replace"))


def _adopt(name: str, session: Session) -> None:
    _check_id_and_times(session.id, session.started_at, session.last_at)
    session.id = remote_id(name, session.id)
    session.parent = session.parent and remote_id(name, session.parent)
    session.title = session.title and one_line(session.title, LONGEST_NAME)


def _check_id_and_times(own_id: str, *times: datetime | None) -> None:
    if len(own_id) > LONGEST_NAME:
        raise ValueError("An id is too long.")
    if any(time and not time.tzinfo for time in times):
        raise ValueError("A time has no zone.")


def _check_markup(nodes: list[object] | list[str | list[object]], depth: int = 0) -> None:
    """Only its form. The page chooses which tags, attributes and links it shows, whoever made the tree."""
    for node in nodes:
        match node:
            case str():
                pass
            case [str(), dict(attributes), *children] if depth < DEEPEST_MARKUP:
                msgspec.convert(attributes, dict[str, str])
                _check_markup(children, depth + 1)
            case _:
                raise ValueError("That is not markup.")


def _over_ssh(destination: str, command: str) -> str | None:
    """Whatever the remote wrote runs there, and never in the terminal that it is pasted into."""
    # In fish, a backslash can end single quotes.
    if not command.isprintable() or "\\" in command:
        return None
    # The agent is often on the PATH of a login shell alone.
    return shlex.join(["ssh", "-t", destination, f"$SHELL -lic {shlex.quote(command)}"])
