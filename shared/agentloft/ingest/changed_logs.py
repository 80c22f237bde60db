"""A listing for a command that runs once. A file that is as the ledger last read it is neither named nor opened."""

import contextlib
from collections.abc import Callable, Collection

from agentloft.core.files import read_json, write_json
from agentloft.core.text import encodable
from agentloft.core.user_messages import Message, message_of
from agentloft.ingest.file_stamps import FileStamps, file_stamps
from agentloft.ingest.listing import distinct, logs_in
from agentloft.ledger.cursors import read_stamps
from agentloft.ledger.ledger import Ledger
from agentloft.sources.logs import Complaint, Log, UnreadableLogError
from agentloft.sources.source import Source

# By file: the location and stamp of each log in it.
Contents = dict[str, dict[str, str]]


def find_changed_logs(
    ledger: Ledger, sources: Collection[Source], listed: Callable[[], FileStamps | None] = lambda: None
) -> tuple[list[Log], list[Message]]:
    """At least the logs that hold something new, and what stood in the way. `listed` may spare the search."""
    problems = list[UnreadableLogError]()
    read = read_stamps(ledger.database, {source.name: source.reader_version for source in sources})
    stamps = listed() or file_stamps(sources, problems.append)
    logs = [log for each in sources for log in _changed(ledger, each, stamps[each.name], read, problems.append)]
    return logs, distinct(map(message_of, problems))


def _changed(
    ledger: Ledger, source: Source, paths: dict[str, str | None], read: dict[str, str], unreadable: Complaint
) -> list[Log]:
    if not paths:
        return []
    unchanged = {path for path, stamp in paths.items() if stamp and read.get(path) == stamp}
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
