import pytest

from tests.sessions.writing import Clock, finder_of
from tests.support.imitations import IMITATIONS


@pytest.fixture(params=IMITATIONS.values(), ids=lambda kind: kind.source)
def agent(request, home):
    """A past session of each source."""
    return request.param(home, "/home/dev/shop", clock=Clock())


@pytest.fixture
def finder(home):
    """Call it for a finder that has caught up with the logs."""
    with finder_of(home) as caught_up:
        yield caught_up
