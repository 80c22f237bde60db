"""Pretend agents in a HOME, which write real-format logs and give real signals."""

from agentloft.sources.registry import load_imitations

IMITATIONS = load_imitations()


class Imitations:
    def __init__(self, home, **options):
        self.home, self._options, self._agents = home, options, []

    def __call__(self, source, folder="/projects/shop"):
        self._agents.append(IMITATIONS[source](self.home, folder, **self._options))
        return self._agents[-1]

    def close(self):
        for agent in self._agents:
            agent.leave()
