import contextlib

import pytest

from tests.support.cast import Cast


@pytest.fixture
def cast(home):
    with contextlib.closing(Cast(home)) as cast:
        yield cast
