"""The runs of `tests/data/transcripts`."""

import shutil

from agentloft.core.transcripts import Search
from agentloft.transcripts.search import search
from tests.support.scratch_ledger import DATA


def copy_logs(scratch, name):
    shutil.copytree(DATA / "transcripts" / name / "home", scratch.home, dirs_exist_ok=True)


def hits_of(finder, text):
    """The keys of the entries that hold it, by session."""
    hits, cursor = {}, ""
    while cursor is not None:
        findings = search(finder, Search(text, cursor=cursor))
        for each in findings.found:
            hits.setdefault(each.session.id, []).extend(hit.key for hit in each.hits)
        cursor = findings.cursor
    return hits
