"""The watcher's and the parser's own functions, on real files and processes, with a clock that the test sets."""

from agentloft.core.settings import Settings
from agentloft.ingest.listing import find_logs
from agentloft.live.agent_view import Extras, agent_view
from agentloft.live.following import session_to_follow
from agentloft.live.liveness import live_sessions
from agentloft.live.log_index import LogIndex
from agentloft.live.observations import Observations
from agentloft.sources.processes import ProcessTable
from agentloft.sources.registry import load_sources


class LiveReader:
    def __init__(self, since, starts=None):
        """`starts` says when processes started by the test's clock, by pid."""
        self.starts = {} if starts is None else starts
        self.sources = load_sources()
        self.processes = ProcessTable()
        self.restart_parser(since)

    def restart_parser(self, since):
        """What the sources remember belongs to the watcher, and stays."""
        self.index = LogIndex(self.sources)
        self.observations = Observations(since)

    def look(self, now):
        """The live agents, by session id."""
        self.processes.refresh()
        agents = self.processes.running(*(name for source in self.sources.values() for name in source.programs))
        for process in *agents, *self.processes.children_of({agent.pid for agent in agents}):
            process.started_at = self.starts.get(process.pid, process.started_at)
        self.signals = [source.presence(self.processes, now) for source in self.sources.values()]
        # Where there are no ticks, a pretend agent must give its start by the real clock.
        for claim in (claim for signal in self.signals for claim in signal.claims):
            if claim.pid in self.starts and (claim.started_at or 0) > now + 60:
                claim.started_at = self.starts[claim.pid]
        self.index.take_listing(find_logs(self.sources.values())[0])
        self.sessions = sessions = live_sessions(self.index, self.signals, self.observations, now)
        self.follow = session_to_follow(self.index, self.signals, sessions, Settings())
        return {each.name: agent_view(each, self.sources[each.source], Extras(), now) for each in sessions}


def seen(agent, keys):
    """An agent, in the words of `expected.json`."""
    if agent is None:
        facts = {"status": "gone", "live_subagents": 0}
    else:
        facts = {"status": agent.status, "live_subagents": len(agent.subagents)}
        facts |= {"reason": agent.reason, "tool": agent.tool, "model": agent.model}
    return {key: facts.get(key) for key in keys}
