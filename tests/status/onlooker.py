"""The watcher's and the parser's own functions, on real files and processes, with a clock that the test sets."""

from agentloft.core.settings import Settings
from agentloft.parser.catch_up import find_logs
from agentloft.parser.follow import choose
from agentloft.parser.portrait import Extras, portray
from agentloft.parser.roster import take_roll
from agentloft.parser.shelf import Shelf
from agentloft.parser.sightings import Sightings
from agentloft.sources.processes import ProcessTable
from agentloft.sources.registry import load_sources


class Onlooker:
    def __init__(self, since):
        self.sources = load_sources()
        self.shelf = Shelf(self.sources)
        self.sightings = Sightings(since)

    def look(self, now):
        """The live agents, by session id."""
        processes = ProcessTable()
        processes.refresh()
        self.signals = [source.presence(processes, now) for source in self.sources.values()]
        self.shelf.take_listing(find_logs(self.sources.values())[0])
        sessions = take_roll(self.shelf, self.signals, self.sightings, now)
        self.follow = choose(self.shelf, self.signals, sessions, Settings())
        return {each.name: portray(each, self.sources[each.source], Extras(), now) for each in sessions}
