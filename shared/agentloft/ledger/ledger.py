"""Opening this machine's ledger."""

from typing import Self

from msgspec import Struct

from agentloft.core.installation import machine_id
from agentloft.core.settings import Settings
from agentloft.core.system.paths import Paths
from agentloft.ledger.database import Database
from agentloft.ledger.ledger_file import LedgerFile
from agentloft.ledger.prices.book import PriceBook
from agentloft.ledger.pricing import reprice
from agentloft.ledger.schema import migrate

# As one query of `logs`, SQLite would go through all of them at every opening.
_HAS_OLD_FOLDERS = """
    SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM meta WHERE name = 'projects')
    AND EXISTS (SELECT 1 FROM logs WHERE folder <> '')"""


class Ledger(Struct):
    database: Database
    prices: PriceBook
    paths: Paths
    # The id of the machine that we run on.
    machine: str

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def apply(self, settings: Settings) -> bool:
        """Take on the machine's name and the prices as they now are. True if any cost changed."""
        if self.database.value("SELECT name FROM machines WHERE id = ?", [self.machine]) != settings.machine_name:
            with self.database.transaction():
                name_machine(self.database, self.machine, settings.machine_name)
        if not self.prices.is_current(settings.prices):
            self.prices = PriceBook(self.paths, settings.prices)
        return reprice(self.database, self.prices)


def name_machine(database: Database, machine: str, name: str) -> None:
    database.execute(
        "INSERT INTO machines (id, name) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET name = excluded.name",
        [machine, name],
    )


def open_ledger(paths: Paths, settings: Settings, *, verify: bool = False) -> Ledger:
    """`verify` reads every page first. Without it, damage shows when a damaged page is used."""
    database = LedgerFile(paths.ledger)
    try:
        if verify:
            database.check()
        migrate(database)
        ledger = Ledger(database, PriceBook(paths, settings.prices), paths, machine_id(paths))
        ledger.apply(settings)
        if database.value(_HAS_OLD_FOLDERS):
            from agentloft.ledger.projects import adopt_old_folders

            adopt_old_folders(database)
    except BaseException:
        database.close()
        raise
    return ledger
