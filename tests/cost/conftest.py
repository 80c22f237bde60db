import shutil

import pytest

from agentloft.core.system.paths import Paths
from agentloft.ledger.prices.catalog import Catalogs
from tests.support.scratch_ledger import ScratchLedger


@pytest.fixture(scope="session")
def converted_prices(tmp_path_factory):
    """Converting the price list takes longer than most tests."""
    folder = tmp_path_factory.mktemp("prices")
    Catalogs(Paths.under(folder)).load()
    return folder


@pytest.fixture
def scratch(home, converted_prices):
    scratch = ScratchLedger(home)
    shutil.copytree(converted_prices, scratch.paths.data, dirs_exist_ok=True)
    return scratch
