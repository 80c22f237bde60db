"""Recording calls so that each counts once, however often and in whatever order they come."""

from collections.abc import Iterable, Iterator

from msgspec.structs import astuple, replace

from agentloft.core.calls import Call, Thread, short_hash
from agentloft.ledger import summaries
from agentloft.ledger.database import Database, placeholders
from agentloft.ledger.prices.book import PriceBook
from agentloft.ledger.rollup import roll_up

CALL_COLUMNS = ", ".join(Call.__struct_fields__)
KEYS_IN_CACHE = 250_000
KEYS_PER_QUERY = 900
CALLS_PER_REPRICING = 20_000

# A call, and the id of the thread that it is credited to.
Credit = tuple[int, Call]


def latest_revision(database: Database) -> int:
    """Rises with every new or corrected call."""
    return int(database.value("SELECT max(revision) FROM calls") or 0)


def record_calls(
    database: Database, prices: PriceBook, machine: str, groups: Iterable[tuple[Thread, list[Call]]]
) -> int:
    """Record a machine's calls, inside the caller's transaction. Returns how many were new or corrected."""
    threads: dict[int, Thread] = {}
    credits: dict[int, Credit] = {}
    for thread, calls in groups:
        thread_id = short_hash("\0".join((machine, *astuple(thread))))
        threads[thread_id] = thread
        for call in calls:
            rival = credits.get(call.key)
            credits[call.key] = _merged(rival, (thread_id, call)) if rival else (thread_id, call)

    revision = latest_revision(database)
    corrected = []
    for known, known_machine in _known_calls(database, list(credits)):
        key = known[1].key
        # The same log on two machines counts for the first to report it.
        credits[key] = _merged(known, credits[key], may_move=known_machine == machine)
        if credits[key] == known:
            del credits[key]
        else:
            corrected.append(key)
    for keys in _chunks(corrected):
        roll_up(database, f"key IN ({placeholders(keys)})", keys, sign=-1)
        database.execute(f"DELETE FROM calls WHERE key IN ({placeholders(keys)})", keys)
    if credits:
        used = {thread_id for thread_id, _ in credits.values()}
        database.execute_many(
            "INSERT INTO threads VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
            [(thread_id, machine, *astuple(thread)) for thread_id, thread in threads.items() if thread_id in used],
        )
        # In the order of keys, each page of their index is visited once. That pays when it outgrows the cache.
        keys = sorted(credits) if revision > KEYS_IN_CACHE else list(credits)
        _insert(database, prices, [credits[key] for key in keys], revision)
    return len(credits)


def reprice(database: Database, prices: PriceBook) -> bool:
    """Price again every call of each model whose rates have changed. Tokens and revisions stay as they are."""
    editions = database.execute("SELECT model, edition FROM priced_models")
    outdated = [model for model, edition in editions if prices.edition(model) != edition]
    for model in outdated:
        with database.transaction():
            _price_model(database, prices, model)
    return bool(outdated)


def _merged(known: Credit, new: Credit, *, may_move: bool = True) -> Credit:
    """The larger reading, at the earliest time, for the thread with the best title to it."""

    def title(credit: Credit) -> tuple[int, int, int]:
        return credit[1].standing, credit[1].at, credit[1].log_end

    thread_id, owner = new if may_move and title(new) < title(known) else known
    larger = max(owner, known[1], new[1], key=Call.reading)
    return thread_id, replace(larger, at=min(known[1].at, new[1].at), standing=owner.standing, log_end=owner.log_end)


def _known_calls(database: Database, keys: list[int]) -> Iterator[tuple[Credit, str]]:
    for chunk in _chunks(sorted(keys)):
        rows = database.execute(
            f"""SELECT thread, machine, {CALL_COLUMNS} FROM calls JOIN threads ON threads.id = calls.thread
                WHERE key IN ({placeholders(chunk)})""",
            chunk,
        )
        yield from (((row[0], Call(*row[2:])), row[1]) for row in rows)


def _insert(database: Database, prices: PriceBook, credits: list[Credit], revision: int) -> None:
    editions = dict(database.execute("SELECT model, edition FROM priced_models"))
    for model in {call.model for _, call in credits}:
        # So that a model's calls are never priced by two editions, even if two processes disagree for a moment.
        if editions.get(model) != prices.edition(model):
            _price_model(database, prices, model, is_new=model not in editions)
    cost = prices.cost
    numbered = enumerate(credits, revision + 1)
    rows = ((number, thread, cost(call), *astuple(call)) for number, (thread, call) in numbered)
    database.insert("calls", ("revision", "thread", "cost", *Call.__struct_fields__), rows)
    roll_up(database, "revision > ?", [revision])


def _price_model(database: Database, prices: PriceBook, model: str, *, is_new: bool = False) -> None:
    database.execute(
        "INSERT INTO priced_models VALUES (?, ?) ON CONFLICT (model) DO UPDATE SET edition = excluded.edition",
        [model, prices.edition(model)],
    )
    if is_new:
        return
    select = f"SELECT revision, {CALL_COLUMNS} FROM calls WHERE revision > ? AND model = ? ORDER BY revision LIMIT ?"
    after = 0
    while rows := database.execute(select, [after, model, CALLS_PER_REPRICING]):
        costs = [(prices.cost(Call(*row[1:])), row[0]) for row in rows]
        database.execute_many("UPDATE calls SET cost = ? WHERE revision = ?", costs)
        after = rows[-1][0]
    for table in "rollup", *summaries.TABLES:
        database.execute(f"DELETE FROM {table} WHERE model = ?", [model])
    roll_up(database, "model = ?", [model])


def _chunks(keys: list[int]) -> Iterator[list[int]]:
    return (keys[start : start + KEYS_PER_QUERY] for start in range(0, len(keys), KEYS_PER_QUERY))
