import contextlib

import pytest

from tests.cost.conftest import books, converted_prices
from tests.status.conftest import scene, source
from tests.support.cast import Cast

__all__ = ["books", "converted_prices", "scene", "source"]


@pytest.fixture
def cast(home):
    with contextlib.closing(Cast(home)) as cast:
        yield cast
