import contextlib

import pytest

from tests.support.imitations import Imitations


@pytest.fixture
def imitate(home):
    with contextlib.closing(Imitations(home)) as imitate:
        yield imitate
