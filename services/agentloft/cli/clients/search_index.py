"""The search index for a command. No service needs to run, and any may."""

import subprocess

from agentloft.cli.output.terminal import warn
from agentloft.core.system.locks import take_lock
from agentloft.core.system.paths import Paths
from agentloft.core.system.spawning import python_command
from agentloft.ingest.catch_up import BULK_BYTES
from agentloft.live.log_index import LogIndex
from agentloft.search import indexer
from agentloft.search.index_file import IndexFile, UnusableIndexError


def tended_index(paths: Paths, logs: LogIndex) -> IndexFile:
    """A little work is done at once. More is left to a process that outlives the command, and exits when it is done."""
    file = IndexFile(paths)
    size = indexer.unindexed_bytes(file, logs.sources, logs.logs)
    if size is None or not (lock := take_lock(file.lock)):
        return file
    with lock:
        try:
            if size <= BULK_BYTES:
                indexer.update_index(file, logs.sources, logs.logs)
                return file
            file.check_room()
        except (UnusableIndexError, OSError) as error:
            warn(str(error))
            return file
    unused = subprocess.DEVNULL
    subprocess.Popen(python_command(indexer.__name__), stdin=unused, stdout=unused, stderr=unused, process_group=0)
    return file
