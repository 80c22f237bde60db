import contextlib

import pytest

from tests.cost.conftest import converted_prices  # noqa: F401 - a fixture
from tests.hub.team import Team
from tests.support.postgres import NoPostgresError, Postgres


@pytest.fixture(scope="session")
def postgres():
    try:
        with contextlib.closing(Postgres()) as server:
            yield server
    except NoPostgresError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def new_database(request):
    """Gives the `database_url` of an empty database."""
    return request.getfixturevalue("postgres").new_database if request.param == "postgres" else lambda: ""


@pytest.fixture(scope="session")
def prices(request):
    return request.getfixturevalue("converted_prices")


@pytest.fixture
def team(tmp_path, prices, new_database):
    """On each of the two databases."""
    with Team(tmp_path, prices, new_database) as team:
        yield team


@pytest.fixture
def plain_team(tmp_path, prices):
    """For what does not depend on the hub's database."""
    with Team(tmp_path, prices, lambda: "") as team:
        yield team


@pytest.fixture
def hub(team):
    return team.hub().start().ready()
