"""The service's open ledger."""

import threading
from collections.abc import Callable

from agentloft.core.settings import Settings
from agentloft.core.system.paths import Paths
from agentloft.core.system.time_zone import follow_time_zone
from agentloft.ledger.ledger import Ledger, open_ledger
from agentloft.ledger.shared_ledger import open_shared_ledger


class LedgerHandle:
    """Opens the ledger when it is needed, so that a refused one is explained and its replacement is picked up."""

    def __init__(self, paths: Paths, settings: Callable[[], Settings], database_url: str = "") -> None:
        self._paths = paths
        self._settings = settings
        self._database_url = database_url
        self._turn = threading.Lock()
        self._ledger: Ledger | None = None

    def ledger(self) -> Ledger:
        """With the prices, the machine's name and its time zone as they now are. Safe in any thread."""
        follow_time_zone()
        with self._turn:
            if self._ledger and not self._ledger.database.is_replaced():
                self._ledger.apply(self._settings())
            else:
                self.close()
                self._ledger = self._open()
            return self._ledger

    def close(self) -> None:
        if self._ledger:
            self._ledger.database.close()
            self._ledger = None

    def _open(self) -> Ledger:
        if self._database_url:
            return open_shared_ledger(self._paths, self._settings(), self._database_url)
        return open_ledger(self._paths, self._settings())
