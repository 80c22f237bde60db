"""A hub answers from coarser tables, and perhaps from PostgreSQL, exactly as a plain ledger would."""

import contextlib
import itertools
import random
from dataclasses import replace
from typing import get_args
from zoneinfo import ZoneInfo

from msgspec.structs import astuple

from agentloft.core.calls import Call, Thread
from agentloft.core.config import load_config
from agentloft.core.spending import Grouping
from agentloft.ledger.clients import Clients
from agentloft.ledger.inbox import receive
from agentloft.ledger.ledger import name_machine
from agentloft.ledger.periods import Span
from agentloft.ledger.push_format import Push, PushedCall, PushedThread
from agentloft.ledger.readings import credit_for
from agentloft.ledger.recording import record_calls
from agentloft.ledger.reports import report
from agentloft.ledger.scope import Agents, Scope
from agentloft.ledger.shared_ledger import open_shared_ledger
from agentloft.ledger.summaries import is_hub
from tests.hub.team import HAIKU
from tests.support.scratch_ledger import NOON, SONNET

DAY = 86400
SPANS = (
    Span(),
    Span(NOON + 1234.5, NOON + 4 * DAY + 77),
    Span(NOON + DAY / 2, NOON + 2.5 * DAY),
    Span(NOON, NOON + 9000),
)
SCOPES = (
    Scope(),
    Scope((Agents("b"),)),
    Scope(sources=("codex",), models=(HAIKU, SONNET)),
    Scope(projects=("blog",)),
    Scope(sessions=("codex-1",)),
    Scope(clients=("Acme",), client_table=Clients(("Acme",), {"shop": "Acme"})),
)


def random_work(chance):
    """With so few keys that most calls are corrections, which move to other days, models and threads."""
    source = chance.choice(["claude", "codex"])
    session, subagent = f"{source}-{chance.randrange(3)}", chance.choice(["", "helper"])
    thread = Thread(source, "", session, subagent, chance.choice(["shop", "blog"]))
    calls = [
        Call(
            *(chance.randrange(60), round((NOON + chance.random() * 5 * DAY) * 1000)),
            *(chance.choice([HAIKU, SONNET, "home-made"]), "", *(chance.randrange(1, 9000) for _ in range(4))),
            floor=chance.randrange(2),
            standing=chance.randrange(4),
        )
        for _ in range(6)
    ]
    return chance.choice("ab"), thread, calls


def test_every_report_equals_a_plain_ledgers(team):
    member, chance = team.hub(), random.Random(1)
    url, settings = member.database_url, load_config(member.paths).settings
    with contextlib.ExitStack() as stack:
        plain = stack.enter_context(team.machine("plain").scratch.open())
        hub = stack.enter_context(open_shared_ledger(member.paths, settings, url) if url else member.scratch.open())
        for number in range(40):
            machine, thread, calls = random_work(chance)
            # The hub has calls of its own before the first push, and between pushes.
            for ledger in (plain, hub) if number % 7 < 2 else (plain,):
                with ledger.database.transaction():
                    name_machine(ledger.database, machine, machine)
                    record_calls(ledger.database, ledger.prices, [(credit_for(machine, thread), calls)])
            if number % 7 >= 2:
                pushed = PushedThread(machine, *astuple(thread)[:5], [PushedCall(*astuple(call)) for call in calls])
                receive(hub, Push(machine, 0, 1, machine, {machine: machine}, [pushed]), NOON)

        assert (is_hub(hub.database), is_hub(plain.database)) == (True, False)
        groupings = [*((by, None) for by in get_args(Grouping)), ("day", "model"), ("week", "machine")]
        for span, scope, (by, split) in itertools.product(SPANS, SCOPES, groupings):
            question = replace(scope, span=span), by, ZoneInfo("Asia/Kathmandu"), split
            assert report(hub.database, *question) == report(plain.database, *question), question
        assert report(hub.database, Scope(), "day", None).totals.request_count > 50
