from tests.cost.conftest import converted_prices, scratch  # noqa: F401 - fixtures
from tests.lan.conftest import install, tap, udp_port  # noqa: F401 - fixtures
