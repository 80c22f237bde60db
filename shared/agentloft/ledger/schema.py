"""The ledger's tables, as the steps that build them.

A ledger's version is the number of steps it has had. A released step is never edited: add another.
The SQL runs on PostgreSQL too, once the two words in braces are filled in.
"""

from collections.abc import Sequence

from agentloft.core.errors import LedgerError
from agentloft.core.user_messages import message
from agentloft.ledger.database import Database, SqliteDatabase

_FIRST = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE machines (id TEXT PRIMARY KEY, name TEXT NOT NULL, pushed_at BIGINT);

CREATE TABLE threads (
    id {row_id} PRIMARY KEY, machine TEXT NOT NULL, source TEXT NOT NULL, agent TEXT NOT NULL,
    session TEXT NOT NULL, subagent TEXT NOT NULL, project TEXT NOT NULL
);
CREATE INDEX threads_by_session ON threads (session);

-- Times are milliseconds. Costs are billionths of a dollar, so that sums are exact; NULL is unpriced.
CREATE TABLE calls (
    revision {row_id} PRIMARY KEY, thread BIGINT NOT NULL, cost BIGINT,
    key BIGINT NOT NULL UNIQUE, at BIGINT NOT NULL, model TEXT NOT NULL, tier TEXT NOT NULL,
    input BIGINT NOT NULL, output BIGINT NOT NULL, cache_read BIGINT NOT NULL, cache_write BIGINT NOT NULL,
    cache_write_1h BIGINT NOT NULL, searches BIGINT NOT NULL, logged_cost DOUBLE PRECISION NOT NULL,
    floor INTEGER NOT NULL, standing INTEGER NOT NULL, log_end BIGINT NOT NULL
);
CREATE INDEX calls_by_thread ON calls (thread, at);

-- The calls summed by quarter of an hour, which serves every time zone.
CREATE TABLE rollup (
    bucket BIGINT NOT NULL, thread BIGINT NOT NULL, model TEXT NOT NULL,
    requests BIGINT NOT NULL, input BIGINT NOT NULL, output BIGINT NOT NULL, cache_read BIGINT NOT NULL,
    cache_write BIGINT NOT NULL, cost BIGINT NOT NULL, unpriced BIGINT NOT NULL, floors BIGINT NOT NULL,
    uncertain BIGINT NOT NULL,
    PRIMARY KEY (bucket, thread, model)
) {clustered};
CREATE INDEX rollup_by_thread ON rollup (thread, bucket);

-- Only a hub fills these three: how far each ledger has pushed to it, and two coarser rollups.
CREATE TABLE pushes (ledger TEXT PRIMARY KEY, revision BIGINT NOT NULL);
CREATE TABLE quarters (
    bucket BIGINT NOT NULL, source TEXT NOT NULL, model TEXT NOT NULL,
    requests BIGINT NOT NULL, input BIGINT NOT NULL, output BIGINT NOT NULL, cache_read BIGINT NOT NULL,
    cache_write BIGINT NOT NULL, cost BIGINT NOT NULL, unpriced BIGINT NOT NULL, floors BIGINT NOT NULL,
    uncertain BIGINT NOT NULL, subagent_cost BIGINT NOT NULL,
    PRIMARY KEY (bucket, source, model)
) {clustered};
CREATE TABLE days (
    bucket BIGINT NOT NULL, machine TEXT NOT NULL, source TEXT NOT NULL, agent TEXT NOT NULL, project TEXT NOT NULL,
    model TEXT NOT NULL,
    requests BIGINT NOT NULL, input BIGINT NOT NULL, output BIGINT NOT NULL, cache_read BIGINT NOT NULL,
    cache_write BIGINT NOT NULL, cost BIGINT NOT NULL, unpriced BIGINT NOT NULL, floors BIGINT NOT NULL,
    uncertain BIGINT NOT NULL, subagent_cost BIGINT NOT NULL,
    PRIMARY KEY (bucket, machine, source, agent, project, model)
) {clustered};

-- Which rates each model's calls were priced by.
CREATE TABLE priced_models (model TEXT PRIMARY KEY, edition BIGINT NOT NULL);

CREATE TABLE logs (
    location TEXT PRIMARY KEY, stamp TEXT NOT NULL, cursor BYTEA NOT NULL,
    id TEXT NOT NULL, parent TEXT, source TEXT NOT NULL, agent TEXT NOT NULL, session TEXT NOT NULL,
    subagent TEXT NOT NULL, project TEXT NOT NULL, title TEXT, folder TEXT,
    started_at BIGINT, last_at BIGINT, broken_lines BIGINT NOT NULL
);
CREATE INDEX logs_by_id ON logs (id);
CREATE INDEX logs_by_parent ON logs (parent, id) WHERE parent IS NOT NULL;

-- An empty machine, source, agent or project means any.
CREATE TABLE budgets (
    id TEXT PRIMARY KEY, period TEXT NOT NULL, machine TEXT NOT NULL, source TEXT NOT NULL, agent TEXT NOT NULL,
    project TEXT NOT NULL, amount DOUBLE PRECISION NOT NULL
);
CREATE TABLE budget_alerts (
    budget TEXT NOT NULL, occasion TEXT NOT NULL, threshold INTEGER NOT NULL,
    PRIMARY KEY (budget, occasion, threshold)
)
"""

STEPS = (_FIRST,)

SQLITE_WORDS = {"row_id": "INTEGER", "clustered": "WITHOUT ROWID"}


def apply_steps(database: Database, steps: Sequence[str], words: dict[str, str]) -> None:
    for step in steps:
        for statement in step.format(**words).split(";\n"):
            database.execute(statement)


def refuse_newer(where: object, version: int, steps: Sequence[str] = STEPS) -> None:
    if version > len(steps):
        raise LedgerError(
            message(
                "ledger.newer",
                "The ledger {where} was written by a newer agentloft (format {version}; this one knows {known}), "
                "and was left as it is. Upgrade agentloft.",
                where=where,
                version=version,
                known=len(steps),
            )
        )


def migrate(database: SqliteDatabase, steps: Sequence[str] = STEPS) -> None:
    """Bring a ledger up to date, after a backup. One that is newer, damaged or not ours is not written to."""
    version, tables = database.execute(
        "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
    )[0]
    refuse_newer(database.path, version, steps)
    if version < 0 or (version == 0 and tables):
        raise database.damaged(message("ledger.foreign", "it is some other database"))
    if 0 < version < len(steps):
        database.check()
        database.copy_to(database.path.with_name(f"{database.path.name}.v{version}.backup"))
    database.use_wal()
    if version < len(steps):
        with database.transaction():
            # Another process may have got here first.
            apply_steps(database, steps[database.value("PRAGMA user_version") :], SQLITE_WORDS)
            database.execute(f"PRAGMA user_version = {len(steps)}")
