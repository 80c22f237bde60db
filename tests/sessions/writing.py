"""Logs for the tests of sessions, and a finder that reads them."""

import contextlib
import itertools
import os
import time
from pathlib import Path

from agentloft.core.config import load_config
from agentloft.core.system.paths import Paths
from agentloft.core.transcripts import ListChanges, ReadChanges
from agentloft.ingest.catch_up import catch_up, unread
from agentloft.ingest.listing import find_logs
from agentloft.ledger.ledger import open_ledger
from agentloft.live.log_index import LogIndex
from agentloft.search.index_file import IndexFile
from agentloft.search.query import Searcher
from agentloft.sources.registry import load_sources
from agentloft.transcripts.changed_files import ChangeLists
from agentloft.transcripts.session_finder import SessionFinder

ESCAPES = "\x1b]0;new title\x07\x1b[2J\x1b]52;c;aGk=\x07\x9b31m\u202e"
MARKUP = """<script>window.ran = true</script><img src=x onerror="window.ran = true">

[click](javascript:window.ran=true) [caps](JaVaScRiPt:window.ran=true) <javascript:window.ran=true>
[data](data:text/html,hello) [relative](/api/control/stop) [bold red]rich[/bold red] [/nothing]

![tracker](http://127.0.0.1:{port}/pixel.png)"""


class Clock:
    """Begins in the past, and gains a second each time it is read."""

    def __init__(self, hours_ago=24):
        self._seconds = itertools.count(int(time.time() - hours_ago * 3600))

    def __call__(self):
        return next(self._seconds)


def converse(agent, turns, topic="step"):
    for number in range(turns):
        agent.prompt(f"Do {topic} {number}.")
        agent.reply(f"Did {topic} {number}.")
    return agent


def edit(agent, path, **ending):
    agent.result(agent.tool("edit", path, before="old", after="new"), **ending)


def text_of(nodes):
    return "".join(node if isinstance(node, str) else text_of(node[2:]) for node in nodes)


def files_of(finder, session_id, lists=None):
    lists, cursor = lists or ChangeLists(), 0
    while (cursor := (answer := lists.list_files(finder, ListChanges(session_id, cursor))).cursor) is not None:
        pass
    return {file.path: file for file in answer.files}


def edits_of(finder, session_id, path):
    files_of(finder, session_id, lists := ChangeLists())
    return lists.read_file(finder, ReadChanges(session_id, path)).edits


def listed(finder):
    """Every log by its id, as a service or a command knows them."""
    logs = LogIndex(finder.sources)
    logs.take_listing(find_logs(finder.sources.values())[0])
    return logs.logs


def search(finder, query):
    """One answer, read from the logs alone."""
    return Searcher(finder, listed(finder), IndexFile(Paths.under(Path(os.devnull)))).search(query)


@contextlib.contextmanager
def finder_of(home):
    paths = Paths.under(home / "loft")
    with open_ledger(paths, load_config(paths).settings) as ledger:

        def caught_up():
            sources = load_sources()
            catch_up(ledger, sources, unread(ledger, sources, find_logs(sources.values())[0]))
            return SessionFinder(sources, lambda: ledger, lambda _: None)

        yield caught_up
