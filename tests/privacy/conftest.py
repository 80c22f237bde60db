from tests.backbone.conftest import cast  # noqa: F401 - a fixture
from tests.cost.conftest import books, converted_prices  # noqa: F401 - fixtures
from tests.lan.conftest import install, tap, udp_port  # noqa: F401 - fixtures
