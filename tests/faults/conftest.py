from tests.cost.conftest import converted_prices, scratch
from tests.status.conftest import source, timeline

__all__ = ["converted_prices", "scratch", "source", "timeline"]
