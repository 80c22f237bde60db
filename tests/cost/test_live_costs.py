"""Live costs, which are read together and only when they may have changed."""

import threading
from types import SimpleNamespace

from agentloft.ledger.spend_files import SpendFiles
from agentloft.live.session_cost import Spender, session_costs
from agentloft.parser import ledger_reader
from agentloft.parser.callbacks import Callbacks
from tests.support.scratch_ledger import NOON, ScratchLedger


def test_sessions_that_are_costed_together_keep_their_own_figures(home):
    scratch = ScratchLedger(home)
    for dollars, age, session in (1, 60, "one"), (2, 3600, "one"), (4, 60, "two"), (8, 60, "inner"), (16, 60, "other"):
        scratch.spend(dollars, NOON - age, session)
    scratch.catch_up()
    alone, outer = Spender(None, frozenset()), Spender(None, frozenset({"claude:inner", "claude:"}))
    with scratch.open() as ledger:
        costs = session_costs(ledger, {"claude:one": alone, "claude:two": outer, "codex:one": alone}, NOON)
    assert [(each.usage.total_cost, each.burn_rate) for each in costs.values()] == [(3, 2), (12, 24), (0, 0)]


def test_the_spending_is_checked_twice_after_a_write_and_once_a_minute(home):
    scratch = ScratchLedger(home)
    with scratch.open():
        files = SpendFiles(scratch.paths)
        assert [files.may_have_changed(NOON + each) for each in (0, 5, 10, 60, 65)] == [True, True, False, True, False]
        scratch.spend(1)
        scratch.catch_up()
        assert [files.may_have_changed(NOON + each) for each in (70, 75, 80)] == [True, True, False]


def test_a_burn_rate_falls_with_no_new_call(home, monkeypatch):
    scratch, passed = ScratchLedger(home), [0]
    scratch.spend(1, NOON - 1790)
    scratch.catch_up()
    clock = SimpleNamespace(time=lambda: NOON + passed[0], monotonic=lambda: passed[0])
    monkeypatch.setattr(ledger_reader, "time", clock)
    facts = SimpleNamespace(model=None, inner_sessions=None)
    session = SimpleNamespace(id="claude:one", folder=None, state=SimpleNamespace(facts=facts))
    sessions = SimpleNamespace(live=[session], changed=Callbacks())
    reader = ledger_reader.LedgerReader(SimpleNamespace(publish=lambda *_: None), sessions, threading.Event())
    sessions.changed.tell()
    rates = []
    with scratch.open() as ledger:
        for passed[0] in 0, 31:
            reader.update(ledger)
            rates.append(reader.costs["claude:one"].burn_rate)
    assert rates == [2, 0]
