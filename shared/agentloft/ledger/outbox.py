"""A ledger's calls, in the order of their revisions, as pushes."""

import uuid
from collections import defaultdict
from collections.abc import Collection

from agentloft.core.calls import LARGEST_COUNT, Call
from agentloft.core.hidden_projects import HIDDEN_NAME
from agentloft.ledger.database import Database
from agentloft.ledger.masks import mask_of
from agentloft.ledger.push_format import (
    FORMAT,
    HIGHEST_COST,
    LAST_MILLISECOND,
    LONGEST_TEXT,
    Push,
    PushedCall,
    PushedThread,
)
from agentloft.ledger.revisions import latest_revision
from agentloft.ledger.schema import CALL_COLUMNS


class Outbox:
    """A backup's: read from its start, and never written to."""

    sender: str | None = None

    def __init__(self, database: Database) -> None:
        self.database = database
        self.ledger_id = f"backup-{uuid.uuid4()}"
        self._position = 0

    def position(self) -> int:
        """The revision up to which the hub has confirmed."""
        return self._position

    def move_to(self, revision: int) -> None:
        self._position = revision

    def next_push(self, size: int, hidden_projects: Collection[str] = ()) -> Push:
        # Whatever changes between the two queries moves above `latest`, and is left to the next push.
        after, latest = self.position(), latest_revision(self.database)
        stretch = "revision > ? AND revision <= ? ORDER BY revision LIMIT ?"
        calls = self.database.execute(
            f"""SELECT revision, machine, source, agent, session, subagent, project, reader, {CALL_COLUMNS}
                FROM calls CROSS JOIN threads WHERE threads.id = thread AND {stretch}""",
            [after, latest, size],
        )
        withdrawn = self.database.execute(
            f"SELECT revision, machine, key FROM withdrawals WHERE {stretch}", [after, latest, size]
        )
        through = max(sorted(row[0] for row in (*calls, *withdrawn))[:size], default=after)
        rows = [row for row in calls if row[0] <= through]
        by_thread, withdrawals = defaultdict(list), defaultdict(list)
        for row in rows:
            by_thread[row[1:8]].append(_bounded(Call(*row[8:])))
        for revision, machine, key in withdrawn:
            if revision <= through:
                withdrawals[machine].append(key)
        mask = mask_of(self.database, self.sender, hidden_projects if rows else ())
        threads = [
            PushedThread(
                *(machine, source, _short(agent), _short(session), _short(subagent)),
                project=_short(HIDDEN_NAME if self.sender and mask.hides(project) else mask.shown(project, machine)),
                calls=calls,
                reader=reader,
            )
            for (machine, source, agent, session, subagent, project, reader), calls in by_thread.items()
        ]
        speaking = {self.sender, *(thread.machine for thread in threads)}
        names = {key: name for key, name in self.database.execute("SELECT id, name FROM machines") if key in speaking}
        return Push(self.ledger_id, after, through, self.sender, names, threads, withdrawals, FORMAT)


class MachineOutbox(Outbox):
    """Its id and position are kept in the ledger, so a new or restored ledger cannot skip calls."""

    def __init__(self, database: Database, machine: str) -> None:
        self.database, self.sender = database, machine
        if self._kept("pusher") != machine:
            with database.transaction():
                # A ledger that was copied from another machine must not move that one's place on the hub.
                others = "SELECT 1 FROM machines WHERE id <> ? AND pushed_at IS NULL"
                if self._kept("pusher") != machine and database.value(others, [machine]):
                    database.execute("DELETE FROM meta WHERE name IN ('ledger_id', 'pushed_through')")
                database.execute("INSERT OR REPLACE INTO meta VALUES ('pusher', ?)", [machine])
                database.execute("INSERT OR IGNORE INTO meta VALUES ('ledger_id', ?)", [str(uuid.uuid4())])
        self.ledger_id = self._kept("ledger_id")

    def position(self) -> int:
        return int(self._kept("pushed_through") or 0)

    def move_to(self, revision: int) -> None:
        if revision != self.position():
            with self.database.transaction():
                self.database.execute("INSERT OR REPLACE INTO meta VALUES ('pushed_through', ?)", [str(revision)])

    def _kept(self, name: str) -> str:
        return str(self.database.value("SELECT value FROM meta WHERE name = ?", [name]) or "")


def _bounded(call: Call) -> PushedCall:
    """One odd call that the hub refused would hold up all that follow it."""
    counts = call.input, call.output, call.cache_read, call.cache_write, call.cache_write_1h, call.searches
    fresh, output, read, written, for_an_hour, searches = (min(max(count, 0), LARGEST_COUNT) for count in counts)
    at, log_end = (min(max(moment, 0), LAST_MILLISECOND) for moment in (call.at, call.log_end))
    return PushedCall(
        *(call.key, at, _short(call.model), _short(call.tier)),
        *(fresh, output, read, written, min(for_an_hour, written), searches),
        *(min(call.logged_cost, HIGHEST_COST), call.floor, call.standing, log_end),
        unlogged=call.unlogged,
        impossible=call.impossible,
    )


def _short(text: str) -> str:
    return text[:LONGEST_TEXT].replace("\0", "\ufffd")
