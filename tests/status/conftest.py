import contextlib
import time

import pytest

from tests.status.onlooker import Onlooker
from tests.support.cast import IMITATIONS, Cast


class Scene:
    """Pretend agents and an onlooker who share one clock. It begins in the past, since files bear the real time."""

    def __init__(self, home):
        self.home = home
        self.now = time.time() - 4 * 3600
        self.onlooker = Onlooker(self.now)
        self.agent = Cast(home, clock=self.clock)

    def clock(self):
        self.now += 0.01
        return self.now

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
    with contextlib.closing(scene.agent):
        yield scene


@pytest.fixture(params=IMITATIONS)
def source(request):
    return request.param
