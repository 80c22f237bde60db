"""A hub answers from coarser tables, and perhaps from PostgreSQL, exactly as a plain ledger would."""

import itertools
import random
from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import get_args
from zoneinfo import ZoneInfo

from msgspec.structs import astuple, replace

from agentloft.core.calls import Call, Thread
from agentloft.core.config import load_config
from agentloft.core.hidden_projects import HIDDEN_NAME
from agentloft.core.spending import NO_BRANCH, Grouping
from agentloft.ledger.clients import Clients
from agentloft.ledger.inbox import receive
from agentloft.ledger.ledger import name_machine
from agentloft.ledger.masks import Mask
from agentloft.ledger.periods import Span
from agentloft.ledger.push_format import Push, PushedCall, PushedThread
from agentloft.ledger.readings import credit_for
from agentloft.ledger.recording import record_calls, rename_threads, withdraw_calls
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
MASK = Mask(frozenset("a"), frozenset({"blog"}))
SCOPES = (
    Scope(),
    Scope((Agents("b"),)),
    Scope(sources=("codex",), models=(HAIKU, SONNET)),
    Scope(projects=("blog",)),
    Scope(sessions=("codex-1",)),
    Scope(clients=("Acme",), client_table=Clients(("Acme",), {"shop": "Acme"})),
    Scope(branches=(NO_BRANCH,), mask=MASK),
    Scope(projects=(HIDDEN_NAME,), mask=MASK),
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


def open_hub(member):
    url, settings = member.database_url, load_config(member.paths).settings
    return open_shared_ledger(member.paths, settings, url) if url else member.scratch.open()


def work_on(plain, hub, works):
    for number, (machine, thread, calls) in enumerate(works):
        # The hub has calls of its own before the first push, and between pushes.
        for ledger in (plain, hub) if number % 7 < 2 else (plain,):
            with ledger.database.transaction():
                name_machine(ledger.database, machine, machine)
                record_calls(ledger.database, ledger.prices, [(credit_for(machine, thread), calls)])
        if number % 7 >= 2:
            pushed = PushedThread(machine, *astuple(thread)[:5], [PushedCall(*astuple(call)) for call in calls])
            receive(hub, Push(machine, 0, 1, machine, {machine: machine}, [pushed]), NOON)


def long_sessions(chance):
    """Each in one place, with calls on both sides of any midnight or edge that it meets."""
    for number in range(14):
        start = NOON + chance.uniform(-0.5, 4) * DAY
        for subagent in "", "helper":
            times = (round((start + chance.random() * DAY * 0.7) * 1000) for _ in range(12))
            calls = [Call(chance.getrandbits(60), at, chance.choice([HAIKU, SONNET]), "", 1, 9, 0, 0) for at in times]
            yield "ab"[number % 2], Thread("claude", "", f"long-{number}", subagent, "shop"), calls


def assert_alike(plain, hub, scopes=SCOPES[:1], groupings=(("session", None), ("day", "machine"), ("day", "session"))):
    assert (is_hub(hub.database), is_hub(plain.database)) == (True, False)
    for span, scope, (by, split) in itertools.product(SPANS, scopes, groupings):
        question = replace(scope, span=span), by, ZoneInfo("Asia/Kathmandu"), split
        assert report(hub.database, *question) == report(plain.database, *question), question
    assert report(hub.database, Scope(), "day", None).totals.request_count > 50


def test_every_report_equals_a_plain_ledgers(team):
    chance = random.Random(1)
    with team.machine("plain").scratch.open() as plain, open_hub(team.hub()) as hub:
        work_on(plain, hub, [*(random_work(chance) for _ in range(40)), *long_sessions(chance)])
        groupings = [*((by, None) for by in get_args(Grouping)), ("day", "model"), ("week", "machine")]
        assert_alike(plain, hub, SCOPES, groupings)


def work_across_clock_changes(chance):
    """Six weeks in which Chile's clocks go back at midnight, Lord Howe's by half an hour, and Berlin's forward."""
    for number in range(40):
        start = datetime(2026, 3, 10, tzinfo=UTC).timestamp() + number * DAY + chance.random() * DAY
        times = (round((start + chance.random() * 2 * DAY) * 1000) for _ in range(40))
        calls = [Call(chance.getrandbits(60), at, HAIKU, "", 1, chance.randrange(1, 999), 0, 0) for at in times]
        yield "ab"[number % 2], Thread("claude", "", f'"{number}"\\\n☃', "", "店😀"), calls


def test_days_and_sessions_add_up_as_their_calls_do_in_any_zone(team):
    works = [*work_across_clock_changes(random.Random(4))]
    times = sorted(call.at for _, _, calls in works for call in calls)
    # The second begins with one call, and ends just before another.
    spans = (0, times[-1] + 1), (times[200], times[-200])
    zones = map(ZoneInfo, ("America/Santiago", "Australia/Lord_Howe", "Europe/Berlin"))
    with team.machine("plain").scratch.open() as plain, open_hub(team.hub()) as hub:
        work_on(plain, hub, works)
        for zone, (start, end), ledger in itertools.product(zones, spans, (plain, hub)):
            days, sessions = Counter(), defaultdict(list)
            for machine, thread, calls in works:
                for call in (call for call in calls if start <= call.at < end):
                    moment = datetime.fromtimestamp(call.at / 1000, UTC)
                    days[str(moment.astimezone(zone).date()), machine] += call.output
                    sessions[thread.session, thread.project].append(moment)
            scope = Scope(span=Span(start / 1000, end / 1000))
            rows = report(ledger.database, scope, "day", zone, "machine").rows
            assert {(row.key, part.key): part.output_tokens for row in rows for part in row.rows} == days
            rows = report(ledger.database, scope, "session", zone).rows
            assert [(row.key, row.project, row.request_count, row.started_at, row.last_at) for row in rows] == [
                (*names, len(own), min(own), max(own)) for names, own in sorted(sessions.items())
            ]


def test_sessions_follow_withdrawals_renames_and_new_prices(team):
    works, members = [*long_sessions(random.Random(2))], (team.machine("plain"), team.hub())
    with members[0].scratch.open() as plain, open_hub(members[1]) as hub:
        work_on(plain, hub, works)
        # Of each thread its first and last call, and all of one session.
        gone = {end(calls, key=lambda call: call.at).key for _, _, calls in works for end in (min, max)}
        gone |= {call.key for _, thread, calls in works if thread.session == "long-3" for call in calls}
        for ledger in plain, hub:
            with ledger.database.transaction():
                withdraw_calls(ledger.database, ledger.prices, gone, lambda _: True)
        assert_alike(plain, hub)

        for ledger in plain, hub:
            with ledger.database.transaction():
                rename_threads(ledger.database, [credit_for(*each[:2]).thread_id for each in works[:3]], "store")
        assert_alike(plain, hub)

        before = report(hub.database, Scope(), "session", None).totals.total_cost
        for ledger, member in zip((plain, hub), members, strict=True):
            with member.paths.config.open("a") as config:
                config.write(f'[prices."{HAIKU}"]\ninput = 700\noutput = 900\n')
            assert ledger.apply(load_config(member.paths).settings)
        assert report(hub.database, Scope(), "session", None).totals.total_cost > before
        assert_alike(plain, hub)


def test_a_hub_of_the_second_format_opens_whole(team):
    member, chance = team.hub(), random.Random(3)
    with team.machine("plain").scratch.open() as plain:
        with open_hub(member) as hub:
            work_on(plain, hub, [*(random_work(chance) for _ in range(20)), *long_sessions(chance)])
            rows = sorted(hub.database.execute("SELECT * FROM thread_days"))
            back = "DELETE FROM agentloft_steps WHERE step > 2" if member.database_url else "PRAGMA user_version = 2"
            with hub.database.transaction():
                for statement in "DROP TABLE thread_days", "DROP INDEX threads_by_project", back:
                    hub.database.execute(statement)
        with open_hub(member) as hub:
            assert sorted(hub.database.execute("SELECT * FROM thread_days")) == rows
            assert_alike(plain, hub)
