"""A listing for a command that runs once. A file that is as the ledger last read it is neither named nor opened."""

import contextlib
from collections.abc import Collection

from agentloft.core.files import read_json, write_json
from agentloft.core.text import encodable
from agentloft.core.user_messages import Message, message_of
from agentloft.ingest.listing import distinct, logs_in
from agentloft.ledger.cursors import read_stamps
from agentloft.ledger.ledger import Ledger
from agentloft.sources.logs import Complaint, Log, UnreadableLogError, stamp_of_file
from agentloft.sources.source import Source, log_files_of

# By file: the location and stamp of each log in it.
Contents = dict[str, dict[str, str]]


def find_changed_logs(ledger: Ledger, sources: Collection[Source]) -> tuple[list[Log], list[Message]]:
    """At least the logs that hold something new, and what stood in the way."""
    problems = list[UnreadableLogError]()
    read = read_stamps(ledger.database, {source.name: source.reader_version for source in sources})
    logs = [log for source in sources for log in _changed(ledger, source, read, problems.append)]
    return logs, distinct(map(message_of, problems))


def _changed(ledger: Ledger, source: Source, read: dict[str, str], unreadable: Complaint) -> list[Log]:
    if not (paths := list(log_files_of(source, unreadable))):
        return []
    unchanged = {path for path in paths if path in read and read[path] == stamp_of_file(path)}
    if not source.files_hold_subagents:
        return logs_in(source, [path for path in paths if path not in unchanged], unreadable)
    # A file's own log may be recorded before its subagents' are, and only a search of all of it finds those.
    record = ledger.paths.data / "listings" / f"{source.name}-{source.reader_version}.json"
    known = read_json(record, Contents) or {}
    contents = {path: known[path] for path in unchanged if path in known and known[path].items() <= read.items()}
    logs = logs_in(source, [path for path in paths if path not in contents], unreadable)
    for log in logs:
        contents.setdefault(encodable(log.path), {})[log.location] = log.stamp
    if contents != known:
        with contextlib.suppress(OSError):  # it can be made again
            write_json(record, contents)
    return logs
