"""All that one log has yielded, by the number that the ledger gave it."""

from collections.abc import Mapping

from agentloft.ledger.database import Database, chunks, placeholders
from agentloft.ledger.prices.book import PriceBook
from agentloft.ledger.recording import withdraw_calls

# The last test lets SQLite use the index, which leaves out what was pushed.
_ITS_OWN = "origin = ? AND origin <> 0"


def withdraw_others(database: Database, prices: PriceBook, origin: int, kept: set[int]) -> None:
    """Take back all of an origin's readings but those with these keys."""
    sql = f"SELECT key FROM calls WHERE {_ITS_OWN} UNION ALL SELECT key FROM readings WHERE {_ITS_OWN}"
    keys = {key for (key,) in database.execute(sql, [origin, origin])} - kept
    withdraw_calls(database, prices, keys, lambda credit: credit.origin == origin)


def move(database: Database, old: int, new: int) -> None:
    for table in "calls", "readings", "closings":
        database.execute(f"UPDATE {table} SET origin = ? WHERE {_ITS_OWN}", [new, old])


def withdraw_outdated(database: Database, prices: PriceBook, readers: Mapping[int, int]) -> None:
    """For logs that these reader versions have read to their end: what only an older one found in them goes."""
    keys = set()
    for version in set(readers.values()):
        for some in chunks([origin for origin, reader in readers.items() if reader == version]):
            outdated = f"origin IN ({placeholders(some)}) AND origin <> 0 AND reader < ?"
            database.execute(f"DELETE FROM closings WHERE {outdated}", [*some, version])
            for table in "calls", "readings":
                keys |= {
                    key for (key,) in database.execute(f"SELECT key FROM {table} WHERE {outdated}", [*some, version])
                }
    withdraw_calls(database, prices, keys, lambda credit: credit.reader < readers.get(credit.origin, 0))
