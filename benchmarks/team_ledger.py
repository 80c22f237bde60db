"""A large team's ledger, written with SQL, since pushing ten million calls would take most of an hour.

Each machine works in a few projects, in sessions of 8 to 400 calls, some with subagents. Keys are spread evenly, so
that the index on them is as cold as a real one.
"""

import random
from collections.abc import Iterator

from msgspec.structs import astuple

from agentloft.core.calls import Call, short_hash
from agentloft.ledger.ledger import Ledger
from agentloft.ledger.revisions import take_revisions
from agentloft.ledger.rollup import roll_up, summarise_history

MODELS = {
    "claude": ("claude-opus-4-6", "claude-sonnet-4-6", "claude-haiku-4-5"),
    "codex": ("gpt-5", "gpt-5-mini"),
    "openclaw": ("claude-sonnet-4-6",),
}
SOURCES = ("claude",) * 6 + ("codex",) * 3 + ("openclaw",)
SESSION_SIZES = 8, 15, 30, 50, 80, 150, 400
SUBAGENT_SIZE = 20
MEAN_GAP_SECONDS = 40
PROJECTS, PROJECTS_PER_MACHINE = 60, 4
DAY = 86400


def invented_call(chance: random.Random, at: int, model: str) -> Call:
    counts = (chance.randrange(most) for most in (400, 2000, 150_000, 6000))
    return Call(chance.getrandbits(64) - 2**63, at, model, "", *counts)


def fill(ledger: Ledger, calls: int, machines: int, days: int, end: float) -> None:
    database, chance = ledger.database, random.Random(9)
    models = sorted({model for each in MODELS.values() for model in each})
    threads = list(_threads(chance, calls, machines, days, end))
    with database.transaction():
        database.execute_many(
            "INSERT INTO machines VALUES (?, ?, NULL)", [(f"m{n}", f"dev-{n}") for n in range(machines)]
        )
        database.execute_many(
            "INSERT INTO priced_models VALUES (?, ?)", [(m, ledger.prices.edition(m)) for m in models]
        )
        columns = "id", "machine", "source", "agent", "session", "subagent", "project"
        database.insert("threads", columns, [row[:7] for row in threads])
        database.execute("CREATE TEMP TABLE runs (thread BIGINT, model TEXT, start BIGINT, size INT, first BIGINT)")
        database.insert("runs", ("thread", "model", "start", "size", "first"), [(row[0], *row[7:]) for row in threads])
        # Every thread of a model makes the same calls, as far as it gets.
        database.execute("CREATE TEMP TABLE script AS SELECT * FROM calls LIMIT 0")
        database.insert("script", ("revision", "cost", *Call.__struct_fields__), _script(ledger, chance, models, end))
        database.execute("CREATE INDEX script_by_model ON script (model, revision)")
        step = (2**64 - 1) // (calls + 2)
        database.execute(
            f"""INSERT INTO calls
                SELECT first + revision, runs.thread, cost, (first + revision - {calls // 2}) * {step}, start + at,
                       runs.model, tier, input, output, cache_read, cache_write, 0, 0, 0, 0, 0, start + at,
                       0, 0, 0, 0
                FROM runs CROSS JOIN script WHERE script.model = runs.model AND revision < size"""
        )
        take_revisions(database, calls)
        roll_up(database, "1 = 1", ())
        summarise_history(database)
        database.execute("INSERT INTO pushes VALUES ('generated', ?)", [calls])


def _threads(chance: random.Random, calls: int, machines: int, days: int, end: float) -> Iterator[tuple[object, ...]]:
    """Rows of `threads`, each followed by its model, start, number of calls and first revision."""
    made = 0
    while made < calls:
        machine, source, session = chance.randrange(machines), chance.choice(SOURCES), f"{chance.getrandbits(128):032x}"
        project = f"project-{(machine * 7 + chance.randrange(PROJECTS_PER_MACHINE)) % PROJECTS}"
        start = round((end - (days - 1) * DAY * (1 - made / calls) - DAY * chance.uniform(0.3, 1)) * 1000)
        subagents = [(f"agent-{number}", SUBAGENT_SIZE) for number in range(chance.choice((0, 0, 0, 1, 3)))]
        for subagent, size in ("", chance.choice(SESSION_SIZES)), *subagents:
            if size := min(size, calls - made):
                thread = f"m{machine}", source, "main" if source == "openclaw" else "", session, subagent, project
                yield short_hash("\0".join(thread)), *thread, chance.choice(MODELS[source]), start, size, made + 1
                made += size


def _script(ledger: Ledger, chance: random.Random, models: list[str], end: float) -> Iterator[tuple[object, ...]]:
    for model in models:
        offset = 0
        for number in range(max(SESSION_SIZES)):
            call = invented_call(chance, round(end * 1000), model)
            cost = ledger.prices.cost(call)
            call.at = offset = offset + round(chance.expovariate(1 / MEAN_GAP_SECONDS) * 1000)
            yield number, cost, *astuple(call)
