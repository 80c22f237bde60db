from tests.cost.conftest import converted_prices, scratch  # noqa: F401 - fixtures
