"""What a report begins on other cores, while it loads the rest of its code."""

from typing import NoReturn

from agentloft.core.config import load_config
from agentloft.core.system.forking import ForkedTask
from agentloft.core.system.paths import Paths
from agentloft.ingest.file_stamps import FileStamps, file_stamps
from agentloft.sources.registry import load_sources
from agentloft.sources.signals import remember_running_folders

_listings: list[ForkedTask[FileStamps]] = []


def begin() -> None:
    paths = Paths.from_environment()
    _listings.append(ForkedTask(lambda: _list_files(paths)))
    from agentloft.ledger.prices.catalog import Catalogs

    Catalogs(paths).prepare()


def listed_files() -> FileStamps | None:
    """Once, if the listing was begun and nothing stood in its way."""
    return _listings.pop().result() if _listings else None


def _list_files(paths: Paths) -> FileStamps:
    sources = load_sources()
    remember_running_folders(sources, load_config(paths).settings)
    return file_stamps(sources.values(), _give_up)


def _give_up(problem: Exception) -> NoReturn:
    """The command then lists for itself, and names the problem."""
    raise problem
