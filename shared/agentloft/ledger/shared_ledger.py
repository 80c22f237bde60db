"""Opening the ledger that `database_url` names."""

from typing import TYPE_CHECKING

from agentloft.core.errors import LedgerError
from agentloft.core.settings import Settings
from agentloft.core.system.paths import Paths
from agentloft.core.user_messages import message
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.prices.book import PriceBook
from agentloft.ledger.pricing import reprice

if TYPE_CHECKING:
    from agentloft.ledger.postgres import PostgresDatabase


class SharedLedger(Ledger):
    """It belongs to no machine."""

    def apply(self, settings: Settings) -> bool:
        """Reprices only when our own rates change, so that processes which disagree do not do so at every request."""
        if self.prices.is_current(settings.prices):
            return False
        prices = PriceBook(self.paths, settings.prices)
        has_changed = reprice(self.database, prices)
        self.prices = prices
        return has_changed


def open_postgres(url: str) -> "PostgresDatabase":
    try:
        from agentloft.ledger.postgres import PostgresDatabase
    except ImportError:
        raise LedgerError(
            message(
                "postgres.noDriver",
                "database_url needs psycopg. Install agentloft with its extra, as `agentloft[postgres]`.",
            )
        ) from None
    database = PostgresDatabase(url)
    try:
        database.migrate()
    except BaseException:
        database.close()
        raise
    return database


def open_shared_ledger(paths: Paths, settings: Settings, url: str) -> Ledger:
    database = open_postgres(url)
    try:
        ledger = SharedLedger(database, PriceBook(paths, settings.prices), paths, machine="")
        reprice(database, ledger.prices)
    except BaseException:
        database.close()
        raise
    return ledger
