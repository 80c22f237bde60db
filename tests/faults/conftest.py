import contextlib

import pytest

from tests.cost.conftest import converted_prices, scratch
from tests.status.conftest import source, timeline
from tests.support.imitations import Imitations

__all__ = ["converted_prices", "scratch", "source", "timeline"]


@pytest.fixture
def imitate(home):
    with contextlib.closing(Imitations(home)) as imitate:
        yield imitate
