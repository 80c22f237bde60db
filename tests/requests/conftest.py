from tests.status.conftest import source, timeline  # noqa: F401 - fixtures
