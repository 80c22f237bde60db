import pytest

from tests.cost.conftest import converted_prices, scratch  # noqa: F401 - fixtures
from tests.search.library import Library
from tests.sessions.conftest import agent, finder  # noqa: F401 - fixtures


@pytest.fixture
def library(home, finder):  # noqa: F811
    return Library(home, finder)
