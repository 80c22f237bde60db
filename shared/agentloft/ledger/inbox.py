"""A hub's end of a push."""

from collections import defaultdict

from msgspec.structs import astuple

from agentloft.core.calls import Call, Thread
from agentloft.ledger.database import Database
from agentloft.ledger.ledger import Ledger, name_machine
from agentloft.ledger.push_format import Push, Receipt
from agentloft.ledger.recording import record_calls
from agentloft.ledger.summaries import is_hub, summarise_history


def receive(ledger: Ledger, push: Push, now: float) -> Receipt:
    database = ledger.database
    by_machine: dict[str, list[tuple[Thread, list[Call]]]] = defaultdict(list)
    for each in push.threads:
        thread = Thread(each.source, each.agent, each.session, each.subagent, each.project)
        by_machine[each.machine].append((thread, [Call(*astuple(call)) for call in each.calls]))
    with database.transaction():
        received = database.value("SELECT revision FROM pushes WHERE ledger = ?", [push.ledger]) or 0
        if received < push.after:
            return Receipt(received, 0)
        if not is_hub(database):
            summarise_history(database)
        database.execute(
            "INSERT INTO pushes VALUES (?, ?) ON CONFLICT (ledger) DO UPDATE SET revision = excluded.revision",
            [push.ledger, push.through],
        )
        _note_machines(database, push, now)
        recorded = sum(record_calls(database, ledger.prices, *group) for group in by_machine.items())
    return Receipt(push.through, recorded)


def last_pushes(database: Database) -> dict[str, float]:
    """By name, when each machine was last heard from."""
    rows = database.execute("SELECT name, max(pushed_at) FROM machines WHERE pushed_at IS NOT NULL GROUP BY name")
    return {name: at / 1000 for name, at in rows}


def _note_machines(database: Database, push: Push, now: float) -> None:
    """Only a machine itself can change its name."""
    database.execute_many("INSERT INTO machines (id, name) VALUES (?, ?) ON CONFLICT DO NOTHING", push.names.items())
    if push.sender:
        name_machine(database, push.sender, push.names[push.sender])
        database.execute("UPDATE machines SET pushed_at = ? WHERE id = ?", [round(now * 1000), push.sender])
