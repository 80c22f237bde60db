"""An agent's own closing totals, and the calls that only they reveal. `unlogged.py` does the arithmetic.

The difference is worked out here, and not by a reader, because a total covers the logs of subagents and of a fork's
parent. Those are read in any order, and may be gone. So it is worked out again whenever any of them yields something.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from agentloft.core.calls import Call, Closing, Thread, short_hash
from agentloft.ledger.call_rows import add_threads
from agentloft.ledger.database import Database, chunks, placeholders
from agentloft.ledger.origins import withdraw_others
from agentloft.ledger.prices.book import PriceBook
from agentloft.ledger.readings import Credit
from agentloft.ledger.recording import record_calls
from agentloft.ledger.schema import CALL_COLUMNS
from agentloft.ledger.unlogged import Logged, Run, SessionClosing, runs_of

# The calls that are worked out for a session have an origin of their own, above any log's.
FIRST_ORIGIN = 2**61

# A source and one of its sessions.
Name = tuple[str, str]

_IN_SESSION = "thread IN (SELECT id FROM threads WHERE source = ?1 AND session = ?2)"
_decode = msgspec.msgpack.Decoder(Closing).decode


def keep_closings(database: Database, credit: Credit, closings: list[Closing]) -> None:
    add_threads(database, [credit])
    thread = credit.thread
    database.execute_many(
        # A copy of the log that ends sooner does not know where the next run began.
        """INSERT INTO closings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (session, source, began_at, number)
           DO UPDATE SET thread = excluded.thread, origin = excluded.origin, reader = excluded.reader,
                         parent = excluded.parent, until = excluded.until, body = excluded.body
           WHERE (excluded.reader, -excluded.until) >= (closings.reader, -closings.until)""",
        [
            (
                *(thread.session, thread.source, each.began_at, _number(each), credit.thread_id, credit.origin),
                *(
                    credit.reader,
                    each.ancestors[-1] if each.ancestors else "",
                    each.until,
                    msgspec.msgpack.encode(each),
                ),
            )
            for each in closings
        ],
    )


def reconcile(database: Database, prices: PriceBook, sessions: Collection[str]) -> None:
    """Bring the unlogged calls of these sessions, and of all that share a counter with them, up to date."""
    touched = _look_up(database, "session", "session", sessions) | _look_up(database, "session", "parent", sessions)
    affected = _look_up(database, "session", "began_at", _look_up(database, "began_at", "session", touched))
    parents = _look_up(database, "parent", "session", affected)
    credits, families = _families(database, _look_up(database, "began_at", "session", affected | parents))
    groups = []
    for (source, session), credit in credits.items():
        if session in affected:
            runs = list(runs_of(session, families[source, session], partial(_logged, database, source)))
            calls = [call for run in runs for call in _differences(credit.thread, run)]
            calls += _explained(database, credit.thread, runs)
            groups.append((credit, calls))
            withdraw_others(database, prices, credit.origin, {call.key for call in calls})
    if groups:
        record_calls(database, prices, groups, is_final=True)


def _number(closing: Closing) -> int:
    """Rises from each total of a session to the next."""
    return sum(map(sum, closing.totals.values()))


def _look_up(database: Database, column: str, by: str, values: Collection[Any]) -> set[Any]:
    return {
        value
        for some in chunks(list(values))
        for (value,) in database.execute(f"SELECT {column} FROM closings WHERE {by} IN ({placeholders(some)})", some)
    }


def _families(database: Database, counters: set[int]) -> tuple[dict[Name, Credit], dict[Name, list[SessionClosing]]]:
    """By session with one of these counters: the credit for its unlogged calls, and the totals that bear on them."""
    credits: dict[Name, Credit] = {}
    by_counter: dict[tuple[str, int], list[SessionClosing]] = defaultdict(list)
    by_session: dict[Name, list[SessionClosing]] = defaultdict(list)
    thread_columns = ", ".join(f"threads.{name}" for name in Thread.__struct_fields__)
    for some in chunks(sorted(counters)):
        for began_at, body, thread_id, reader, machine, *columns in database.execute(
            f"""SELECT began_at, body, thread, reader, machine, {thread_columns}
                FROM closings JOIN threads ON threads.id = thread
                WHERE began_at IN ({placeholders(some)}) ORDER BY began_at, number""",
            some,
        ):
            thread = Thread(*columns)
            origin = FIRST_ORIGIN + short_hash(f"{thread.source} {thread.session}") % FIRST_ORIGIN
            credits[thread.source, thread.session] = Credit(thread_id, machine, thread, origin, reader)
            by_counter[thread.source, began_at].append(closing := SessionClosing(thread.session, _decode(body)))
            by_session[thread.source, thread.session].append(closing)
    families = {}
    for (source, session), own in by_session.items():
        own_counters = {closing.began_at for _, closing in own}
        ancestral = (each for name in own[0].closing.ancestors for each in by_session.get((source, name), ()))
        families[source, session] = [
            *(each for began_at in own_counters for each in by_counter[source, began_at]),
            *(each for each in ancestral if each.closing.began_at not in own_counters),
        ]
    return credits, families


def _differences(thread: Thread, run: Run) -> Iterator[Call]:
    closing = run.closing
    for model, (tier, (fresh, output, read, written, for_an_hour, searches)) in run.unlogged.items():
        key = short_hash(f"{thread.source} closing {thread.session} {closing.began_at} {_number(closing)} {model}")
        yield Call(key, closing.at, model, tier, fresh, output, read, written, for_an_hour, searches, unlogged=1)


def _logged(database: Database, source: str, session: str, since: int, until: int) -> dict[str, Logged]:
    """The calls that a session's logs hold, also where another session is credited with them."""
    rows = database.execute(
        f"""SELECT model, CASE WHEN min(tier) = max(tier) THEN min(tier) ELSE '' END,
                   sum(input), sum(output), sum(cache_read), sum(cache_write), sum(cache_write_1h), sum(searches)
            FROM calls WHERE ({_IN_SESSION} OR key IN (SELECT key FROM readings WHERE {_IN_SESSION}))
            AND at >= ?3 AND at < ?4 AND unlogged = 0 GROUP BY model""",
        [source, session, since, until],
    )
    return {model: Logged(tier, tuple(counts)) for model, tier, *counts in rows}


def _explained(database: Database, thread: Thread, runs: list[Run]) -> Iterator[Call]:
    """The marks of the compactions that these totals cover. They no longer make the session's cost a floor."""
    is_mark = f"{_IN_SESSION} AND unlogged = 1 AND input + output + cache_read + cache_write + impossible = 0"
    sql = " UNION ".join(f"SELECT {CALL_COLUMNS} FROM {table} WHERE {is_mark}" for table in ("calls", "readings"))
    marks = {row[0]: Call(*row) for row in database.execute(sql, [thread.source, thread.session])}
    for mark in marks.values():
        if any(run.adds_up and run.since <= mark.at < run.closing.until for run in runs):
            yield replace(mark, floor=0)
