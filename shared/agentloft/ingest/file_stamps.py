"""Every file that holds logs, with its stamp. It needs no ledger, so a command can take it while it loads that."""

from collections.abc import Iterable

from agentloft.sources.logs import Complaint, stamp_of_file
from agentloft.sources.source import Source, log_files_of

# By source, and then by path.
FileStamps = dict[str, dict[str, str | None]]


def file_stamps(sources: Iterable[Source], unreadable: Complaint) -> FileStamps:
    return {each.name: {path: stamp_of_file(path) for path in log_files_of(each, unreadable)} for each in sources}
