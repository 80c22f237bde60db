"""The logs of a scratch HOME, and their index."""

from agentloft.core.system.paths import Paths
from agentloft.core.transcripts import Search
from agentloft.search.index_file import IndexFile
from agentloft.search.indexer import unindexed_bytes, update_index
from agentloft.search.query import Searcher
from tests.sessions.writing import listed


class Library:
    def __init__(self, home, caught_up):
        self.file, self._caught_up = IndexFile(Paths.under(home / "loft")), caught_up

    def update(self):
        finder = self._caught_up()
        update_index(self.file, finder.sources, listed(finder))

    def unindexed(self):
        finder = self._caught_up()
        return unindexed_bytes(self.file, finder.sources, listed(finder))

    def searcher(self):
        finder = self._caught_up()
        return Searcher(finder, listed(finder), self.file)

    def hits(self, text, **filters):
        return hits(self.searcher(), text, **filters)


def hits(searcher, text, **filters):
    """All of them, each with its session's id."""
    found, cursor = [], ""
    while cursor is not None:
        findings = searcher.search(Search(text, cursor=cursor, **filters))
        found += [(each.session.id, hit) for each in findings.found for hit in each.hits]
        cursor = findings.cursor
    return found


def stored(folder):
    """Every byte of the index, and of the files that SQLite keeps beside it."""
    return b"".join(path.read_bytes() for path in folder.glob("search.sqlite*"))
