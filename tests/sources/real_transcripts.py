"""The runs of `tests/data/transcripts`."""

import shutil

from agentloft.core.transcripts import Search
from tests.sessions.writing import search
from tests.support.scratch_ledger import DATA


def copy_logs(holder, name):
    shutil.copytree(DATA / "transcripts" / name / "home", holder.home, dirs_exist_ok=True)


def hits_of(finder, text):
    """The keys of the entries that hold it, by session."""
    hits, cursor = {}, ""
    while cursor is not None:
        findings = search(finder, Search(text, cursor=cursor))
        for each in findings.found:
            hits.setdefault(each.session.id, []).extend(hit.key for hit in each.hits)
        cursor = findings.cursor
    return hits
