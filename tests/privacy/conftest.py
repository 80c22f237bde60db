from tests.backbone.conftest import imitate  # noqa: F401 - a fixture
from tests.cost.conftest import converted_prices, scratch  # noqa: F401 - fixtures
from tests.lan.conftest import install, tap, udp_port  # noqa: F401 - fixtures
