import time

import pytest

from agentloft.sources.claude.imitation import ClaudeImitation
from agentloft.sources.codex.imitation import CodexImitation
from agentloft.sources.openclaw.imitation import OpenClawImitation
from tests.status.onlooker import Onlooker

IMITATIONS = {"claude": ClaudeImitation, "codex": CodexImitation, "openclaw": OpenClawImitation}


class Scene:
    """Pretend agents and an onlooker who share one clock. It begins in the past, since files bear the real time."""

    def __init__(self, home):
        self.home = home
        self.now = time.time() - 4 * 3600
        self.onlooker = Onlooker(self.now)
        self.cast = []

    def clock(self):
        self.now += 0.01
        return self.now

    def agent(self, source, folder="/projects/shop"):
        self.cast.append(IMITATIONS[source](self.home, folder, clock=self.clock))
        return self.cast[-1]

    def look(self, after=0):
        self.now += after
        return self.onlooker.look(self.now)

    def see(self, agent, after=0):
        return self.look(after).get(agent.session_id)

    def restart(self):
        self.onlooker = Onlooker(self.now)


@pytest.fixture
def scene(home):
    scene = Scene(home)
    yield scene
    for agent in scene.cast:
        agent.leave()


@pytest.fixture(params=IMITATIONS)
def source(request):
    return request.param
