import pytest

from tests.cost.conftest import converted_prices, scratch  # noqa: F401 - fixtures
from tests.hub.conftest import hub, new_database, plain_team, postgres, prices, team  # noqa: F401 - fixtures
from tests.projects.desk import Desk


@pytest.fixture
def desk(request):
    return Desk(request.getfixturevalue("scratch"))
