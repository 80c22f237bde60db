"""Withdrawing a session for good: whatever its logs, its forks or a backup say later, it stays out."""

import contextlib
from collections.abc import Collection
from pathlib import Path

from agentloft.core.errors import AgentloftError, InputError
from agentloft.ledger.backups import open_backup
from agentloft.ledger.database import Database
from agentloft.ledger.filters import listing, session_meant
from agentloft.ledger.prices.book import PriceBook
from agentloft.ledger.recording import withdraw_calls


def session_named(database: Database, sources: Collection[str], name: str) -> tuple[str, str] | None:
    """Its source and id, from a whole or short id with or without the source. A forgotten one is found too."""
    session, source = session_meant(database, sources, name), name.strip().partition(":")[0]
    tables = (f"SELECT source FROM {table} WHERE session = ?" for table in ("threads", "logs", "forgotten"))
    found = [each for (each,) in database.execute(" UNION ".join(tables), [session] * 3)]
    found = [each for each in found if each == source or source not in sources]
    if len(found) > 1:
        names = sorted(f"{each}:{session}" for each in found)
        raise InputError(f"Several sessions are called {session}. Give one of: {listing(names)}.")
    return (found[0], session) if found else None


def forget_session(database: Database, prices: PriceBook, source: str, session: str) -> None:
    with database.transaction():
        database.execute("INSERT INTO forgotten VALUES (?, ?) ON CONFLICT DO NOTHING", [source, session])
        rows = database.execute(
            "SELECT key FROM calls WHERE thread IN (SELECT id FROM threads WHERE source = ? AND session = ?)",
            [source, session],
        )
        withdraw_calls(database, prices, [key for (key,) in rows])
        database.execute_many("UPDATE withdrawals SET for_good = 1 WHERE key = ?", rows)


def forgotten_in(ledger: Path) -> list[tuple[str, str]]:
    """Of a file that a backup has replaced, and which may be damaged: each source and session."""
    with contextlib.suppress(AgentloftError), contextlib.closing(open_backup(ledger)) as database:
        return database.execute("SELECT source, session FROM forgotten")
    return []
