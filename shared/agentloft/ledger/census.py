"""What reading the logs has shown about them."""

from typing import NamedTuple

from agentloft.ledger.database import Database


class Census(NamedTuple):
    # By source.
    broken_lines: dict[str, int]
    # The ids of the logs that are subagents'.
    subagents: frozenset[str]


def take_census(database: Database) -> Census:
    broken = database.execute("SELECT source, sum(broken_lines) FROM logs GROUP BY source")
    subagents = database.execute("SELECT id FROM logs WHERE subagent <> ''")
    return Census(dict(broken), frozenset(row[0] for row in subagents))
