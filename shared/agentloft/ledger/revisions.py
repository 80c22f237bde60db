"""The counter that numbers every change that a hub must hear of."""

from agentloft.ledger.database import Database


def latest_revision(database: Database) -> int:
    """Rises with every call that is new, corrected or withdrawn."""
    return int(database.value("SELECT value FROM meta WHERE name = 'revision'") or 0)


def take_revisions(database: Database, number: int) -> int:
    """Returns the first. No number is ever given twice."""
    latest = latest_revision(database)
    database.execute("UPDATE meta SET value = ? WHERE name = 'revision'", [str(latest + number)])
    return latest + 1
